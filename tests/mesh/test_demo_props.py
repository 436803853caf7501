"""The demo's projects work on an install that has no pytest."""

from mesh.demo import props
from mesh.demo.stage import write


def test_without_pytest_the_demo_lands_work_with_unittest(stage, monkeypatch):
    monkeypatch.setattr(props, "find_spec", lambda _: None)
    shop = stage.project("shop", props.service())
    stage.mesh("trust", cwd=shop)
    refunds = stage.worktree(shop, "refunds")
    stage.mesh("join", cwd=refunds)
    write(refunds / "refunds.py", props.REFUNDS)
    stage.git(refunds, "add", "-A")
    stage.git(refunds, "commit", "-qm", "Add refunds")

    landed = stage.mesh("land", "shop@refunds", cwd=shop)

    assert "nothing broke in `python -m unittest`" in landed.stdout
