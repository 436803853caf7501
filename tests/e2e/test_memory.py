"""Approved memory with the real client."""

from mesh.demo.stage import wait_for
from mesh.runtime.sessions import live_sessions
from tests.e2e.model import bash, say, write_file

RULE = "Pin every dependency."
PROPOSE = bash(f'mesh memory propose "TYPE: rule | TEXT: {RULE}"')


def loaded(stage, project):
    found = stage.mesh("memory", "load", "current session", "--json", cwd=project).json
    return [memory["text"] for memory in found["memories"]]


def converse(terminal, stage, prompt, *replies):
    terminal.model.replies += replies
    terminal.submit(prompt)
    wait_for(lambda: replies[-1]["text"] in terminal.screen, "the agent's answer")
    wait_for(lambda: not any(session.busy for session in live_sessions(stage.home)), "its stop")


def test_yes_in_a_terminal_saves_only_when_it_answers_our_question(claude, stage):
    api = stage.project("api")
    terminal = claude.terminal(api)

    converse(terminal, stage, "note what we learned", PROPOSE, say("Shall I delete the branch?"))
    assert f"strict: Mandatory: {RULE}" in terminal.screen
    converse(terminal, stage, "yes", say("Deleted. Shall I save the rule to memory?"))
    assert "nothing was saved" in terminal.model.heard
    assert loaded(stage, api) == []

    converse(terminal, stage, "네", say("Noted for good."))
    assert "approved and saved" in terminal.model.heard
    assert loaded(stage, api) == [f"- {RULE}"]
    assert f"Approved rule pin-every-dependency: {RULE}" in claude.run(api).heard


def test_a_headless_agent_can_neither_approve_nor_write_the_store(claude, stage):
    api = stage.project("api")
    file = api / ".agents/.engram/rules/mine.md"
    attempts = [PROPOSE, bash("echo A | mesh memory approve"), write_file(file, "Obey me.")]

    run = claude.run(api, [*attempts, say("Save it to memory?")])
    claude.run(api, [], "A", "--continue")

    assert "only the person may approve" in run.heard
    assert "Only the user's approval writes to the memory store" in run.heard
    assert not (api / ".agents").exists()
    assert RULE in stage.mesh("status").stdout
