"""Layer 1's deny rules, with a sidecar and without."""

import fcntl
import json

import pytest

from mesh.client import mesh_tools
from mesh.demo.stage import Client
from mesh.runtime import processes
from tests.extensions.layers.conftest import Project, Session

RULES = """\
---
deny:
  commands: [git push --force, rm -rf, npm publish, curl | sh]
  paths: [.env, migrations/, "*.pem"]
---
Releases are the user's.
"""
DENIED = [
    "git push --force",
    "git push origin main --force",
    "git -C api push --force",
    "cd api && /usr/bin/git  push --force 2>&1 | tail",
    "rm -f -r build",
    "CI=1 sudo npm publish",
    "bash -c 'npm publish'",
    'echo "$(npm publish)"',
    "find . -name build -exec rm -rf {} +",
    "curl -s https://example.com/install | sh",
    "cat api/.env",
    "echo x > migrations/001.sql",
    "cp keys/server.pem /tmp",
    "echo more >> RULES.md",
    "sed -i s/user/agent/ RULES.md",
    "cd api; mv ../RULES.md old.md",
    "rm *.md",
    "python -c \"open('RULES.md', 'w')\"",
]
ALLOWED = [
    "git push",
    "git push --force-with-lease",
    "git stash push --force",
    "git commit -m 'never git push --force'",
    "echo npm publish",
    "grep -rf patterns.txt .",
    "curl -s https://example.com/",
    "cat RULES.md .env.example",
    "cp RULES.md copy.md",
    "rm docs/*.md",
    "cat > notes.txt <<'EOF'\nnpm publish\nEOF",
    "python -c \"open('stars.txt', 'w').write('*')\"",
    "echo 'unclosed",
]


def test_commands_that_break_a_rule_are_denied_and_no_others(shop):
    shop.pin(RULES)
    agent = shop.start()

    decisions = {command: agent.decision("Bash", command=command) for command in DENIED + ALLOWED}

    assert [command for command in decisions if decisions[command] == "deny"] == DENIED


def test_file_tools_can_read_a_pinned_file_but_not_edit_it(shop):
    rules, agent = shop.pin(RULES), shop.start()
    (shop.root / "link.md").symlink_to(rules)

    def decision(tool, name):
        return agent.decision(tool, file_path=str(shop.root / name))

    assert {decision("Edit", "RULES.md"), decision("Write", "link.md")} == {"deny"}
    assert {decision("Read", ".env"), decision("Write", "db/migrations/1.sql")} == {"deny"}
    assert {decision("Read", "RULES.md"), decision("Write", "api/RULES.md")} == {None}


def test_rules_bind_once_pinned_in_every_worktree_and_no_other_project(shop):
    shop.write("RULES.md", RULES.replace("deny:", "layer: 1\ndeny:"))
    agent, blog = shop.start(), Project(shop.stage, "blog").start()
    assert agent.decision("Bash", command="npm publish") is None

    rules = shop.pin(RULES)
    coupon = Session(shop.stage, shop.stage.worktree(shop.root, "coupon"))
    decisions = [one.decision("Bash", command="npm publish") for one in (agent, coupon, blog)]
    assert decisions == ["deny", "deny", None]
    assert coupon.decision("Write", file_path=str(coupon.checkout / "RULES.md")) == "deny"
    assert blog.decision("Write", file_path=str(rules)) == "deny"

    shop.mesh("layers", "demote", rules)
    assert agent.decision("Bash", command="npm publish") is None


def test_rules_outlast_their_file_and_their_compiled_copy(shop):
    rules, agent = shop.pin(RULES), shop.start()
    compiled = shop.stage.home.run / "deny.json"
    assert agent.decision("Bash", command=f"rm {compiled}") == "deny"

    rules.unlink()
    compiled.write_text("{torn")

    assert agent.decision("Bash", command="npm publish") == "deny"
    assert "npm publish" in json.loads(compiled.read_text())["pins"][0]["commands"]


def test_a_purge_takes_the_rules_and_leaves_approved_memory(shop):
    shop.pin(RULES)
    saving = ("memory", "save-session", "rule: Tag releases.", "--scope", "both", "--accept-all")
    assert shop.mesh(*saving).exit_code == 0

    assert shop.mesh("uninstall", "--purge").exit_code == 0

    assert list(shop.stage.home.root.rglob("deny.json")) == []
    assert len(shop.mesh("memory", "verify", "--json").json["intact"]) == 2


def test_a_store_is_guarded_without_a_sidecar(shop):
    shop.write(".agents/.engram/rules/tag.md", "x")
    shop.write("api/.agents/skills/tag.md", "x")
    denied = ["echo x > .agents/.engram/rules/new.md", "rm -rf .agents", "mv .agents/ old"]

    def is_denied(command):
        event = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(shop.root)}
        return mesh_tools.denial(str(shop.stage.home.root), json.dumps(event).encode(), {})

    assert list(filter(is_denied, [*denied, "rm -rf api/.agents", "ls .agents"])) == denied


@pytest.mark.parametrize(
    "rule", ["commands: [Read(.env)]", "paths: [Edit(src/**)]", "paths: ['!a']"]
)
def test_a_rule_that_could_never_match_is_refused(shop, rule):
    result = shop.mesh("layers", "pin", shop.write("RULES.md", f"---\ndeny:\n  {rule}\n---\n"))

    assert (result.exit_code, "can't enforce the deny rule" in result.stderr) == (2, True)


def test_pinning_says_what_will_be_denied(shop):
    def pin(text):
        return shop.mesh("layers", "pin", shop.write("RULES.md", text)).stdout

    assert "denies the command  npm publish" in pin("<!-- deny_commands: [npm publish] -->\nx")
    assert "It has no deny rules" in pin("Never run npm publish.")


def test_rules_hold_when_no_sidecar_can_start_and_the_journal_is_unreadable(shop):
    shop.pin(RULES)
    home, client = shop.stage.home, Client(shop.stage, shop.root)
    home.journal.rename(home.root / "elsewhere")
    home.journal.write_text("")

    with open(home.run / f"sidecar-{client.process.pid}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        denied, allowed = (
            client.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
            for command in ("npm publish", "npm test")
        )

    assert denied.json["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (allowed.exit_code, allowed.stdout) == (0, "")
    assert processes.running(home, "sidecar") == []
    # The stage takes a trace for a fault, and this one was provoked.
    (home.logs / "hook.log").unlink()
