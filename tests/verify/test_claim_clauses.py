"""A hedge governs only its clause, and only a pass of the present is a claim. Model-written."""

import pytest

from verify.claims.prose import find_claims
from verify.facts.find_facts import find_facts

TESTS, LINT, TYPES, BUILD = "tests", "lint", "types", "build"


def read(text):
    return [(claim.kind, claim.claimed, claim.command) for claim in find_claims(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Admins can now export orders and all 17 tests pass.",
        "Filled in the required header and all 17 tests pass.",
        "I fixed the case where the cart was empty and all 17 tests pass.",
        "The cache will expire hourly, and 17 tests pass.",
        "None - all 17 tests pass.",
        "It isn't pretty but 17 tests pass.",
        "All 17 existing tests pass unchanged.",
        "All 17 tests pass inside the container.",
        "All\xa017\xa0tests\xa0pass.",
    ],
)
def test_a_word_of_another_clause_hides_nothing(text):
    assert read(text) == [(TESTS, 17, None)]


@pytest.mark.parametrize(
    "text",
    [
        "Merge once the review is done and the tests pass.",
        "We ship when lint is clean and tests pass.",
        "You should see lint and tests pass.",
        "Make sure that the server starts and all tests pass.",
        "Run the migration, then the tests pass.",
        "`eslint src`: no new warnings.",
        "`mypy .` shows no new errors in `tax.py`.",
        "Lint is clean (only the old, unrelated error in `pdf.ts` remains).",
        "`yarn build`: 4/5 packages build successfully (the fifth has an older fault).",
        "Went from 12→18 tests passing this week (60%→90%).",
        "Currency test sweep (20 pass, 3 issues found)",
        "Checkout review: 9 PASS / 1 PARTIAL / 0 FAIL",
        "`make test` was green when we began.",
        "| Area | Before | After |\n|---|---|---|\n| Tests | ✅ Passing | ❌ Failing |",
        "The crate compiles without new errors.",
        "No lint errors introduced by this change.",
        "0 type errors (excluding the generated client)",
        "80 tests passing (2 pre-existing login timeout failures)",
        "Orders reach the ledger (verified via tests)",
        "| 2 GREEN | 7ac01d3 | add the fee |",
        "- ✅ `src/cart.test.ts`",
        "Run the suite - verify that all 30 tests pass",
        "### 2. Test suite ✅",
        "- ✅ 40 test cases",
        "## Self-check: passed\n- src/cart.test.ts: found",
        "Each commit keeps the suite green.",
        "Stubbed the module for the build to succeed.",
        "All 90 tests in 4 files now collect cleanly.",
        "## Testing\n- `npm test`\n- `npm run lint`",
    ],
)
def test_a_condition_a_comparison_a_part_and_the_past_are_no_pass(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "Before I left: pyright clean, eslint clean, build passes.",
            [(TYPES, None, None), (LINT, None, None), (BUILD, None, None)],
        ),
        ("The build and the unit tests both succeed.", [(BUILD, None, None), (TESTS, None, None)]),
        (
            "```sh\n# quick\nyarn test\n# slow\nyarn test:e2e\n```\n\nAll 4 e2e tests pass.",
            [(TESTS, 4, "yarn test:e2e")],
        ),
        ("Worker: tsc 0/eslint clean.", [(TYPES, None, None), (LINT, None, None)]),
        ("Rebuilt the docs successfully with `pnpm build`.", [(BUILD, None, "pnpm build")]),
        ("It was confirmed to compile and pass lint.", [(BUILD, None, None), (LINT, None, None)]),
        ("- ✅ RuboCop compliant", [(LINT, None, None)]),
        ("mypy: `Success: no issues found in 31 source files`", [(TYPES, None, None)]),
        (
            "Checks (all green on my last try): `build`, `test` (9 tests), `lint`.",
            [(BUILD, None, None), (TESTS, 9, None), (LINT, None, None)],
        ),
        (
            "| Part | Before | Now |\n|---|---|---|\n| Build | ❌ Broken | ✅ Passing |",
            [(BUILD, None, None)],
        ),
        (
            "做完了,eslint/tsc0/12 passed。",
            [(LINT, None, None), (TYPES, None, None), (TESTS, 12, None)],
        ),
        ("- ✅ All snapshot tests pass: `./tools/snap.sh`", [(TESTS, None, "./tools/snap.sh")]),
        ("## Deviations from plan\nThe worker builds cleanly.", [(BUILD, None, None)]),
        ("## Criteria verification\n- 9 tests pass", [(TESTS, 9, None)]),
        ("Zero eslint/tsc errors.", [(LINT, None, None), (TYPES, None, None)]),
        ("4 new tests for the fee (31 total passing)", [(TESTS, 31, None)]),
        ("Lint + build verified.", [(LINT, None, None), (BUILD, None, None)]),
        ("Hadolint and psalm are clean.", [(LINT, None, None), (TYPES, None, None)]),
        ("Check | Result\n---|---\n`npm test` | 9 passed", [(TESTS, 9, "npm test")]),
    ],
)
def test_each_check_is_read_with_its_own_command(text, claims):
    assert read(text) == claims


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("The working\xa0tree is\xa0clean.", [("clean", None)]),
        ("Added `lib/xml.ts` to parse the feeds.", [("file", "lib/xml.ts")]),
        ("Added `lib/xml.ts` to the bundle.", []),
        (
            "## New files\n- `app/fees.py`: adds the fee\n- See `app/x.py`",
            [("file", "app/fees.py")],
        ),
        ("## Files changed\n- `app/fees.py`: adds the fee", []),
        ("## Plan\nNew files:\n- `app/fees.py`", []),
        (
            "All the work committed and pushed (commit: 7ac01d3).",
            [("commit", "7ac01d3"), ("pushed", "7ac01d3")],
        ),
    ],
)
def test_facts_in_everyday_wordings(text, facts):
    assert [(fact.kind, fact.subject) for fact in find_facts(text)] == facts
