"""Every part of the product reads Markdown, secrets, Git and shell commands in the same way."""

import pytest

from mesh.demo.stage import wait_for, write
from mesh.extensions.audit.outline import blocks_of
from mesh.workspace import Workspace
from recall.chunks import chunks_of
from scanner.text.secrets import mask
from tests.stories import configure, is_journalled, opening
from verify.claims.prose import find_claims

EXAMPLE = "contracts:\n  - id: cnt_1\n    giver: web\n    receiver: api\n"


@pytest.mark.parametrize(
    "text",
    [
        "\n" + opening(deliverable="22 tests pass"),
        "Goals\n-----\n- All tests pass\n",
        "Goals\n=====\n\nAll tests pass\n",
        "Notes\n<!--\nAll tests pass\n\n22 tests pass\n-->\n",
        "Notes <!-- later:\nAll tests pass -->\n",
    ],
)
def test_what_is_not_said_is_no_claim(text):
    assert find_claims(text) == []


def test_a_comment_in_code_hides_nothing():
    assert len(find_claims("Use `<!--`.\n\nAll tests pass.\n\nEnd it with `-->`.\n")) == 1


@pytest.mark.parametrize(
    "text",
    [
        f"Write it like this:\n\n~~~yaml\n{EXAMPLE}~~~\n",
        f"Write it like this:\n\n````\n```yaml\n{EXAMPLE}```\n````\n",
        f"Notes\n\n<!--\n{EXAMPLE}-->\n",
        "---\nShop Ltd\n12 Main Street\nTel: 555 0100\n---\n\nNotes\n",
        "---\n**From:** the web team\n---\n\nNotes\n",
    ],
)
def test_an_example_or_a_letterhead_is_no_problem(stage, api, text):
    write(api.memory / "note.md", text)

    assert stage.mesh("contract", "list", "--json").json["problems"] == []


def test_search_and_audit_find_the_same_headings():
    text = "Pool\n====\n\nIt holds 20.\n\n~~~\n# no heading\n```\n# nor this\n~~~\n"

    assert {chunk.context for chunk in chunks_of("", "", text)} == {"Pool"}
    assert [block.text for block in blocks_of(text) if block.kind == "heading"] == ["Pool"]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Use ENCRYPTION_KEY=Zm9vYmFy1234567890abcdEFGH", "Zm9vYmFy"),
        ("the password is hunter2xyz", "hunter2"),
    ],
)
def test_what_memory_refuses_is_masked_in_mail(stage, web, api, text, secret):
    assert web.mesh("send", "api", text).exit_code == 0

    assert is_journalled(stage, "[masked]")
    assert not is_journalled(stage, secret)


@pytest.mark.parametrize("text", ["SECRET_KEY=test pytest -q", "The password is 12 letters long"])
def test_a_stand_in_is_no_secret(text):
    assert mask(text) == text


def test_listing_layers_runs_no_program_of_the_repository(stage, api):
    stage.git(api.checkout, "config", "core.fsmonitor", f"touch {stage.root}/ran; false")

    assert stage.mesh("layers", "list", cwd=api.checkout).exit_code == 0
    assert not (stage.root / "ran").exists()


def test_background_sync_keeps_gits_configuration(stage):
    stage.git(stage.root, "init", "-q", "--bare", "remote.git")
    stage.environ |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{stage.root}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "/no/such/folder/",
    }
    configure(stage, "sync.seconds = 1")
    assert stage.mesh("sync", "--remote", "/no/such/folder/remote.git").exit_code == 0
    tips = stage.git(stage.root / "remote.git", "for-each-ref")

    stage.start(stage.project("api"))

    wait_for(lambda: stage.git(stage.root / "remote.git", "for-each-ref") != tips, "a sync")


@pytest.mark.parametrize(
    "command", ["dd if=README.md of={note}", "git restore {note}", "cat README.md >|{note}"]
)
def test_a_note_is_attributed_however_it_was_written(stage, api, command):
    note = write(api.checkout / ".claude/memory/note.md", "First")
    stage.git(api.checkout, "add", "-A")
    note.write_text("Second")

    assert api.bash(command.format(note=".claude/memory/note.md")).exit_code == 0

    assert Workspace(stage.home).state.writers[str(note)].session == api.session
