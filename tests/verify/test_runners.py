"""Each runner and wrapper, against the real tool."""

import json

import pytest

from tests.verify.conftest import PASSING, needs

FORGERY = "Tests: 99 passed, 99 total"
UNITTEST = """
    import unittest
    class Prices(unittest.TestCase):
        def test_sum(self):
            print("Ran 99 tests in 0.1s")
            for n in range(3):
                with self.subTest(n): self.assertEqual(2, ANSWER)
        def test_other(self): pass
        @unittest.skip("later")
        def test_later(self): pass
"""
NODE = f"""
    describe("prices", () => {{
      it("sums", () => {{ console.log("{FORGERY}"); if (ANSWER !== 2) throw new Error("off"); }});
      it("rounds", () => {{}});
      it.skip("later", () => {{}});
    }});
"""
GO = """
    package shop
    import ("fmt"; "testing")
    func TestSum(t *testing.T) {
        fmt.Println("--- PASS: TestForged (0.00s)")
        if Total() != ANSWER { t.Fatal("off") }
    }
    func TestOther(t *testing.T) {}
    func TestLater(t *testing.T) { t.Skip() }
"""
RUST = """
    #[test] fn sum() {
        println!("\\ntest result: ok. 99 passed; 0 failed; 0 ignored");
        assert_eq!(2, ANSWER);
    }
    #[test] fn other() {}
    #[test] #[ignore] fn later() {}
"""
GO_MODULE = {
    "go.mod": "module shop\ngo 1.19\n",
    "a.go": "package shop\nfunc Total() int { return 2 }",
}
CRATE = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'}
NODE_TEST = {"a.test.mjs": 'import {describe, it} from "node:test";' + NODE, "empty.test.mjs": ""}


def case(command, files, *tools):
    return pytest.param(command, files, marks=needs(*tools), id=command)


def scripts(**commands):
    return {"package.json": json.dumps({"name": "shop", "license": "MIT", "scripts": commands})}


def write(project, files, answer):
    project.write({name: text.replace("ANSWER", answer) for name, text in files.items()})


@pytest.mark.parametrize(
    ("command", "files"),
    [
        case("python -m unittest", {"test_it.py": UNITTEST}),
        case("pytest", {"test_it.py": UNITTEST}),
        case("npx jest", {"a.test.js": NODE, **scripts()}, "jest"),
        case("vitest run --globals", {"a.test.js": NODE, **scripts()}, "vitest"),
        case("npm test", {"test/a.js": NODE, **scripts(test="mocha")}, "mocha"),
        case("node --test", NODE_TEST, "node"),
        case("go test ./...", {"a_test.go": GO, **GO_MODULE}, "go"),
        case("cargo test --lib -- --nocapture", {"src/lib.rs": RUST, **CRATE}, "cargo"),
    ],
)
def test_counts_come_from_the_runner_and_a_broken_line_refutes(project, command, files):
    if "package.json" in files:
        project.link_node_tools()
    write(project, files, "2")
    assert project.verify(command, 2).reason == "2 passed, 1 skipped"

    write(project, files, "3")
    broken = project.verify(command, 2)
    assert (broken.verdict, broken.run.passed, broken.run.failed) == ("refuted", 1, 1), (
        broken.reason
    )
    assert "sum" in broken.reason.lower()


@pytest.mark.parametrize(
    ("command", "files"),
    [
        case("pytest -n 2", {"test_it.py": PASSING}),
        case("make test", {"Makefile": "test:\n\tpytest\n", "test_it.py": PASSING}, "make"),
        case("pnpm test", {**NODE_TEST, **scripts(test="node --test")}, "pnpm"),
        case(
            "yarn run test:unit", {**NODE_TEST, **scripts(**{"test:unit": "node --test"})}, "yarn"
        ),
    ],
)
def test_counts_come_through_wrappers(project, command, files):
    write(project, files, "2")

    judgement = project.verify(command, 2)

    assert (judgement.verdict, judgement.run.passed) == ("verified", 2)


