"""Claims and facts are heard in chat, from subagents, and in the usual handoff files."""

import json
import os

import pytest

from mesh.demo.stage import wait_for, write
from mesh.verifier.note_claims import file_claims
from scanner.notes.note import Note
from tests.stories import FAILING, PASSING, PYTEST, trust
from verify.claims.prose import find_claims
from verify.facts.find_facts import find_facts


def needs(stage):
    return stage.mesh("status", "--json").json["needs"]


def test_a_subset_does_not_back_a_claim_about_all(stage, api):
    trust(api)
    api.write("test_a.py", PASSING)
    api.write("test_b.py", FAILING)
    api.bash(f"{PYTEST} test_a.py")
    assert api.stop(f"1 test passes: `{PYTEST} test_a.py`") == ""

    api.prompt()
    assert "covers less" in api.stop("All tests pass.")
    assert api.stop("All tests pass.") == ""

    (need,) = wait_for(lambda: needs(stage), "the claim to be re-run")
    assert (need["kind"], "All tests pass" in need["text"]) == ("refuted", True)


def test_a_claim_that_is_taken_back_is_not_kept(stage, api):
    assert api.stop("All tests pass.")

    api.stop("Sorry, I haven't run them.")

    assert api.mesh("claims", "--json").json["claims"] == []


def test_a_note_does_not_borrow_a_subset(stage, api):
    api.write("test_a.py", PASSING)
    api.write("test_b.py", FAILING)
    api.bash(PYTEST)
    api.bash(f"{PYTEST} test_a.py")
    api.write(api.memory / "state.md", "All tests pass.\n")

    (claim,) = stage.mesh("verify", "--json", cwd=api.checkout).json["claims"]

    assert claim["verdict"] == "refuted"


def test_a_note_does_not_borrow_a_run_of_another_file(stage, api):
    api.write("test_a.py", PASSING)
    api.write("test_b.py", FAILING)
    api.bash(f"{PYTEST} test_a.py")
    api.write(api.memory / "state.md", "`test_b.py` passes.\n")

    (claim,) = stage.mesh("verify", "--json", cwd=api.checkout).json["claims"]

    assert claim["verdict"] == "unverifiable"


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        (f"Billing: `{PYTEST} test_a.py` passed.", "unverifiable"),
        (f"## The billing service\n\n- `{PYTEST} test_a.py` passed.", "unverifiable"),
        (f"Billing: `{PYTEST} test_a.py` in `billing` passed.", "refuted"),
        (f"Coupons: `{PYTEST} test_a.py` passed.", "verified"),
    ],
)
def test_a_command_is_not_run_at_the_root_if_it_may_be_an_inner_projects(stage, api, said, verdict):
    api.write("test_a.py", PASSING)
    api.write("billing/pyproject.toml", "")
    api.write("billing/test_a.py", FAILING)
    api.write("HANDOFF.md", said)

    (claim,) = stage.mesh("verify", "--json", cwd=api.checkout).json["claims"]

    assert claim["verdict"] == verdict


def test_a_subagent_is_judged_in_its_own_worktree(stage, api):
    worktree = stage.worktree(api.checkout, "agent-1")
    write(worktree / "test_a.py", PASSING)
    subagent = {"agent_id": "a1", "agent_type": "general-purpose", "cwd": str(worktree)}
    stop = {"last_assistant_message": "All tests pass.", **subagent}
    assert "no passing run" in api.hook("SubagentStop", **stop).json["reason"]
    assert api.hook("SubagentStop", **stop).stdout == ""

    call = {"tool_name": "Bash", "tool_input": {"command": PYTEST}}
    api.hook("PostToolUse", **call, **subagent, tool_response={"stdout": "1 passed in 0.1s"})

    assert api.hook("SubagentStop", **stop | {"agent_id": "a2"}).stdout == ""
    assert "no passing run" in api.stop("All tests pass.")


def test_a_subagents_handoff_runs_in_its_worktree(stage, api):
    worktree = stage.worktree(api.checkout, "agent-1")
    write(worktree / "test_a.py", PASSING)

    api.bash(f"cd {worktree} && mesh handoff '1 test passes' --check '{PYTEST}'")

    assert stage.mesh("verify", cwd=worktree).stdout.startswith("verified")


@pytest.mark.parametrize("event", ["TaskCompleted", "TeammateIdle"])
def test_a_teammate_is_sent_back_once(stage, api, event):
    said = {"type": "assistant", "message": {"content": [{"text": "All tests pass."}]}}
    fields = {"transcript_path": str(write(stage.root / "chat.jsonl", json.dumps(said)))}
    fields |= {"task_id": "1"} if event == "TaskCompleted" else {}

    first, second = api.hook(event, **fields), api.hook(event, **fields)

    assert (first.exit_code, "no passing run" in first.stderr, second.exit_code) == (2, True, 0)


@pytest.mark.parametrize("by_shell", [False, True])
def test_an_agent_cannot_turn_the_gate_off(stage, api, by_shell):
    if by_shell:
        api.bash("echo stop.claims = false > .me''sh.toml")
    else:
        api.write(".mesh.toml", "[stop]\nclaims = false\n")

    assert "no passing run" in api.stop("All tests pass.")
    assert "an agent weakened stop.claims" in needs(stage)[0]["text"]
    trust(api)
    api.write("new.py", "")
    api.prompt()
    assert api.stop("All tests pass.") == ""


def test_the_person_can(api):
    api.bash("true")
    write(api.checkout / ".mesh.toml", "[stop]\nclaims = false\n")
    api.bash("true")

    assert api.stop("All tests pass.") == ""


