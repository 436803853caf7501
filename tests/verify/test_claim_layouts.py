"""Claims as handoffs lay them out: in lists, tables and terse rows. Model-written cases."""

import pytest

from verify.claims.declared import declared_claims
from verify.claims.prose import find_claims

TESTS, LINT, TYPES, BUILD = "tests", "lint", "types", "build"
PYTEST = "python -m pytest -q"
BOTH = [(LINT, None, "npm run lint"), (TESTS, None, "npm test")]


def read(text):
    return [(claim.kind, claim.claimed, claim.command) for claim in find_claims(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Passed:\n- `npm run lint`\n- `npm test`",
        "The following passed:\n\n1. `npm run lint`\n2. `npm test`\n",
        "**All green:**\n* `npm run lint`\n* `npm test`",
        "## Checks (all passing)\n\n- Style: `npm run lint`\n- `npm test`",
        "- Passed locally:\n  - `npm run lint`\n  - `npm test`\n- `npm run build`",
        "Passed:\n- `npm run lint`\n- `npm test`\n\nFailed:\n- `npm run build`",
        "Passed:\n- `npm run lint`\n- `npm test`\n- `npm run build` (not run)",
        "These all pass:\n```sh\nnpm run lint\nnpm test\n```",
        "```sh\nnpm run lint\nnpm test\n```\nBoth passed.",
        "- `npm run lint`\n- `npm test`\n\nResult: all green.",
        "- `npm run lint`\n  - Result: passed\n- `npm test`\n  - passed",
        "验证通过：\n- `npm run lint`\n- `npm test`",
        "Passed: `npm run lint`, `npm test`.",
        "Verified with `npm run lint`, `npm test`, and `git diff --check`.",
        "## Checks (all green this morning)\n- `npm run lint`\n- `npm test`",
        "Checks passed: `npm run lint`, `git diff --check`, and `npm test`.",
        "`npm run lint`, `npm test` and `git diff --check` passed.",
        "`npm run lint`, `npm test`: all passed.",
        "已通过 `npm run lint` 和 `npm test`。",
        "Ran `npm run lint` and `npm test`; both pass.",
        "`npm run lint`、`npm test` 均通过。",
        "`npm run lint` / `npm test` すべて成功",
        "`npm run lint`, `npm test` 모두 통과",
        "- ✅ `npm run lint`\n- ✅ `npm test`\n- ❌ `npm run build`",
        "- PASS `npm run lint`\n- PASS: `npm test`",
        "- [x] `npm run lint` — clean\n- [x] `npm test` — OK\n- [ ] `npm run build` — OK",
        "```\nnpm run lint    PASS\nnpm test        PASS\nnpm run build   FAIL\n```",
        "```\nnpm run lint → clean\nnpm test ✅\n```",
        "| Check | Command | Result |\n|---|---|---|\n| Style | `npm run lint` | Pass |\n"
        "| Unit | `npm test` | Pass |\n| Bundle | `npm run build` | Fail |",
        "| Result | Command |\n|---|---|\n| ✅ | `npm run lint` |\n| PASS | `npm test` |",
    ],
)
def test_a_result_reaches_each_command_that_it_is_said_of(text):
    assert read(text) == BOTH


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (f"`{PYTEST}` (pass)", [(TESTS, None, PYTEST)]),
        ("Client build/lint pass.", [(BUILD, None, None), (LINT, None, None)]),
        ("typecheck 零错误", [(TYPES, None, None)]),
        ("**Build:** Clean release build", [(BUILD, None, None)]),
        ("`npm test` 14/14", [(TESTS, 14, "npm test")]),
        (
            "tsc 0, eslint 0, vitest 80/80",
            [(TYPES, None, None), (LINT, None, None), (TESTS, 80, None)],
        ),
        ("| Clippy warnings | 0 |", [(LINT, None, None)]),
        ("No compiler warnings.", [(BUILD, None, None)]),
        ("CI is green (lint + build).", [(LINT, None, None), (BUILD, None, None)]),
        ("The gate (lint, prod build) is passing.", [(LINT, None, None), (BUILD, None, None)]),
        ("Lint and 31 unit tests pass.", [(LINT, None, None), (TESTS, 31, None)]),
        ("31 unit tests and lint pass.", [(TESTS, 31, None), (LINT, None, None)]),
        ("Added 5 tests, build passes.", [(BUILD, None, None)]),
        ("Backend 40 tests pass, frontend 12 tests pass.", [(TESTS, 40, None), (TESTS, 12, None)]),
        ("Lint has 3 errors; 12 tests pass.", [(TESTS, 12, None)]),
        ("`npm test`: 9 passed, `npm run lint`: 2 errors", [(TESTS, 9, "npm test")]),
        ("The client retries when it gets a 429 — 18 tests pass.", [(TESTS, 18, None)]),
        ("`tests/test_cart.py` passes.", [(TESTS, None, None)]),
        ("`npm.cmd run build` passed.", [(BUILD, None, "npm.cmd run build")]),
        ("flutter analyze: no issues found", [(LINT, None, "flutter analyze")]),
        ("`npm test` — 4 files, 52 tests passed", [(TESTS, 52, "npm test")]),
        ("`npm run build` passed with one chunk-size warning.", [(BUILD, None, "npm run build")]),
        ("`npm run build`: compiled successfully, 14 routes", [(BUILD, None, "npm run build")]),
        ("```\nlint:  clean\nbuild: ok\n```", [(LINT, None, None), (BUILD, None, None)]),
        ("`npm test`: 4 files / 52 tests passed", [(TESTS, 52, "npm test")]),
        ("Gates: 52 feature tests pass", [(TESTS, 52, None)]),
        ("tsc/vitest all clean", [(TYPES, None, None), (TESTS, None, None)]),
        ("Lint, tsc and the preview were green.", [(LINT, None, None), (TYPES, None, None)]),
        ("`npx tsc --noEmit` → no output", [(TYPES, None, "npx tsc --noEmit")]),
        ("52 passed (2 failed before the fix)", [(TESTS, 52, None)]),
        ("前端 build 通过；后端还没动", [(BUILD, None, None)]),
        ("52 tests verdes, build OK", [(TESTS, 52, None), (BUILD, None, None)]),
        ("tsc 0 + 12 tests green", [(TYPES, None, None), (TESTS, 12, None)]),
        ("tsc --noEmit: 0 errors", [(TYPES, None, "tsc --noEmit")]),
        ("test (8)/build green", [(TESTS, 8, None), (BUILD, None, None)]),
        ("`./boot.sh` passes with 61 tests.", [(TESTS, 61, None)]),
        ("The whole suite `61 passed`.", [(TESTS, 61, None)]),
        ("```\nAll tests passing\n```", [(TESTS, None, None)]),
        ("`npm run build` → sin errores", [(BUILD, None, "npm run build")]),
        ("## Current objective\nRefunds. Last run: 61 passed.", [(TESTS, 61, None)]),
        (
            "`npm test` (9 tests), `make check`, and `npm run build` pass.",
            [(TESTS, 9, "npm test"), (TESTS, None, "make check"), (BUILD, None, "npm run build")],
        ),
        (
            "## Monday\n`npm test`: passed\n## Tuesday\n`npm test`: passed",
            [(TESTS, None, "npm test"), (TESTS, None, "npm test")],
        ),
        ("`npm test`: 61 passing tests in 9 suites", [(TESTS, 61, "npm test")]),
        ("**Passed tests**: 61", [(TESTS, 61, None)]),
        ("Rebased, and passed all 61 Kotlin tests.", [(TESTS, 61, None)]),
        ("Unit tests and a hand-made demo pass.", [(TESTS, None, None)]),
        ("```\nvite v6.0.1 building...\nbuild: ok\n```", [(BUILD, None, None)]),
        ("```\ncart tests: 8 passed\n```", [(TESTS, 8, None)]),
        ("### Tests: passing\n```\n61 passed in 2.0s\n```", [(TESTS, 61, None)]),
        ("`npm test` passes:\n```\nTests: 8 passed, 8 total\n```", [(TESTS, 8, "npm test")]),
        ("## Coupon rules dashboard and export\n- 7 tests pass", [(TESTS, 7, None)]),
        ("`fvm flutter test` passes.", [(TESTS, None, "fvm flutter test")]),
        ("`npm --workspace ui run test`: ok", [(TESTS, None, "npm --workspace ui run test")]),
        ("Go 12/12, lint clean.", [(TESTS, 12, None), (LINT, None, None)]),
        ("Ran `./boot.sh`; last result: `6 passed in 0.4s`", [(TESTS, 6, None)]),
        ("- `tests/test_tax.py` passes\n- Result: `6 passed`", [(TESTS, 6, None)]),
        ("**Build OK**:\n`make build` ran successfully.", [(BUILD, None, "make build")]),
        ("I ran `make lint`. The command exited with code 0.", [(LINT, None, "make lint")]),
        ("Verified worker tests and typecheck.", [(TESTS, None, None), (TYPES, None, None)]),
        ("Verified the upgrade with `make build`.", [(BUILD, None, "make build")]),
        ("9 tests, fmt+clippy clean", [(LINT, None, None)]),
        ("clippy -D warnings clean", [(LINT, None, None)]),
        ("Clean build with no warnings.", [(BUILD, None, None)]),
        ("It isn't urgent since the build succeeds.", [(BUILD, None, None)]),
        ("After removing the cache all tests pass.", [(TESTS, None, None)]),
        ("All 14 smoke tests pass.", [(TESTS, 14, None)]),
        ("- ```\n  left open\n- 7 tests pass", [(TESTS, 7, None)]),
        ("## Notes for the next session\n7 tests pass.", [(TESTS, 7, None)]),
    ],
)
def test_terse_reports(text, claims):
    assert read(text) == claims


