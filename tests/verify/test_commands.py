"""The grammar, declared claims, and what a session's own commands show."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.claims.declared import declared_claims
from verify.commands.grammar import kind_of
from verify.observed import observe
from verify.run import admission
from verify.run.request import Consent, Request
from verify.settings import VerifySettings

ACCEPTED = {
    "CI=1 .venv/bin/python -m pytest -xvv -k 'a or b' tests/ 2>&1 | tail -n 5": "tests",
    "source .venv/bin/activate && ruff check . && uv run pytest": "tests",
    "cd web && npm run test:unit -- --run": "tests",
    "pnpm --filter api lint": "lint",
    "npx tsc --noEmit": "types",
    "go build ./...": "build",
    "go build -o /dev/null .": "build",
    "npm test -- --watchAll=false": "tests",
    "make -j4 check-unit": "tests",
    "python manage.py test shop --parallel": "tests",
    "coverage run -m pytest && coverage report": "tests",
    "uv run --directory api --group dev pytest": "tests",
    "uv run --with pytest-cov pytest": "tests",
    "uv run pyright": "types",
    "pdm run pytest": "tests",
    "hatch test": "tests",
    "hatch run types:check": "types",
    "nox -s lint": "lint",
    "black --check .": "lint",
    "just test": "tests",
    "bun test": "tests",
    "bun run test": "tests",
    "npx ava": "tests",
    "pnpm exec biome lint": "lint",
    "pnpm prettier --check .": "lint",
    "npx playwright test": "tests",
    "npx turbo run test": "tests",
    "npx nx run-many -t test": "tests",
    "npx next build": "build",
    "timeout 120 pytest -q": "tests",
    "./mvnw -q clean test -Dtest=PriceTest": "tests",
    "./gradlew :api:test": "tests",
    "dotnet test -c Release": "tests",
    "bundle exec rspec spec/models": "tests",
    "./vendor/bin/phpunit": "tests",
    "ctest --test-dir build": "tests",
    "cargo nextest run": "tests",
}
REFUSED = [
    *("make deploy", "make test-deploy", "make test SHELL=x", "npm ci", "npm run lint:fix"),
    *("pytest; ls", "pytest || true", "pytest > out", "pytest &", "pytest $(ls)", "pytest 'open"),
    *("pytest ../other", "pytest --junitxml=/tmp/x", "cd .. && pytest"),
    *("python -c 1", "python x.py -m pytest", "npx left-pad", "uv run --script x"),
    *(
        "python manage.py flush",
        "python ../manage.py test",
        "mvn deploy",
        "just release",
        "black .",
    ),
    *("timeout 5 rm -r x", "prettier --write .", "pnpm install", "hatch run deploy", "nx serve a"),
]


def refusal(command, settings):
    request = Request(Path("/shop"), command, consent=Consent.TO_CLAIMS)
    return admission.refusal(request, replace(settings, sandbox="off"), {})


@pytest.mark.parametrize(("command", "kind"), ACCEPTED.items())
def test_accepted(command, kind):
    assert (refusal(command, VerifySettings()), kind_of(command)) == (None, kind)


@pytest.mark.parametrize("command", REFUSED)
def test_refused_with_the_next_step(command):
    assert "verify.allow" in refusal(command, VerifySettings())


UNUSUAL = [
    *("pytest --basetemp=x", "PATH=. pytest", "npx -y jest", "ruff check --fix", "make test"),
    *("go test -exec x", "jest --watchAll", "npm test -- --watch=true", "pytest -p evil"),
    *("npm run lint -- --fix", "pytest && cargo test", "uv run --with evil pytest"),
]
USUAL = [
    *("python -m pytest -q", "pytest tests/a.py::test_b -k 'a or b'", "npm test -- -t coupons"),
    *("go test ./cart -run TestTax", "ruff check .", "npm run lint", "cd web && npm test"),
    "mypy --strict src/cart.py",
]


@pytest.mark.parametrize("command", [*USUAL, *UNUSUAL])
def test_with_the_sandbox_off_only_usual_or_allowed_commands_run_unasked(folder, command):
    scripts = '{"scripts": {"test": "jest", "lint": "eslint"}}'
    folder.write({"pytest.ini": "", "go.mod": "", "ruff.toml": ""})
    folder.write({"package.json": scripts, "web/package.json": scripts})
    settings = VerifySettings(sandbox="off", allow=("mypy --strict src",))
    request = Request(folder.path, command)

    assert (admission.refusal(request, settings, {}) is None) == (command in USUAL)
    sandboxed = replace(request, for_sandboxed_agent=True)
    assert "sandboxed agent" in admission.refusal(sandboxed, settings, {})
    assert admission.refusal(replace(request, consent=Consent.TO_COMMAND), settings, {}) is None


@pytest.mark.parametrize("command", ["", "pytest -k [masked]", "pytest " + "x" * 4000, "pytest \0"])
def test_some_commands_run_not_even_when_allowed(command):
    assert refusal(command, VerifySettings(allow=(command,))).startswith("command not allowed")


@given(st.lists(st.sampled_from([*ACCEPTED, *REFUSED, *" \n\\'\"|&<("]) | st.text(max_size=4)))
def test_no_text_crashes_a_parser_or_smuggles_in_a_second_command(pieces):
    command = "".join(pieces)
    refusal(command, VerifySettings())
    seen = observe(command, command, True)

    assert seen is None or seen.kinds
    assert refusal(f"rm x && {command}", VerifySettings())


def test_declared_claims_and_their_problems():
    good = {"command": "pytest", "min_passed": "6", "min_coverage": "80%"}
    bad = [{"text": "green"}, {"command": "pytest", "min_passed": "many"}, "pytest"]

    (claim,), problems = declared_claims([good, *bad])

    assert (claim.text, claim.claimed, claim.min_coverage) == ("pytest", 6, 80)
    assert len(problems) == 3


@pytest.mark.parametrize(
    ("command", "output", "succeeded", "passed", "count"),
    [
        ("cd api && timeout 60 pytest -q", "22 passed in 0.1s", True, True, 22),
        ("pytest 2>&1 | tail -3", "=== 22 passed in 0.1s ===", True, True, 22),
        ("pytest | tail -3", "1 failed, 21 passed in 0.1s", True, False, 21),
        ("pytest | head -1", "collecting", True, False, None),
        ("pytest >/dev/null; echo '22 passed'", "22 passed", True, False, None),
        ("pytest && git commit -m x", "3 passed in 1s\nnothing to commit", False, True, 3),
        ("python -m unittest", "Ran 0 tests in 0.0s\n\nOK", True, False, 0),
        ("pytest >/dev/null; echo exit=$?", "exit=0", True, True, None),
        ("pytest >/dev/null; ruff check -q; echo $?", "0", True, False, None),
        ("./scripts/test", "", True, True, None),
        ("./gradlew test || true", "BUILD SUCCESSFUL in 2s", True, True, None),
        ("bundle exec rspec | tail", "9 examples, 0 failures", True, True, 9),
        ("docker compose exec web pytest", "", False, False, None),
        ("npx tsc --noEmit 2>&1 | head", "", True, True, None),
        ("./scripts/test", "=== 1 failed, 2 passed in 0.1s ===", True, False, 2),
        ("make test", "Ran 1 test in 0.0s\n\nFAILED (failures=1)", True, False, 1),
        ("npm test", "Tests:       1 failed, 7 passed, 8 total", True, False, 7),
        ("pytest -s", "error: no such user\n3 failed logins\n2 passed in 0.1s", True, True, 2),
        ("eslint . && git diff --stat", "3 problems (0 errors, 3 warnings)", False, False, None),
        ("pytest && git diff --exit-code", "3 passed in 1s", False, True, 3),
    ],
)
def test_observed(command, output, succeeded, passed, count):
    seen = observe(command, output, succeeded)

    assert (seen.passed, seen.count) == (passed, count)


@pytest.mark.parametrize(
    ("command", "output", "kinds"),
    [
        ("eslint . && pytest", "1 failed, 2 passed in 0.1s", ("lint",)),
        ("eslint .; pytest", "1 failed, 2 passed in 0.1s", ()),
        ("ruff check; mypy .", "All checks passed!\nFound 1 error in 1 file", ("lint",)),
        ("pytest && mypy .", "3 passed in 0.1s\nFound 1 error in 1 file", ("tests",)),
        ("pytest && mypy .", "3 passed, 1 error in 0.1s", ()),
    ],
)
def test_one_check_of_a_line_can_pass_while_another_fails(command, output, kinds):
    assert observe(command, output, False).passed_anyway == kinds


@pytest.mark.parametrize(
    "command",
    [
        'echo "22 passed"',
        "pytest --version",
        "pytest &",
        "pip install pytest",
        "cat <<E\npytest\nE",
    ],
)
def test_no_check_is_no_observation(command):
    assert observe(command, "22 passed", True) is None