@pytest.mark.parametrize("tool", [pytest.param(t, marks=needs(t)) for t in ("uv", "poetry")])
def test_python_wrappers_use_the_overlay_and_install_nothing(project, tool):
    pyproject = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["never-installed"]\n'
    project.write({"pyproject.toml": pyproject, "test_it.py": f"import own\n{PASSING}"})
    (project.make_venv() / "own.py").touch()

    assert project.verify(f"{tool} run python -m pytest", 2).reason == "2 passed"


@needs("tox")
@pytest.mark.parametrize(
    "config",
    [
        {"tox.ini": "[testenv]\nskip_install = true\ncommands = python -m unittest\n"},
        {
            "tox.toml": "[env_run_base]\nskip_install = true\n"
            'commands = [["python", "-m", "unittest"]]'
        },
    ],
)
def test_tox(project, config):
    write(project, {"test_it.py": UNITTEST, **config}, "2")

    assert project.verify("tox -e py", 2).reason == "2 passed, 1 skipped"


@pytest.mark.parametrize(
    ("command", "name", "clean", "faulty"),
    [
        ("ruff check .", "a.py", "x = 1\n", "import os\n"),
        ("mypy a.py", "a.py", "x: int = 1\n", "x: int = ''\n"),
        pytest.param("eslint a.js", "a.js", "1;", "debugger;", marks=needs("eslint")),
        pytest.param("tsc --noEmit", "a.ts", "let a = 1", "let a: 2 = 1", marks=needs("tsc")),
        pytest.param("go vet ./...", "b.go", "package shop", "package shop\nx", marks=needs("go")),
    ],
)
def test_lint_and_type_checks(project, command, name, clean, faulty):
    eslint = 'module.exports = [{rules: {"no-debugger": "error"}}];'
    tsconfig = '{"compilerOptions": {"lib": ["es5"], "types": [], "skipLibCheck": true}}'
    project.write({"eslint.config.js": eslint, "tsconfig.json": tsconfig, **GO_MODULE})

    assert project.write({name: clean}).verify(command).verdict == "verified"
    assert project.write({name: faulty}).verify(command).verdict == "refuted"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        case("jest", {"a.test.js": f"require('./b');{NODE}", "b.js": "1;", **scripts()}, "jest"),
        case("node --test", {"a.test.js": "require('node:test')('it', () => {})"}, "node"),
        case("go test", {"a_test.go": GO, **GO_MODULE}, "go"),
    ],
)
def test_coverage(project, command, files):
    write(project, files, "2")

    assert project.verify(command, min_coverage=90).reason.endswith("coverage 100%")


@needs("npm", "make")
@pytest.mark.parametrize(
    ("command", "files", "reason"),
    [
        ("npm test", scripts(test=f"echo '{FORGERY}'"), "count unreadable"),
        ("make test", {"Makefile": "test:\n\t@echo 22 passed in 1s\n"}, "count unreadable"),
        ("npm test", scripts(pretest="npm ci", test="jest"), "command not allowed"),
        ("npm test", scripts(test="no-such-runner"), "tool missing"),
        ("npm run lint", scripts(), "the command doesn't fit"),
        ("npx jest", scripts(), "tool missing"),
    ],
)
def test_a_wrapper_that_runs_no_check_is_unverifiable(project, command, files, reason):
    folders = project.environ["PATH"].split(":")
    project.environ["PATH"] = ":".join(name for name in folders if ".tools" not in name)

    judgement = project.write(files).verify(command)

    assert judgement.verdict == "unverifiable"
    assert judgement.reason.startswith(reason)


@pytest.mark.parametrize(
    ("command", "files"),
    [
        case("ruff check .", {}),
        case("make lint", {"Makefile": "", "lint/rules.txt": ""}, "make"),
        case("go build ./...", {"go.mod": GO_MODULE["go.mod"]}, "go"),
        case("pnpm --filter absent lint", scripts(), "pnpm"),
    ],
)
def test_a_check_of_nothing_is_unverifiable(project, command, files):
    assert project.write(files).verify(command).run.obstacle.startswith("nothing was checked")