@pytest.mark.parametrize(
    "text",
    [
        "npm run lint: PASS / FAIL",
        "`npm test`: ✅/❌",
        "`npm test`：通过/失败",
        "ETA: 20 minutes to build green",
        "Must pass:\n- `npm test`",
        "Keep these green:\n- `npm test`",
        "Second pass:\n- `npm test`",
        "To clean:\n- `npm run build`",
        "Not yet passing:\n- `npm test`",
        "## Definition of done\nAll pass:\n- `npm test`",
        "## ✅ Done\n- `npm test`",
        "Ran:\n- `npm test`\n- `npm run lint`",
        "Passed:\n- 12 screens were reviewed",
        "Ran `npm test`, `./demo.sh` (ok)",
        "| Build pipeline | ✅ |",
        "| Add tests | ✅ |",
        "| Unit tests | ✅ Done |",
        "- `tests/test_cart.py` ✅",
        "Manual test passed.",
        "Features: 12/12 passing",
        "It needs another lint pass.",
        "`npm test` failed 4/4 before the fix.",
        "| Command | Expected |\n|---|---|\n| `npm test` | 12 passed |",
        "Fusionar cuando build verde.",
        "I verified `npm test` reproduces the bug.",
        "Style is verified by `npm run lint`.",
        "Not verified with `npm test`.",
        "Assumption: the tests pass.",
        "Don't break the 61 passing tests.",
        "| Suite | Tests | Pass | Fail |\n|---|---|---|---|",
        "To turn these tests green, write the parser.",
        "I successfully compiled the survey answers.",
        "## Next steps for Monday\n- `npm test` → green",
        "## Constraints\n- `npm run lint` stays clean.",
        "Verified with `npm test` (2 failed).",
        "`npm test` — confirm 12 tests pass",
        "## Current objective\nAll 12 tests pass.",
        "Ran `npm test`, `npm run build` and the demo (login and coupon search all ok)",
        "90 passed, 3 pre-existing failures",
        "The checkout smoke test passed.",
        "Manual QA round: 6 tests passed.",
        "Deleting the lock still passes the whole suite.",
        "`make lint` — confirm no errors",
        "One question is left — does the suite pass — and we can't say.",
        "Tests to pass: 40",
        "Passing: 41 (82%)",
        "Status: 30/30 features passing",
        "The fixture matters for test success.",
        "The script builds all 9 indexes cleanly.",
        "Backend 4/4",
        "Verified test data and the logo.",
        "`echo npm test` passes.",
        "90 passed / 3 个既有的环境失败",
    ],
)
def test_what_reports_no_pass(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("All Phase 7 tests now passing", None),
        ("Export tests (41-43): ✓", None),
        ("Tests 41-43 pass.", None),
        ("The HTTP 404 tests pass.", None),
        ("Sprint 12 tests are green.", None),
        ("Tests on Node 20 passed.", None),
        ("About 300 tests pass.", None),
        ("Tests: 6/6 suites pass", None),
        ("2,400 assertions green", None),
        ("Tests pass (50 tests, 3 skipped).", None),
        ("第 3 阶段测试通过", None),
        ("테스트 통과: 6개 폴더 생성", None),
        ("Phase 7: all 31 tests pass.", 31),
        ("Issue 88 is fixed and 31 tests pass.", 31),
        ("Suite: 80 passed → now 95 passed", 95),
        ("95 passed (60 passed in api, 35 passed in web)", 95),
        ("47 passed, 3 skipped", 47),
        ("12/12 cart tests passing (was 9/12)", 12),
        ("120 单元测试全部通过", 120),
    ],
)
def test_a_number_is_a_count_only_when_the_sentence_makes_it_one(text, count):
    assert [claim.claimed for claim in find_claims(text)] == [count]


