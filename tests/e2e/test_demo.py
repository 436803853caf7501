def test_the_demo_tells_the_whole_story_and_leaves_the_home_alone(stage):
    before = sorted(stage.home.root.parent.rglob("*"))

    result = stage.mesh("demo")

    assert result.exit_code == 0, result
    assert "11 passed, 11 failed" in result.stdout
    assert "postgres_pool.md" in result.stdout
    assert "it has no model" not in result.stdout
    assert "shop → shop@coupon  done, strong (not in main)" in result.stdout
    assert "hard-coded answer at shipping.py:2" in result.stdout
    assert "1 of 1 sealed tests failed" in result.stdout
    assert "test_refunds.py (skipped)" in result.stdout
    assert "Landed shop@coupon" in result.stdout
    steps = [result.stdout.index(f"Step {number}.") for number in (1, 2, 3)]
    assert steps[0] < result.stdout.index("strong: proved by") < steps[1] < steps[2]
    assert "landed" in result.stdout[steps[2] :]
    assert "No sidecar is left" in result.stdout
    assert sorted(stage.home.root.parent.rglob("*")) == before
