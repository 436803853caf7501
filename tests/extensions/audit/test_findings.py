import hashlib
import json
from contextlib import closing

import pytest

from mesh.extensions.audit.code import statements_in_code
from mesh.extensions.audit.decisions import contradicts
from mesh.extensions.audit.findings import audit_tasks
from mesh.extensions.audit.index import StatementIndex
from mesh.extensions.audit.locks import check_lock
from mesh.extensions.audit.plans import Task, tasks_in
from mesh.extensions.audit.statements import statements_in
from scanner.errors import BadInput
from scanner.settings import Limits

LOGIN, EXPORT = "Add rate limiting to login", "Export orders as CSV"
PLANS = {
    "bullets": f"# Plan\n- {LOGIN}\n  - five tries a minute\n* [x] {EXPORT}\n- ~~Dark mode~~",
    "wrapped": f"1. Add rate limiting\n   to login\n2) **{EXPORT}**",
    "groups": f"- Backend:\n  - {LOGIN}\n\n## Step 2: Reports\n- {EXPORT}",
    "steps": f"### Task 1: {LOGIN}\n- [ ] Write a test\n\n### Task 2\n{EXPORT}",
    "labels": f"**Task 1:** {LOGIN}\n\nTask 2: {EXPORT}",
    "table": f"| # | Task | Owner |\n|---|---|---|\n| 1 | {LOGIN} | a |\n| 2 | {EXPORT} | b |",
    "headings": f"# Plan\n## {LOGIN}\nUse a token bucket.\n## {EXPORT}\nStream the rows.",
    "lines": f"{LOGIN}\n{EXPORT}",
    "summary": f"# Plan\n## Summary\n- {LOGIN}\n- {EXPORT}",
    "asides": f"## Context\n- Slow\n## Goals\n- Speed\n- {LOGIN}\n## Work\n- {EXPORT}\n"
    "```\n- code\n```\n## Testing\n- Run pytest\n## Rollback\n- Revert it",
}


def findings(tmp_path, text, *tasks, source="memory"):
    with closing(StatementIndex(tmp_path / "index.sqlite")) as index:
        index.update({"a.md": text}, lambda file: statements_in(source, file, text, {}))
        audited = audit_tasks([Task(task, 1) for task in tasks], index, [], [], None)
    return [task.finding for task in audited]


def lock(tmp_path, content):
    (file := tmp_path / "governance.lock").write_text(json.dumps(content), encoding="utf-8")
    return check_lock(str(file), Limits())


@pytest.mark.parametrize("shape", PLANS)
def test_every_shape_of_plan_gives_the_same_tasks(shape):
    assert [task.text for task in tasks_in(PLANS[shape])] == [LOGIN, EXPORT]


def test_headings_that_are_no_orders_are_tasks_when_nothing_else_is():
    plan = "# Plan\n## Login throttling\nUse a token bucket.\n## Dark mode\nA toggle."
    assert tasks_in(plan) == [Task("Login throttling", 2), Task("Dark mode", 4)]


def test_work_that_is_described_exists_and_its_neighbours_are_new(tmp_path):
    tasks = (EXPORT, "Export orders as PDF", "Write tests for the CSV export of orders")
    assert findings(tmp_path, "Orders are exported as CSV.", *tasks) == ["exists", "new", "new"]


@pytest.mark.parametrize(
    "text",
    [f"## Next steps\n- {EXPORT}", f"- [ ] {EXPORT}", "Orders are not exported as CSV yet."],
)
def test_a_wish_is_no_evidence_and_a_changed_file_is_read_again(tmp_path, text):
    assert findings(tmp_path, "Orders are exported as CSV.", EXPORT) == ["exists"]
    assert findings(tmp_path, text, EXPORT) == ["new"]


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("## Locked decisions\n- No offline mode", "conflicts"),
        ("- No offline mode (locked)", "conflicts"),
        ("- Offline mode (deferred)", "conflicts"),
        ("## Deferred\n- Offline mode", "conflicts"),
        ("## Ideas, not locked\n- No offline mode", "new"),
    ],
)
def test_only_a_locked_or_deferred_decision_conflicts(tmp_path, text, finding):
    assert findings(tmp_path, text, "Add an offline mode", source="plan") == [finding]


@pytest.mark.parametrize(
    ("task", "decision", "expected"),
    [
        ("Move orders from Postgres to MongoDB", "Orders stay in Postgres", True),
        ("Send mail by SendGrid", "Mail goes by Postmark", True),
        ("Let staff edit posted entries", "Posted entries are final. Nobody edits them", True),
        ("Let staff edit their profile", "Posted entries are final. Nobody edits them", False),
        ("Add an index to orders in Postgres", "Orders stay in Postgres", False),
        ("Export orders to CSV", "Orders stay in Postgres", False),
        ("Document why there is no GraphQL API", "No GraphQL API", False),
    ],
)
def test_a_task_on_a_decisions_subject_conflicts_only_by_going_against_it(task, decision, expected):
    assert contradicts(task, decision, closeness=1.2) is expected


def test_code_speaks_by_its_names_and_comments_but_a_stub_says_nothing():
    code = (
        'def export_csv():\n    """One row an order."""\n\n'
        "def export_pdf():\n    raise NotImplementedError\n\n"
        "// Five tries a minute.\nexport function throttleLogin() {\n"
    )
    said = [(s.line, s.text) for s in statements_in_code("/shop/a.py", "a.py", code) if s.line]
    assert said == [
        (1, "export csv: One row an order."),
        (8, "throttle login: Five tries a minute."),
    ]


def test_a_lock_tells_changed_and_missing_files_and_the_tasks_that_touch_them(tmp_path):
    (tmp_path / "tax.py").write_bytes(b"RATE = 19\n")
    (tmp_path / "fees.py").write_bytes(b"RATE = 20\n")
    digest = hashlib.sha256(b"RATE = 19\n").hexdigest()

    files = lock(tmp_path, {"files": dict.fromkeys(("tax.py", "fees.py", "gone.py"), digest)})

    assert [file.state for file in files] == ["intact", "changed", "missing"]
    tasks = ("Round up in `tax.py`", "Add tests for tax.py", "Round up in syntax.py")
    assert [files[0].is_changed_by(task) for task in tasks] == [True, False, False]


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "names no files"), ({"a": "12"}, "no SHA-256"), ({"../a": "0" * 64}, "isn't in its")],
)
def test_a_bad_lock_names_its_fault(tmp_path, files, cause):
    with pytest.raises(BadInput, match=cause):
        lock(tmp_path, {"files": files})
