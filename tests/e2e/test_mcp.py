"""The real client calls our MCP tools."""

import json

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from tests.stories import ask, contract


def tool(name, **arguments):
    return {"tool": f"mcp__mesh__{name}", "input": arguments}


def offer_server(stage, checkout):
    command, *arguments = processes.command("mesh", "mcp")
    server = {"mcpServers": {"mesh": {"command": command, "args": arguments}}}
    write(checkout / ".mcp.json", json.dumps(server))
    path = stage.claude / "settings.json"
    allowed = {"enableAllProjectMcpServers": True, "permissions": {"allow": ["mcp__mesh"]}}
    write(path, json.dumps(json.loads(path.read_bytes()) | allowed))


def test_the_model_accepts_a_contract_but_cannot_cancel_it(claude, stage, web):
    api = stage.project("api")
    offer_server(stage, api)
    asked = ask(web)
    steps = [tool("update_contract", id=asked, action=action) for action in ("accept", "cancel")]

    run = claude.run(api, steps)

    assert "only its giver, web, may" in run.heard
    assert contract(stage, asked)["status"] == "accepted"


def test_the_server_knows_its_dialog_after_clear(claude, stage, web):
    shop = stage.project("shop")
    offer_server(stage, shop)
    terminal = claude.terminal(shop)

    def session():
        return next((s for s in live_sessions(stage.home) if s.attended), None)

    before = wait_for(session, "the session to start").id
    terminal.submit("/mcp")
    wait_for(lambda: "✔ mesh" in terminal.screen, "the server")
    terminal.press("Escape")
    # Keys that follow Escape too soon are read with it as one chord, and lost.
    wait_for(lambda: "MCP servers" not in terminal.screen, "the list to close")
    wait_for(lambda: "❯" in terminal.screen, "the client's prompt")
    terminal.submit("/clear")
    wait_for(lambda: session().id != before, "a new session id")
    terminal.model.replies += [tool("open_contract", to="web", text="A banner", due="2h")]
    terminal.submit("ask web for a banner")
    terminal.wait_to_hear("opened it")

    [opened] = stage.mesh("contract", "list", "--json").json["contracts"]
    journal = "".join(path.read_text(encoding="utf-8") for path in stage.home.journal.iterdir())
    [writer] = [r for r in map(json.loads, journal.splitlines()) if r["kind"] == "writer"]
    assert (opened["giver"], writer["session"]) == ("shop", session().id)
