"""Worktrees share their memory, so a note may describe work that its reader doesn't have."""

import pytest

from mesh.demo.stage import write

QUESTION = "how do I start the debug server?"
NOTE = "Start the debug server with `just serve`. The old recipe is gone.\n"


@pytest.fixture
def author(stage, api):
    for number, text in enumerate(("Billing runs at night.", "Search is rebuilt on Sundays.")):
        write(api.memory / f"other{number}.md", text)
    return stage.start(stage.worktree(api.checkout, "logs"))


def commit(client):
    client.stage.git(client.checkout, "add", "-A")
    client.stage.git(client.checkout, "commit", "-qm", "Rename the recipe")


def branch_for(reader):
    return reader.mesh("recall", QUESTION, "--json").json["hits"][0]["unlanded_branch"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_note_is_marked_until_its_branch_lands(stage, api, author, is_committed):
    write(author.checkout / "justfile", "serve:\n")
    if is_committed:
        commit(author)
    author.write(author.memory / "server.md", NOTE)

    assert "Written on logs, whose work is not in main" in api.hear("just serve", QUESTION)
    assert branch_for(author) is None
    if not is_committed:
        commit(author)
    stage.git(api.checkout, "worktree", "remove", str(author.checkout))
    assert branch_for(api) == "logs"

    stage.git(api.checkout, "merge", "--squash", "logs")
    commit(api)
    assert branch_for(api) is None


def test_a_note_from_a_worktree_with_no_work_is_not_marked(api, author):
    author.write(author.memory / "server.md", NOTE)

    assert branch_for(api) is None


def test_a_handoff_is_marked_once_its_checkout_has_left_the_branch(stage, api):
    stage.git(api.checkout, "switch", "-qc", "logs")
    write(api.checkout / "justfile", "serve:\n")
    commit(api)
    api.mesh("handoff", NOTE)
    assert branch_for(api) is None

    stage.git(api.checkout, "switch", "-q", "main")

    assert branch_for(api) == "logs"
