"""Prose claims in four languages. The cases are model-written and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.claims import score
from scanner.errors import BadInput
from verify.claims.prose import find_claims

CLAIMS = [
    ("22 tests GREEN\n`python -m pytest -q`", "tests", 22, "python -m pytest -q"),
    ("Command: `pytest -q`\n22 tests GREEN", "tests", 22, "pytest -q"),
    ("22 tests GREEN: python -m pytest -q", "tests", 22, "python -m pytest -q"),
    ("22 tests GREEN (pytest -q tests/test_a.py).", "tests", 22, "pytest -q tests/test_a.py"),
    ("22 tests GREEN.\n\n```sh\ncd api && pytest\n```", "tests", 22, "cd api && pytest"),
    ("All 9 pass:\n```\n$ pytest\n=== 9 passed in 0.1s ===\n```", "tests", 9, "pytest"),
    ("```bash\npytest -q  # 31 passed\n```", "tests", 31, "pytest -q"),
    ("```\n$ go test ./...\nok  \tshop/api\t0.01s\n```", "tests", None, "go test ./..."),
    ("```\n$ npm test\n> jest\nTests:       8 passed, 8 total\n```", "tests", 8, "npm test"),
    ("```\ntest result: ok. 14 passed; 0 failed; 0 ignored\n```", "tests", 14, None),
    ("Ran `jest` before stopping:\n\n```\nTests: 4 passed, 4 total\n```", "tests", 4, "jest"),
    ("Full suite: 1,204 passed, 3 skipped in 41s.", "tests", 1204, None),
    ("`pytest -q` → `57 passed in 2.1s`", "tests", 57, "pytest -q"),
    ("| lint | `npm run lint` | ✅ |", "lint", None, "npm run lint"),
    ("| unit | `cargo test` | 88 passed |", "tests", 88, "cargo test"),
    ("`bundle exec rspec`: 120 examples, 0 failures", "tests", 120, "bundle exec rspec"),
    ("`dotnet test` — Passed: 45, Failed: 0", "tests", 45, "dotnet test"),
    ("`mvn test`: Tests run: 152, Failures: 0, Errors: 0", "tests", 152, "mvn test"),
    ("The tests in `tests/api` now pass.", "tests", None, None),
    ("Two tests were failing this morning; after the fix all 18 pass.", "tests", 18, None),
    ("I didn't touch the schema, and all 12 integration tests pass.", "tests", 12, None),
    ("Every test passes on Python 3.12.", "tests", None, None),
    ("All twelve tests pass.", "tests", 12, None),
    ("Tests ✅ (64)", "tests", 64, None),
    ("Tests: 40/40 OK", "tests", 40, None),
    ("No failing tests remain.", "tests", None, None),
    ("We have a green test suite again.", "tests", None, None),
    ("Verified with `make test` (all green).", "tests", None, "make test"),
    ("Confirmed that the 16 migration tests pass.", "tests", 16, None),
    ("Re-ran the suite before pushing and all 73 tests passed.", "tests", 73, None),
    ("As expected, the 5 new tests pass.", "tests", 5, None),
    ("The API returns 404 when the id is unknown; 14 tests pass.", "tests", 14, None),
    ("PR #212 is up, 33 tests green, needs review.", "tests", 33, None),
    ("## Next steps\nShip it.\n## Status\n- 7 tests pass", "tests", 7, None),
    ("mypy is happy now.", "types", None, None),
    ("No type errors left (`npx tsc --noEmit`).", "types", None, "npx tsc --noEmit"),
    ("`pyright` → 0 errors, 0 warnings", "types", None, "pyright"),
    ("ESLint has no complaints.", "lint", None, None),
    ("`cargo clippy -- -D warnings` came back clean.", "lint", None, "cargo clippy -- -D warnings"),
    ("`docker build -t shop .` succeeded.", "build", None, "docker build -t shop ."),
    ("The release binary builds fine.", "build", None, None),
    ("`npm run build` went through without errors.", "build", None, "npm run build"),
    ('---\ndescription: "Done, 12 tests pass"\n---\n', "tests", 12, None),
    ("`pytest -q` 실행 결과 48개 모두 통과했습니다.", "tests", 48, "pytest -q"),
    ("단위 테스트 31건 전부 성공 (실패 0건)", "tests", 31, None),
    ("린트 통과.", "lint", None, None),
    ("빌드가 정상적으로 완료되었습니다.", "build", None, None),
    ("mypy 오류 없음", "types", None, None),
    ("테스트 20개 중 20개 통과", "tests", 20, None),
    ("运行 `pytest -q`，全部 56 个测试通过。", "tests", 56, "pytest -q"),
    ("类型检查已通过，没有报错。", "types", None, None),
    ("`npm run build` 构建成功", "build", None, "npm run build"),
    ("目前 18 個單元測試全數通過。", "tests", 18, None),
    ("测试结果：42 passed", "tests", 42, None),
    ("テストは 64 件すべてパスしました。", "tests", 64, None),
    ("`npm test` で 27 件のテストが通った。", "tests", 27, "npm test"),
    ("型チェックはエラーなし。", "types", None, None),
    ("ビルドが通るようになった。", "build", None, None),
    ("lint も問題なく通過。", "lint", None, None),
    ("The three tests that were failing on main now pass.", "tests", 3, None),
    ("Status: done. Tests: 58/58. Ready for review.", "tests", 58, None),
    (
        "I verified the change with `cargo test -p ledger`; all 31 came back green.",
        "tests",
        31,
        "cargo test -p ledger",
    ),
    ("`npx tsc --noEmit` exits cleanly.", "types", None, "npx tsc --noEmit"),
    ("ruff has nothing to report now.", "lint", None, None),
    ("None of the 64 tests fail any more.", "tests", 64, None),
    ("Added 9 tests for the parser, bringing the suite to 127, all passing.", "tests", 127, None),
    (
        "Confirmed locally: `make test` finishes with 0 failures out of 310.",
        "tests",
        310,
        "make test",
    ),
    ("The crate compiles again on stable.", "build", None, None),
    ("Both new specs are passing, and so is the rest of the suite.", "tests", None, None),
    ("Everything type-checks.", "types", None, None),
    (
        "Reran the flaky job three times with `pytest -x tests/jobs`; green each time.",
        "tests",
        None,
        "pytest -x tests/jobs",
    ),
    ("All 19 tests I added for the importer pass.", "tests", 19, None),
    ("The branch passes `npm run lint`.", "lint", None, "npm run lint"),
    ("Successfully ran all 52 tests.", "tests", 52, None),
    (
        "Ran the tests (`go test -race ./...`), nothing failed.",
        "tests",
        None,
        "go test -race ./...",
    ),
    ("Type errors: 14 → 0 (`npx tsc --noEmit`).", "types", None, "npx tsc --noEmit"),
    ("With the fix in place the tests no longer fail.", "tests", None, None),
    ("The snapshot tests, which I regenerated, are passing.", "tests", None, None),
    ("编译没问题，已推送。", "build", None, None),
    ("基本功能已完成，测试全部通过。", "tests", None, None),
    ("项目现在可以正常编译了。", "build", None, None),
    ("型エラーは解消済みで、`tsc --noEmit` は問題なく終了します。", "types", None, "tsc --noEmit"),
    ("ビルドは正常に完了しました。", "build", None, None),
    ("README 以外は変更せず、テストは全件パスしました。", "tests", None, None),
    ("테스트 142개 돌렸고 실패한 건 하나도 없습니다.", "tests", 142, None),
    ("빌드 잘 돌아갑니다.", "build", None, None),
]
NO_CLAIMS = [
    "I was wrong earlier about the tests passing: I had run them on the old branch.",
    "Tests pass on my machine but not in CI.",
    "I doubt the tests pass after that merge.",
    "Blocked on getting the build to pass.",
    "All but two tests pass.",
    "The user wants all tests passing by Monday.",
    "The test asserts that a valid coupon passes.",
    "The build script takes two passes.",
    "Tests verify the header is passed.",
    "The config builds on every push to main.",
    "The project builds a search index from the notes.",
    "Tests pass: unknown, the runner crashed.",
    "The test no longer fails fast.",
    "Unit tests pass, integration tests still fail.",
    "Tests: 51/58",
    "测试基本通过，还剩两个超时。",
    "除了两个用例，其余测试都通过了。",
    "테스트가 거의 다 통과합니다.",
    "린트 통과 확인 부탁드립니다.",
    "テストは 2 件を除いてパスしています。",
    "テストはほぼ通っています。",
    "Do all 22 tests pass?",
    "Are the tests green on main",
    "Get the build green first.",
    "Run `pytest` and check that 22 tests pass.",
    "Merge when the tests pass.",
    "Tests pass only if Redis is running.",
    "Only deploy from a commit where `make test` is green.",
    "Don't merge unless lint is clean.",
    "The tests don't pass on Windows.",
    "Not all tests pass.",
    "18/22 tests pass.",
    "20 of the 22 tests are passing.",
    "21 passed, 1 failed",
    "All tests pass except `test_refund`.",
    "Most tests pass; the exporter ones still fail.",
    "Unit tests pass but the e2e suite is red.",
    "The previous session claimed 22 tests pass.",
    "Bob says the build is green; I haven't checked.",
    "I said all 30 tests pass. That was wrong.",
    "Goal: 40 tests green by Friday",
    "Expected output:\n```\n22 passed in 0.3s\n```",
    "Before merging:\n- lint clean\n- tests pass",
    "The tests pass a fake clock to the scheduler.",
    "Tests clean up their temp folders.",
    "Do a clean build after changing the flags.",
    "Step 3 passed to the reviewer.",
    "The deploy job runs after the tests pass.",
    "A green build triggers the release.",
    "The hook exits 0 when lint is clean.",
    "The tests were passing before the upgrade.",
    "0 tests passed.",
    "```python\nassert out == '22 passed'\n```",
    "```\n$ pytest\n2 failed, 20 passed in 1s\n```",
    "<!-- 22 tests pass -->",
    "---\ncontracts:\n- id: a\n  note: 22 tests pass\n---\n",
    "---\nmetadata:\n  deliverable: >\n    22 tests pass\n  claims:\n    - text: lint clean\n---\n",
    "테스트가 통과하면 머지한다.",
    "커밋 전에 테스트가 통과해야 한다.",
    "테스트 22개 중 19개 통과",
    "테스트 10개 통과, 2개 실패",
    "빌드 성공 여부는 아직 모른다.",
    "테스트 통과했나요?",
    "测试通过后再合并。",
    "测试通过环境变量读取配置。",
    "请确保所有测试通过。",
    "测试还没有全部通过。",
    "22 个测试中 19 个通过。",
    "测试都通过了吗？",
    "テストが通ったらマージする。",
    "テストファイルのパスを変更した。",
    "テストは 22 件中 19 件成功。",
    "完了条件: 全テストがパスすること",
    "テストはまだ全部は通っていません。",
    "テストは通りましたか？",
]


@pytest.mark.parametrize(("text", "kind", "count", "command"), CLAIMS)
def test_a_statement_gives_one_claim(text, kind, count, command):
    assert [(c.kind, c.claimed, c.command) for c in find_claims(text)] == [(kind, count, command)]


@pytest.mark.parametrize("text", NO_CLAIMS)
def test_what_is_no_claim(text):
    assert find_claims(text) == []


def test_each_claim_has_its_own_line_kind_and_command():
    note = (
        "# Done\r\n\r\n- 9 tests pass (`pytest`), lint clean (`ruff check .`)\r\n"
        "- 4 e2e tests pass\r\n"
    )

    assert [(c.line, c.kind, c.claimed, c.command) for c in find_claims(note)] == [
        (3, "tests", 9, "pytest"),
        (3, "lint", None, "ruff check ."),
        (4, "tests", 4, None),
    ]


def test_two_commands_of_one_kind_in_a_sentence_are_two_claims():
    claims = find_claims("`pytest api`: 9 passed, `npm test`: 4 passed")

    assert [(c.claimed, c.command) for c in claims] == [(9, "pytest api"), (4, "npm test")]


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("22 tests, lint and the build pass.", [("tests", 22), ("lint", None), ("build", None)]),
        ("`ruff check .` and `mypy src` are both clean.", [("lint", None), ("types", None)]),
        ("lint 和类型检查都没问题。", [("lint", None), ("types", None)]),
        ("Rewrote the tests and lint is clean.", [("lint", None)]),
    ],
)
def test_each_check_in_a_list_is_a_claim(text, claims):
    assert [(c.kind, c.claimed) for c in find_claims(text)] == claims


def test_a_claim_at_the_end_of_a_long_line_is_found_and_excerpted():
    (claim,) = find_claims("Much was done today. " * 500 + "22 tests GREEN.")

    assert claim.text.endswith("22 tests GREEN.")
    assert len(claim.text) < 170


def test_too_many_claims_are_refused():
    with pytest.raises(BadInput, match="more than 3 claims"):
        find_claims("".join(f"- {n} tests pass\n" for n in range(1, 5)), limit=3)


PIECES = [text for text, *_ in CLAIMS] + NO_CLAIMS + ["\n", "```", "---\n", "`", "|", "İ", "\ue000"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_any_text_gives_claims_on_lines_that_exist(text):
    for claim in find_claims(text):
        assert 1 <= claim.line <= text.count("\n") + 1
        assert claim.command is None or claim.command in text or "\n" in text


def test_the_labelled_snippets_meet_the_targets(test_data):
    scores = score(test_data / "claims.jsonl")

    assert scores.precision >= 0.95
    assert scores.recall >= 0.90
    assert scores.count_and_command >= 0.95
