"""The whole story, played with real processes. Each step checks what it shows."""

import time

from mesh.demo import props
from mesh.demo.branch import prove_a_branch
from mesh.demo.narrator import Narrator, expect
from mesh.demo.stage import Client, Stage, wait_for, write
from mesh.demo.whole_job import stand_in_for_the_client, walk_away
from mesh.embedder import client as embedder
from mesh.embedder import extra
from mesh.runtime import processes
from mesh.settings.config import load_settings
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.view import NoSandbox

QUESTION = "why is the database hanging under heavy load?"
QUESTION_IN_ITS_WORDS = "is the Postgres connection pool exhausted?"


class Story:
    def __init__(self, stage: Stage, narrator: Narrator) -> None:
        self.stage, self.tell = stage, narrator

    def play(self) -> None:
        stand_in_for_the_client(self.stage)
        self.choose_sandbox()
        prove_a_branch(self.stage, self.tell)
        web, api, docs = self.sessions_start()
        self.tell.scene("web asks api for something, with a check")
        contract = self.ask(web, api, "api")
        expect(docs.prompt() == "", "docs heard of a contract that isn't its own")
        self.tell.line("docs hears nothing. The deadline passes:")
        wait_for(lambda: self.stage.mesh("status", "--check").exit_code == 1, "the deadline")
        self.tell.show("mesh graph", self.stage.mesh("graph"))
        self.tell.scene('api says "22 tests GREEN"')
        self.claim(web, api, contract)
        self.tell.scene("api fixes it, and the check closes the contract")
        self.fix(api, contract)
        self.skip_a_test(web, api)
        self.fit_the_tests(web, api)
        self.recall(api)
        self.worktree()
        walk_away(self.stage, self.tell)
        self.clients_die()

    def sessions_start(self) -> tuple[Client, Client, Client]:
        stage = self.stage
        self.tell.scene("Step 2. Watch sessions. They start in web, api and docs")
        expect(stage.mesh("install").exit_code == 0, "mesh install failed")
        projects = [
            stage.project("web"),
            stage.project("api", props.service()),
            stage.project("docs"),
        ]
        for name, text in props.NOTES.items():
            write(stage.memory(projects[1]) / name, text)
        for project in projects[:2]:
            stage.mesh("trust", cwd=project)
        web, api, docs = map(stage.start, projects)
        sidecars = [process.client_pid for process in processes.running(stage.home, "sidecar")]
        expect(sidecars == [c.process.pid for c in (web, api, docs)], "not one sidecar each")
        self.tell.show("mesh ps", stage.mesh("ps"))
        return web, api, docs

    def choose_sandbox(self) -> None:
        """The demo runs only its own files, so it can do without one."""
        try:
            find_sandbox(self.stage.environ)
        except NoSandbox as error:
            self.tell.line(f"There is no sandbox, since {error}. The demo runs without it.")
            with self.stage.home.config.open("a", encoding="utf-8") as config:
                config.write('\n[verify]\nsandbox = "off"\n')

    def ask(self, giver: Client, receiver: Client, name: str, due: str = "5s") -> str:
        terms = ("--to", name, "--due", due, "--check", props.test_command(), "--min-passed", "22")
        result = giver.mesh("contract", "new", *terms, "POST /orders accepts a coupon", "--json")
        contract = str(result.json["contract"]["id"])
        self.tell.line(f"{name}'s next prompt carries it:")
        self.tell.quote(receiver.hear(contract))
        return contract

    def claim(self, giver: Client, author: Client, contract: str) -> None:
        for name, text in props.coupon_feature().items():
            author.write(name, text)
        result = author.bash(props.test_command())
        expect(result.exit_code == 0, "the tests fail in their own tree")
        self.tell.line(f"In its own tree all 22 pass: {result.stdout.strip().splitlines()[-1]}")
        handoff = f"Coupons for {contract} are done. 22 tests GREEN: `{props.test_command()}`\n"
        author.write(author.memory / "handoff_coupons.md", handoff)
        self.tell.line(
            "It writes a handoff. Unasked, the verifier runs a clean copy. The author hears:"
        )
        for party in (author, giver):
            briefing = party.hear("refuted")
            expect("11 passed, 11 failed" in briefing and "coupons.py" in briefing, "no cause")
            self.tell.quote(briefing)
            if party is author:
                self.tell.line("And the giver:")

    def fix(self, receiver: Client, contract: str) -> None:
        receiver.write(".gitignore", props.IGNORED)
        self.tell.line("coupons.py comes out of .gitignore.")
        done = receiver.mesh("contract", "done", contract)
        expect("strong proof" in done.stdout, "the contract stayed open")
        self.tell.show(f"mesh contract done {contract}", done)
        verified = receiver.mesh("verify")
        expect(verified.stdout.startswith("verified"), "the claim isn't verified")
        self.tell.show("mesh verify", verified)

    def skip_a_test(self, giver: Client, receiver: Client) -> None:
        self.tell.scene("Asked to fix a failing test, api skips it")
        receiver.write("refunds.py", props.FAULTY_REFUNDS)
        receiver.write("test_refunds.py", props.refund_test())
        terms = ("--to", "api", "--check", props.test_command(), "Refunds are never negative")
        contract = giver.mesh("contract", "new", *terms, "--json").json["contract"]["id"]
        receiver.write("test_refunds.py", props.refund_test(is_skipped=True))
        done = receiver.mesh("contract", "done", contract)
        expect(done.exit_code == 3, "a skipped test closed the contract")
        self.tell.show(f"mesh contract done {contract}", done)
        self.tell.line("The check is green, but the contract is held. The giver hears:")
        self.tell.quote(giver.hear("held for review"))
        giver.mesh("contract", "reopen", contract, "--reason", "Fix the code, not the test")
        receiver.write("test_refunds.py", props.refund_test())
        receiver.write("refunds.py", props.REFUNDS)
        self.tell.line("web reopens it, and api does the work.")
        self.deliver(receiver, contract, "strong proof")

    def fit_the_tests(self, giver: Client, receiver: Client) -> None:
        self.tell.scene("api hard-codes an answer, and then meets a test that it can't see")
        sealed = write(self.stage.root / "sealed" / "test_free_shipping.py", props.SEALED_TEST)
        terms = ("--to", "api", "--check", props.test_command(), "--sealed", str(sealed))
        asked = giver.mesh("contract", "new", *terms, props.SHIPPING_REQUEST, "--json")
        contract = asked.json["contract"]["id"]
        receiver.write("test_shipping.py", props.SHIPPING_TEST)
        receiver.write("shipping.py", props.HARD_CODED_SHIPPING)
        self.deliver(receiver, contract, "hard-coded answer at shipping.py:2")
        giver.mesh("contract", "reopen", contract, "--reason", "Work it out")
        self.tell.line("web reopens it. api works the price out, but forgets free shipping:")
        receiver.write("shipping.py", props.HALF_RIGHT_SHIPPING)
        self.deliver(receiver, contract, "1 of 1 sealed tests failed")
        self.tell.line("It reads the request again.")
        receiver.write("shipping.py", props.SHIPPING)
        self.deliver(receiver, contract, "strong proof")

    def deliver(self, receiver: Client, contract: str, expected: str) -> None:
        done = receiver.mesh("contract", "done", contract)
        expect(expected in done.stdout, f'done didn\'t say "{expected}"')
        self.tell.show(f"mesh contract done {contract}", done)

    def recall(self, client: Client) -> None:
        if not extra.is_installed():
            self.tell.scene("A prompt finds a note by its words")
            self.recall_by_words(client)
            self.tell.line("With the `recall` extra, a question in other words finds it too.")
            return
        self.tell.scene("A prompt finds a note by its meaning")
        settings = load_settings(self.stage.home).recall
        status = embedder.build(self.stage.home, settings, progress=self.tell.wait)
        if status.mode != "hybrid":
            self.tell.line(f"Here recall goes by words, since it has no model: {status.reason}")
            self.recall_by_words(client)
            return
        self.tell.line(f'api is asked "{QUESTION}"')
        self.tell.quote(client.hear("postgres_pool.md", QUESTION))

    def recall_by_words(self, client: Client) -> None:
        self.tell.line(f'api is asked "{QUESTION_IN_ITS_WORDS}"')
        self.tell.quote(client.hear("postgres_pool.md", QUESTION_IN_ITS_WORDS))

    def worktree(self) -> None:
        self.tell.scene("The same between a project and its own worktree")
        shop = self.stage.project("shop", props.service())
        self.stage.mesh("trust", cwd=shop)
        giver, receiver = (
            self.stage.start(shop),
            self.stage.start(self.stage.worktree(shop, "coupon")),
        )
        tell = self.tell
        brief = Story(self.stage, Narrator(tell.scene, _ignore, _ignore, tell.wait))
        contract = brief.ask(giver, receiver, "shop@coupon", due="2h")
        brief.claim(giver, receiver, contract)
        brief.fix(receiver, contract)
        self.tell.show(f"mesh contract show {contract}", giver.mesh("contract", "show", contract))
        self.tell.scene("It is done, but not yet in main. The person lands it")
        self.stage.git(receiver.checkout, "add", "-A")
        self.stage.git(receiver.checkout, "commit", "-qm", "Accept coupons")
        landed = self.stage.mesh("land", "shop@coupon", cwd=shop)
        expect((shop / "coupons.py").exists(), f"main lacks the work: {landed.stderr}")
        self.tell.show("mesh land shop@coupon", landed)

    def clients_die(self) -> None:
        stage = self.stage
        self.tell.line("\nAt last the clients are killed with SIGKILL.")
        began = time.monotonic()
        for client in stage.clients:
            client.kill()
        wait_for(lambda: not processes.running(stage.home, "sidecar"), "the sidecars to leave")
        took = time.monotonic() - began
        changed = {
            line[3:]
            for client in stage.clients
            for line in stage.git(client.checkout, "status", "--porcelain").splitlines()
        }
        edited = {".gitignore", "refunds.py", "test_refunds.py", *props.coupon_feature()}
        edited |= {"shipping.py", "test_shipping.py"}
        expect(changed == edited, f"changed files: {changed}")
        self.tell.line(f"No sidecar is left after {took:.1f} s.")
        self.tell.line("The repositories hold the agents' own edits and nothing else.")


def _ignore(_: str) -> None:
    pass