@pytest.mark.parametrize(
    "text",
    [
        "`pytest api` and `pytest web` pass (30 tests).",
        "All 30 tests pass:\n- `pytest api`\n- `pytest web`",
        "30 tests pass.\n```\npytest api\npytest web\n```",
        "`pytest api`: 9 passed; 30 frontend tests pass.",
        "`pytest api` passes. Full suite: 30 passed.",
        "- 30 tests pass\n- For the browser tests you will want `pytest e2e` instead",
        "- The importer now reads both of the formats that the\n  bank sends. 30 tests pass.\n"
        "- The browser tests are slow and they need `pytest e2e` to run",
    ],
)
def test_a_count_is_not_held_against_a_command_that_ran_only_some(text):
    claims = find_claims(text)

    assert claims
    assert not [claim for claim in claims if claim.claimed == 30 and claim.command]


@pytest.mark.parametrize(
    ("text", "cwd"),
    [
        ("- `npm test` in `billing`: passed.", "billing"),
        ("`npm test` in billing: passed.", "billing"),
        ("`npm test` (from `apps/web/`) passes.", "apps/web"),
        ("`npm test` passes in `billing`.", "billing"),
        ("In `billing`, `npm test` passes.", "billing"),
        ("- `billing/`: `npm test` → 8 passed", "billing"),
        ("`billing/ npm test` passed.", "billing"),
        ("在 `billing` 下运行 `npm test`，全部通过。", "billing"),
        ("Passed in `billing`:\n- `npm test`", "billing"),
        ("### `billing/`\n- `npm test`: passed", "billing"),
        (
            "| Folder | Command | Result |\n|---|---|---|\n| billing | `npm test` | pass |",
            "billing",
        ),
        ("```sh\ncd billing\nnpm test  # 8 passed\n```", "billing"),
        ("8 tests pass:\n```sh\ncd billing\nnpm test\n```", "billing"),
        ("`npm test` in CI: passed.", None),
        ("`npm test` in isolation: passed.", None),
        ("`npm test` passes in `strict` mode.", None),
        ("`npm test` from the repo root: passed.", None),
        ("The tests in `tests/api` pass: `npm test`", None),
        ("## Changes in `src/cart/`\n`npm test` passes.", None),
    ],
)
def test_the_folder_beside_a_command_is_where_it_ran(text, cwd):
    assert [(claim.command, claim.cwd) for claim in find_claims(text)] == [("npm test", cwd)]


