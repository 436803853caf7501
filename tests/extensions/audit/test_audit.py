import json

from mesh.demo.stage import wait_for, write
from tests.stories import ask, configure

EXPORT = 'def export_orders_csv():\n    """Export orders as CSV."""\n'
PLAN = "# Plan\n- Export orders as CSV\n- Add dark mode\n"


def audit(stage, checkout, *tasks):
    plan = "".join(f"- {task}\n" for task in tasks)
    return stage.mesh("audit", "-", "--json", cwd=checkout, stdin=plan).json


def found(report):
    return [(t["finding"], *(e["source"] for e in t["evidence"][:1])) for t in report["tasks"]]


def leave_plan_mode(client, plan):
    """Return what the session is told, at once or at a later tool call."""
    file = write(client.stage.claude / "plans" / "quiet-otter.md", plan)
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": plan, "planFilePath": str(file)}}
    told = client.hook("PreToolUse", **call).briefing
    wait_for(lambda: not list(client.stage.home.run.glob("audits/*.json")), "the audit")
    response = {"plan": plan, "filePath": str(file)}
    return told + client.hook("PostToolUse", **call, tool_response=response).briefing


def test_each_source_gives_its_finding_with_evidence(stage, web, api):
    skill = "---\ndescription: Draft release notes from merged pull requests\n---\n"
    write(stage.claude / "skills/changelog/SKILL.md", skill)
    write(web.checkout / ".claude/agents/licences.md", "Checks the licences of npm packages.")
    write(web.memory / "login.md", "Login attempts are limited per IP address.")
    earlier = "- [x] Email receipts to buyers\n\n## Locked decisions\n- No GraphQL API\n"
    write(web.checkout / "docs/plans/start.md", earlier)
    write(web.checkout / "shop/export.py", EXPORT)
    contract = ask(web, text="Orders accept a coupon code")
    expected = {
        "Write a skill that drafts release notes": ("exists", "skill"),
        "Add an agent to check licences of npm packages": ("exists", "agent"),
        "Limit login attempts per IP address": ("exists", "memory"),
        "Email receipts to buyers": ("exists", "plan"),
        "Export orders as CSV": ("exists", "file"),
        "Add a GraphQL API": ("conflicts", "decision"),
        "Add dark mode": ("new",),
        "Let orders accept a coupon code": ("in_progress", "contract"),
    }

    report = audit(stage, web.checkout, *expected)

    assert found(report) == list(expected.values())
    assert report["tasks"][-1]["evidence"][0]["remark"] == f"{contract}, owed by api"
    assert report["mode"] == "lexical"
    assert found(audit(stage, api.checkout, "Let orders accept a coupon code")) == [("new",)]


def test_a_plan_is_no_evidence_against_itself_and_nor_is_another_projects(stage):
    shop = stage.project("shop", {"docs/plans/next.md": PLAN, "shop/mail.py": ""})
    plans = stage.claude / "plans"
    write(plans / "copy.md", PLAN)
    write(plans / "theirs.md", "- Add dark mode\n- Restyle `blog/theme.css`\n")
    write(plans / "ours.md", "- Email receipts to buyers\n- Tidy `shop/mail.py`\n")

    assert stage.mesh("audit", "docs/plans/next.md", "--check", cwd=shop).exit_code == 0
    assert found(audit(stage, shop, "Email receipts to buyers")) == [("exists", "plan")]


def test_a_broken_lock_fails_the_check_and_a_task_on_a_locked_file_conflicts(stage):
    lock = json.dumps({"files": {"tax.py": "0" * 64}})
    shop = stage.project("shop", {"tax.py": "", "governance.lock": lock})
    plan = "- Round up in tax.py \x1b[2J\n"

    result = stage.mesh("audit", "-", "--check", cwd=shop, stdin=plan)

    assert (result.exit_code, result.stdout.split()[0]) == (1, "conflicts")
    assert "tax.py has changed since it was locked" in result.stdout
    assert "\x1b" not in result.stdout


def test_an_empty_missing_or_taskless_plan_is_refused(stage):
    write(stage.root / "empty.md", "\n")
    write(stage.root / "chat.md", "# Thoughts\nIt was a long week.\n")
    for name, cause in {"empty": "is empty", "chat": "no tasks", "gone": "no such file"}.items():
        result = stage.mesh("audit", f"{name}.md")
        assert (result.exit_code, cause in result.stderr) == (2, True), result


def test_leaving_plan_mode_tells_of_repeats_once_and_of_a_new_plan_nothing(stage, web):
    write(web.checkout / "shop/export.py", EXPORT)

    told = leave_plan_mode(web, PLAN)

    assert told.count("1 of 2 tasks may not be new work") == 1
    assert "shop/export.py:1" in told
    assert web.stop() == ""
    assert leave_plan_mode(web, "- Add dark mode\n") == ""
    configure(stage, "audit.plans = false")
    assert leave_plan_mode(web, PLAN + "- Add a help page\n") == ""


def test_with_the_model_a_paraphrase_exists_and_a_neighbour_is_new(stage):
    stage.home.config.unlink()
    code = 'def remind():\n    """Mail every customer who has an invoice past its due date."""\n'
    shop = stage.project("shop", {"dunning.py": code})

    report = audit(stage, shop, "Email clients about overdue invoices", "Put a logo on invoices")

    assert (report["mode"], found(report)) == ("hybrid", [("exists", "file"), ("new",)])
