"""Input past a limit is refused without being taken in: these run in little memory and CPU time."""

import pytest

from mesh.demo.stage import write
from mesh.runtime import processes
from tests.stories import opening, trust

CAPPED = ["sh", "-c", 'ulimit -d 200000; ulimit -t 20; exec "$@"', "sh"]
LAUGHS = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))

TOO_MUCH = {
    "limits.note_bytes": None,
    "limits.frontmatter_bytes": "---\n" + "key: value\n" * 100_000 + "---\n",
    "limits.frontmatter_depth": f"---\nkey: {'[' * 100_000}{']' * 100_000}\n---\n",
    "alias": f"---\na0: &a0 [ha]\n{LAUGHS}---\n",
    "limits.claims_per_note": "".join(f"- {n} tests pass.\n" for n in range(1, 80_000)),
}


@pytest.mark.parametrize("cause", TOO_MUCH)
def test_a_note_past_a_limit_is_a_problem_and_hides_no_other(stage, cause):
    memory = stage.memory(stage.project("web"))
    write(memory / "request.md", opening())
    with write(memory / "large.md", TOO_MUCH[cause] or "").open("ab") as file:
        file.truncate(None if TOO_MUCH[cause] else 8 << 30)

    command = CAPPED + processes.command("mesh", "contract", "list", "--json")
    listed = stage.run(command, stage.root).json

    assert [contract["id"] for contract in listed["contracts"]] == ["cnt_1"]
    (problem,) = [p for p in listed["problems"] if p["file"] == str(memory / "large.md")]
    assert cause in problem["message"]


def test_a_run_that_floods_its_output_keeps_only_the_end(stage, api):
    flood = "def test_it():\n    for _ in range(300_000):\n        print('x' * 1000)\n"
    api.write("test_it.py", flood)
    trust(api)

    command = processes.command("mesh", "check", "--json", "--", "python -m pytest -q -s")
    (claim,) = stage.run(CAPPED + command, api.checkout).json["claims"]

    assert (claim["verdict"], claim["passed"]) == ("verified", 1)
    (kept,) = stage.home.output_of("any").parent.iterdir()
    assert kept.stat().st_size <= 1024 * 1024