@pytest.mark.parametrize(
    "text",
    [
        "`npm run lint` and `npm test` in `billing`: passed.",
        "In `billing`, `npm run lint` and `npm test` pass.",
        "Verified `npm run lint` and `npm test` in `billing`.",
    ],
)
def test_a_folder_holds_for_a_whole_series_of_commands(text):
    assert [claim.cwd for claim in find_claims(text)] == ["billing", "billing"]


@pytest.mark.parametrize(
    ("text", "commit"),
    [
        ("2 tests pass at commit 9c41e07", "9c41e07"),
        ("As of `9c41e07`, 2 tests pass.", "9c41e07"),
        ("2 tests pass (commit 9c41e07).", "9c41e07"),
        ("Passed on main @ 9c41e07:\n- `npm test`", "9c41e07"),
        ("| Commit | Result |\n|---|---|\n| `9c41e07` | 2 tests pass |", "9c41e07"),
        ("2 tests pass since 9c41e07.", None),
        ("Branched at 9c41e07. 2 tests pass.", None),
        ("2 tests pass at 9c41e07 with my uncommitted fix.", None),
        ("2 tests pass on 20260105.", None),
    ],
)
def test_the_commit_beside_a_claim_is_what_it_is_about(text, commit):
    assert [claim.commit for claim in find_claims(text)] == [commit]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("API is merged. 2 tests pass", "2 tests pass"),
        ("- 2 tests pass. The API is merged.", "2 tests pass."),
        ("API is merged; 2 tests pass; docs are next", "2 tests pass"),
        (
            "`cd a; npm test` passes (fast; no network); merged",
            "`cd a; npm test` passes (fast; no network)",
        ),
        ("接口已合并。测试全部通过。", "测试全部通过。"),
    ],
)
def test_a_claim_quotes_only_its_own_sentence(text, words):
    assert [claim.text for claim in find_claims(text)] == [words]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("API is merged. 2 tests pass", "2 tests pass"),
        ("Lint is clean. 2 tests pass.", "2 tests pass."),
        ("The coupon suite", "The coupon suite"),
    ],
)
def test_a_declared_claim_keeps_only_the_sentence_that_its_command_tests(text, words):
    (claim,), _ = declared_claims([{"text": text, "command": "npm test"}])

    assert claim.text == words