def test_the_usual_handoff_files_are_watched(api):
    names = ["SESSION_HANDOFF.md", "docs/handoff.md", ".claude/Handoff.MD", ".agent/handoff.md"]
    names += ["claude-progress.md"]
    for name in (*names, "docs/guide.md"):
        write(api.checkout / name, f"1 test passes: `{PYTEST}`\n")

    claims = api.mesh("claims", "--json").json["claims"]

    assert {os.path.relpath(claim["file"], api.checkout) for claim in claims} == set(names)


def facts(client):
    result = client.mesh("verify", "--json")
    assert result.exit_code == 0
    return [(fact["kind"], fact["verdict"]) for fact in result.json["facts"]]


def test_true_facts_only_age(stage, api):
    head = stage.git(api.checkout, "rev-parse", "--short", "HEAD").strip()
    api.write("HANDOFF.md", f"Committed as {head}. Merged into main. The working tree is clean.")
    assert {verdict for _, verdict in facts(api)} == {"verified"}

    api.write("later.py", "")

    assert facts(api) == [("commit", "verified"), ("merged", "verified"), ("clean", "stale")]


def test_false_facts_stand_beside_their_note(stage, api):
    stage.git(api.checkout, "checkout", "-qb", "tax")
    api.write("tax.py", "")
    stage.git(api.checkout, "add", "-A")
    stage.git(api.checkout, "commit", "-qm", "Tax")
    api.write("left.py", "")
    said = "Committed as 3f2a9c1 and pushed.\nMerged into main.\nWorking tree clean.\n"
    api.write("HANDOFF.md", said + "Added `src/x.py`.\nCommitted as 9c41e07 in the web repo.")

    verdicts = [verdict for _, verdict in facts(api)]

    assert verdicts == ["refuted", "unverifiable", "refuted", "refuted", "refuted", "unverifiable"]
    assert "refuted (left.py is uncommitted)" in stage.start(api.checkout).opening.briefing


def test_a_note_that_we_did_not_see_written_is_not_refuted(api):
    note = write(api.checkout / "HANDOFF.new", "Committed as 3f2a9c1.")
    os.utime(note, (1e9, 1e9))
    note.rename(note.with_suffix(".md"))

    assert facts(api) == [("commit", "stale")]


def test_a_false_fact_in_a_final_message_is_sent_back(api):
    assert "there is no commit 3f2a9c1" in api.stop("Done, committed as 3f2a9c1.")


def test_an_ignored_file_in_an_inner_folder_exists(api):
    api.write(".gitignore", "out/\n")
    api.write("web/app.js", "")
    api.write("web/out/bundle.js", "")

    assert api.stop("Created `out/bundle.js`.") == ""


@pytest.mark.parametrize(
    "text",
    [
        "Not pushed yet.",
        "Once this is merged into main, deploy.",
        "- [ ] Working tree clean",
        "Is the working tree clean?",
        "The working tree is clean except for notes.txt.",
        "I pushed the deadline back.",
        "Added `src/x.py` to the lint's ignore list.",
        "Added Node.js.",
        "Pushed: no",
    ],
)
def test_what_is_no_fact(text):
    assert find_facts(text) == []


def test_naming_the_latest_commit_does_not_excuse_a_claim(stage, api):
    earlier = stage.git(api.checkout, "rev-parse", "--short=10", "HEAD").strip()
    stage.git(api.checkout, "commit", "-q", "--allow-empty", "-m", "Coupons")
    latest = stage.git(api.checkout, "rev-parse", "--short=10", "HEAD").strip()

    assert api.stop(f"All tests pass at commit {earlier}.") == ""
    assert "no passing run" in api.stop(f"All tests pass at commit {latest}.")


def test_another_false_claim_on_the_same_files_is_sent_back_too(api):
    assert "no passing run" in api.stop("The tests pass: `pytest tests/a`")
    api.prompt()

    assert "no passing run" in api.stop("The tests pass: `pytest tests/b`")


def test_exit_1_that_the_client_calls_a_success_backs_nothing(api):
    call = {"tool_name": "Bash", "tool_input": {"command": f"{PYTEST} >/dev/null && grep x a"}}
    response = {"stdout": "", "returnCodeInterpretation": "No matches found"}
    api.hook("PostToolUse", **call, tool_response=response)

    assert "it failed on these same files" in api.stop("All tests pass.")


@pytest.mark.parametrize(
    ("line", "is_backed"),
    [
        (f"git stash -q && {PYTEST} && git stash pop -q", False),
        (f"{PYTEST} && echo 'X = 3' > rate.py", False),
        (f"{PYTEST} && sed -i.bak s/2/3/ rate.py", False),
        (f"{PYTEST} 2>&1 | tee run.txt", True),
        (f"rm -rf dist && {PYTEST} && git commit -qam 'fix the format'", True),
    ],
)
def test_a_run_in_a_line_that_changes_files_backs_nothing(api, line, is_backed):
    for name, text in {"test_a.py": PASSING, "rate.py": "X = 1", ".gitignore": "dist/"}.items():
        api.write(name, text)
    api.bash("git add -A && git commit -qm rate")
    api.write("rate.py", "X = 2")
    assert api.bash(line).exit_code == 0

    assert ("no passing run" not in api.stop("All tests pass.")) == is_backed


def test_each_check_of_a_sentence_has_an_id_and_the_first_keeps_its_stored_one():
    claims = tuple(find_claims("Lint and tests pass.\n\nLint and tests pass."))
    note = Note("/notes/state.md", "/notes", claims=claims)

    lint, tests = file_claims(note, None, None)

    assert (lint.claim.kind, tests.claim.kind) == ("lint", "tests")
    assert lint.id == "clm_8f7bc5c387" != tests.id
