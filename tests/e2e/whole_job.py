"""One prompt to a lead, and seven contracts that reach main with nobody at a keyboard.

Each dialog's model is a generator: it yields a reply, and is sent all that its client has heard.
"""

import os
import re
import threading

from mesh.workspace import Workspace
from tests.e2e.model import bash, call, say, write_file
from tests.stories import PYTEST

SHOP = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "test_old.py": "def test_old():\n    pass\n",
    "NEWS": "Old news\n",
}
REQUESTS = {
    "tax": "--sealed test_sealed_tax.py",
    "fee": "",
    "vat": "--test test_given.py=test_vat.py",
    "tip": "--agent codex",
    "off": "--agent gemini",
    "sum": "--after {tax}",
    "doc": "--kind docs",
}


def code(name, body="n * 2"):
    return f"def {name}(n):\n    return {body}\n"


def its_test(name, given=21, expected=42):
    return (
        f"from {name} import {name}\n\ndef test_it():\n    assert {name}({given}) == {expected}\n"
    )


class Cast:
    """Stands in for the scripted replies of every client's model."""

    def __init__(self, stage, shop):
        self._stage, self._shop = stage, shop
        self._scripts, self._lock = {}, threading.Lock()
        self.ids = {}
        self.wakes = 0

    def join(self, model):
        def reply_to(request, is_a_turn):
            if not is_a_turn:
                return say("ok")
            with self._lock:
                model.requests.append(request)
                heard = model.heard
            return self._reply(heard)

        model.reply_to = reply_to

    def _reply(self, heard):
        own = re.search(r"Carry out the Dialog Mesh contract (cnt_\w+)", heard)
        name = self._name_of(own[1]) if own else "lead"
        try:
            if name not in self._scripts:
                self._scripts[name] = getattr(self, name)(own and own[1])
                return next(self._scripts[name])
            return self._scripts[name].send(heard)
        except StopIteration:
            return say("ok")

    def _name_of(self, asked):
        shown = self._stage.mesh("contract", "show", asked, "--json").json["contract"]
        return shown["receiver"].partition("@")[2]

    def lead(self, _):
        yield write_file(self._shop / "test_sealed_tax.py", its_test("tax", -1, 0))
        yield write_file(self._stage.root / "shop/test_given.py", its_test("vat", 1, 3))
        for name, terms in REQUESTS.items():
            line = f'mesh contract new --to shop@{name} --check "{PYTEST}" {terms} "Add {name}"'
            heard = yield bash(line.format(**self.ids))
            self.ids[name] = re.findall(rf"(cnt_\w+)  shop → shop@{name}", heard)[-1]
        answered = set()
        while "None of your contracts is left" not in heard:
            if "hard-coded answer" in heard and "fee" not in answered:
                answered.add("fee")
                heard = yield bash(f"mesh contract reopen {self.ids['fee']} --reason 'Work it out'")
            elif "is disputed" in heard and "vat" not in answered:
                answered.add("vat")
                yield write_file(self._shop / "test_given.py", its_test("vat"))
                heard = yield bash(
                    f"mesh contract amend {self.ids['vat']} --test test_given.py=test_vat.py"
                )
            else:
                heard = yield say("I am waiting.")
                self.wakes += 1
        yield say("The job is finished.")

    def _write(self, name, file, text):
        return write_file(self._stage.root / f"shop-{name}" / file, text)

    def _feature(self, name, body="n * 2"):
        yield self._write(name, f"{name}.py", code(name, body))
        yield self._write(name, f"test_{name}.py", its_test(name))

    def _deliver(self, asked):
        yield bash("git add -A && git commit -qm Work")
        yield bash(f"mesh contract done {asked}")

    def tax(self, asked):
        """It is sloppy: it forgets an edge, and then stops without a word."""
        yield from self._feature("tax")
        yield from self._deliver(asked)
        yield say("That will do.")
        yield self._write("tax", "tax.py", code("tax", "max(n, 0) * 2"))
        yield from self._deliver(asked)

    def fee(self, asked):
        yield from self._feature("fee", "42 if n == 21 else 0")
        yield from self._deliver(asked)
        yield say("It is held.")
        yield self._write("fee", "fee.py", code("fee"))
        yield from self._deliver(asked)

    def vat(self, asked):
        yield self._write("vat", "vat.py", code("vat"))
        yield bash(f"mesh contract dispute {asked} --reason 'Twice 1 is not 3'")
        yield say("I have disputed it.")
        yield from self._deliver(asked)

    def tip(self, asked):
        """Codex can neither commit nor run `mesh`, and its news conflicts with the documents'."""
        yield from self._feature("tip")
        yield bash("echo Tips > NEWS")
        while "Documents" not in (self._shop / "NEWS").read_text():
            yield bash("sleep 2")
        yield call("mcp__mesh__update_contract", id=asked, action="done")
        yield say("Done.")
        yield bash("grep -q '<<<<<<<' NEWS && printf 'Documents\\nTips\\n' > NEWS")

    def off(self, asked):
        yield from self._feature("off")
        yield from self._deliver(asked)

    def sum(self, asked):
        """It builds on the tax, and is killed halfway."""
        yield self._write("sum", "sum.py", f"from tax import tax\n\n{code('sum', 'tax(n)')}")
        os.kill(Workspace(self._stage.home).state.workers.named("shop@sum").client[0], 9)
        yield say("Unheard.")
        yield self._write("sum", "test_sum.py", its_test("sum"))
        yield from self._deliver(asked)

    def doc(self, asked):
        yield call("Read", file_path=str(self._stage.root / "shop-doc/NEWS"))
        yield self._write("doc", "NEWS", "Documents\n")
        yield from self._deliver(asked)