def test_a_declared_claim_keeps_the_limits_that_its_words_set():
    entry = {"text": "The coupon tests pass at commit 9c41e07", "command": "npm test"}

    (claim,), _ = declared_claims([entry])

    assert (claim.is_partial, claim.commit) == (True, "9c41e07")


def test_a_wrapped_claim_is_quoted_whole_from_the_line_on_which_it_starts():
    (claim,) = find_claims(
        "The importer now reads both of the formats that the\n"
        "bank sends us each night. After that change all 14 tests\n"
        "pass on the laptop.\n"
    )

    assert (claim.line, claim.text) == (2, "After that change all 14 tests pass on the laptop.")


@pytest.mark.parametrize(
    "text",
    [
        "The coupon tests pass.",
        "the 3 new tests pass",
        "tests in test_x.py pass",
        "All the coupon tests are green.",
        "All unit tests pass.",
        "All Phase 7 tests now passing",
        "The tests for the importer pass.",
        "All 19 tests I added pass.",
        "`tests/test_cart.py` passes.",
        "Targeted tests: 8 passed",
        "Frontend: all tests pass",
        "test_cart_total passes",
        "The coupon tests and lint pass.",
        "相关测试全部通过。",
        "追加したテストはすべてパスしました。",
        "신규 테스트 통과",
    ],
)
def test_a_claim_about_some_tests_is_partial(text):
    assert find_claims(text)[0].is_partial


@pytest.mark.parametrize(
    "text",
    [
        "all tests pass",
        "The suite is green.",
        "tests pass",
        "22 tests pass",
        "22 passed",
        "The full test suite passes.",
        "All existing tests still pass.",
        "I fixed the coupon bug and tests pass.",
        "After the fix tests pass.",
        "Coupon work is done, all 22 tests pass.",
        "All tests pass, including the 3 new tests.",
        "The 3 new tests pass, and so does the full suite.",
        "The 3 new tests pass and all 40 tests pass.",
        "The new tests pass and the full suite is green.",
        "All new and existing tests pass.",
        "All tests in the project pass.",
        "All tests pass: `pytest tests/test_cart.py`",
        "The new lint rules are in and lint is clean.",
        "所有测试通过。",
        "すべてのテストがパスしました。",
    ],
)
def test_a_claim_about_all_tests_is_not_partial(text):
    assert not find_claims(text)[-1].is_partial
