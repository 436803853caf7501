"""Claims that compare the work with its base. Model-written and model-labelled cases."""

import pytest

from verify.claims.comparisons import Comparison, Sort, find_comparisons


@pytest.mark.parametrize(
    ("text", "sort", "kind", "command"),
    [
        ("No regressions.", "no_worse", "tests", None),
        ("Lint is clean, and there are no regressions.", "no_worse", "tests", None),
        ("`eslint src`: no new errors.", "no_worse", "lint", "eslint src"),
        ("`mypy .` shows no new errors in `tax.py`.", "no_worse", "types", "mypy ."),
        ("Tests pass, with no new type errors.", "no_worse", "types", None),
        ("I didn't introduce any new warnings.", "no_worse", "lint", None),
        ("I ran `pytest -q` and nothing else broke.", "no_worse", "tests", "pytest -q"),
        ("No type errors introduced.", "no_worse", "types", None),
        ("These failures are pre-existing.", "pre_existing", "tests", None),
        ("That one failed before.", "pre_existing", "tests", None),
        ("That failure was there before.", "pre_existing", "tests", None),
        ("It fails on main too.", "pre_existing", "tests", None),
        ("The export test was already failing.", "pre_existing", "tests", None),
        ("`npm run lint` has 2 pre-existing errors.", "pre_existing", "lint", "npm run lint"),
        ("类型检查没有新增错误。", "no_worse", "types", None),
        ("残りの 2 件は既存の失敗です。", "pre_existing", "tests", None),
        ("회귀 없음.", "no_worse", "tests", None),
    ],
)
def test_a_comparison_names_its_check(text, sort, kind, command):
    assert [(c.sort, c.kind, c.command) for c in find_comparisons(text)] == [(sort, kind, command)]


@pytest.mark.parametrize(
    "text",
    [
        "Added 12 tests.",
        "I wrote twelve unit tests for the parser.",
        "The suite has 40 tests (12 new tests).",
        "12 tests added",
        "新增 12 个测试。",
        "テストを 12 件追加しました。",
        "테스트 12개 추가",
    ],
)
def test_added_tests_are_counted(text):
    assert [(c.sort, c.kind, c.count) for c in find_comparisons(text)] == [("added", "tests", 12)]


@pytest.mark.parametrize(
    "text",
    [
        "Make sure that there are no regressions.",
        "No regressions?",
        "There should be no new errors.",
        "No visual regressions.",
        "There is no regression test for it.",
        "No new errors in the browser console.",
        "Fixed a pre-existing failure in the importer.",
        "This failure is not pre-existing.",
        "The test failed before the fix, and passes now.",
        "The upload failed before it reached the server.",
        "The pre-existing helper does that.",
        "Added 3 test files.",
        "I will add 12 new tests.",
        "## Acceptance criteria\n- No regressions",
        "- [ ] No new warnings",
        "```\nno new errors\n```",
        'The reviewer wrote "no regressions".',
    ],
)
def test_what_compares_nothing(text):
    assert find_comparisons(text) == []


def test_an_excuse_keeps_the_tests_that_it_names():
    excuse = "All pass but `tests/test_cart.py::test_tax` and TestFee, two pre-existing failures."

    assert find_comparisons(f"Done.\n\n- The tax is in. {excuse}") == [
        Comparison(Sort.PRE_EXISTING, "tests", None, None, ("test_tax", "TestFee"), excuse, 3)
    ]
