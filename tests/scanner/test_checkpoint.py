"""Whatever has become of the checkpoint, the state is that of a full fold."""

import pytest

from mesh.demo.stage import Stage, write
from scanner.journal.checkpoint import load_checkpoint, save_checkpoint
from scanner.journal.log import Journal
from scanner.journal.state import State
from tests.environments import copied_installation
from tests.stories import configure, opening, record


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """The journal of contracts that close and open again, also as their parties come and go."""
    stage = Stage(tmp_path_factory.mktemp("story"))
    configure(stage)
    web, api, docs = (stage.project(name) for name in ("web", "api", "docs"))
    for project in (web, api):
        stage.mesh("join", cwd=project)
    for number, receiver in enumerate(["api", "api", "docs", "backend"]):
        write(stage.memory(web) / f"ask_{number}.md", opening(f"cnt_{number}", receiver=receiver))
        folder = stage.memory(docs if receiver == "docs" else api)
        write(folder / f"done_{number}.md", record(f"cnt_{number}", status="consumed"))
    for folder, *command in (
        (web, "send", "api", "Hello"),
        (docs, "join"),
        (web, "contract", "reopen", "cnt_0"),
        (api, "join", "backend"),
        (stage.worktree(api, "coupon"), "join"),
        (web, "trust"),
        (api, "contract", "decline", "cnt_0", "--reason", "No time"),
    ):
        assert stage.mesh(*command, cwd=folder).exit_code == 0, command
    stage.close()
    (file,) = stage.home.journal.iterdir()
    return file.read_text().splitlines(keepends=True)


def folded(folder, checkpoint=None, host="here"):
    journal = Journal(folder, host)
    state = (checkpoint and load_checkpoint(checkpoint, journal)) or State()
    for one in journal.read_new():
        state.apply(one)
    return journal, state


def answers(state):
    dialogs = list(state.directory)
    return (
        dialogs,
        [state.contracts_near(dialog) for dialog in dialogs],
        state.contracts_under_way(),
        state.current_contracts(),
        state.contracts,
        [(message, state.route(message)) for message in state.messages.values()],
        state.evidence.trust,
        state.revision,
    )


def append(file, lines):
    with file.open("a") as stream:
        stream.writelines(lines)


def test_a_checkpoint_from_any_moment_gives_the_same_state(tmp_path, lines):
    checkpoint = tmp_path / "checkpoint"
    for moment in range(1, len(lines)):
        file = write(tmp_path / "here.jsonl", "".join(lines[:moment]))
        save_checkpoint(checkpoint, *folded(tmp_path))
        append(file, lines[moment:])

        journal, state = folded(tmp_path, checkpoint)

        assert journal.unsaved_lines == len(lines) - moment
        assert answers(state) == answers(folded(tmp_path)[1]), moment


def test_one_that_is_cut_or_garbled_anywhere_is_not_used(tmp_path, lines):
    write(tmp_path / "here.jsonl", "".join(lines))
    checkpoint = tmp_path / "checkpoint"
    save_checkpoint(checkpoint, *folded(tmp_path))
    whole = checkpoint.read_bytes()

    for at in (*range(8), *range(8, len(whole), 97)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            checkpoint.write_bytes(damaged)
            assert load_checkpoint(checkpoint, Journal(tmp_path, "here")) is None


@pytest.mark.parametrize("kept", [slice(None, -3), slice(3, None), slice(None, None, -1), slice(0)])
def test_a_journal_that_was_restored_or_rewritten_is_read_anew(tmp_path, lines, kept):
    file, checkpoint = write(tmp_path / "here.jsonl", "".join(lines[:-1])), tmp_path / "checkpoint"
    save_checkpoint(checkpoint, *folded(tmp_path))

    write(file, "".join(lines[kept]))

    assert answers(folded(tmp_path, checkpoint)[1]) == answers(folded(tmp_path)[1])


def test_the_machine_gets_its_old_name_back(tmp_path, lines):
    """A Mac's name changes with its network."""
    checkpoint, renaming = tmp_path / "checkpoint", [line for line in lines if "backend" in line]
    home = write(tmp_path / "home.jsonl", "".join(one for one in lines if one not in renaming))
    write(tmp_path / "office.jsonl", "".join(renaming))
    save_checkpoint(checkpoint, *folded(tmp_path, host="office"))
    append(home, lines[-1:])

    resumed = folded(tmp_path, checkpoint, host="home")[1]

    assert answers(resumed) == answers(folded(tmp_path, host="home")[1])


def test_a_process_from_before_an_upgrade_writes_none_that_the_new_code_uses(tmp_path, lines):
    stage = Stage(tmp_path)
    python, version = copied_installation(stage)
    write(tmp_path / "here.jsonl", "".join(lines))
    start = (
        "from pathlib import Path\n"
        "from scanner.journal.checkpoint import Journal, State, load_checkpoint, save_checkpoint\n"
        "journal, path = Journal(Path(), 'here'), Path('checkpoint')\n"
        "print(load_checkpoint(path, journal) is not None)\n"
        "list(journal.read_new())\n"
    )
    source = version.parent.parent / "scanner/journal/state.py"
    upgrade = f"print('State.is_new = True', file=open({str(source)!r}, 'a'), flush=True)\n"
    save = "save_checkpoint(path, journal, State())"

    scripts = (start + upgrade + save, start + save, start)
    runs = [stage.run([python, "-I", "-c", script], tmp_path) for script in scripts]

    assert [run.stdout.strip() for run in runs] == ["False", "False", "True"]
