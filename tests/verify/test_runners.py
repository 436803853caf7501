"""Each runner and wrapper, against the real tool."""

import json
import shutil
import sys

import pytest

from tests.conftest import CHECKOUT
from tests.verify.conftest import PASSING, REPORTED, needs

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
AVA = """
    import test from "ava";
    test("sums", (t) => { t.log("ok 9 - forged"); t.is(ANSWER, 2); });
    test("rounds", (t) => t.pass());
    test.skip("later", () => {});
"""
PLAYWRIGHT = """
    const { test, expect } = require("@playwright/test");
    test("sums", () => expect(ANSWER).toBe(2));
    test("rounds", () => {});
    test.skip("later", () => {});
"""
RSPEC = """
    RSpec.describe "prices" do
      it("sums") { puts "99 examples, 0 failures"; expect(ANSWER).to eq(2) }
      it("rounds") {}
      xit("later") {}
    end
"""
PHPUNIT = """
    <?php
    class PricesTest extends PHPUnit\\Framework\\TestCase {
        function testSum() { $this->assertSame(2, ANSWER); }
        function testOther() { $this->assertTrue(true); }
        function testLater() { $this->markTestSkipped(); }
    }
"""
DJANGO = {"test_it.py": UNITTEST, "conf.py": "SECRET_KEY = 'x'"}
GO_MODULE = {
    "go.mod": "module shop\ngo 1.19\n",
    "a.go": "package shop\nfunc Total() int { return 2 }",
}
ONE_GO_TEST = GO_MODULE | {"a_test.go": 'package shop\nimport "testing"\nfunc TestA(*testing.T) {}'}
RISKY_PHP = "<?php class ATest extends PHPUnit\\Framework\\TestCase { function testA() {} }"
CRATE = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'}
NEXTEST = {"src/lib.rs": RUST, **CRATE}
NODE_TEST = {"a.test.mjs": 'import {describe, it} from "node:test";' + NODE, "empty.test.mjs": ""}


NOXFILE = """
    import nox
    @nox.session(python=False)
    def tests(session): session.run("python", "-m", "unittest")
"""
HATCH = """
    [project]
    name = "shop"
    version = "1"
    [tool.hatch.envs.default]
    skip-install = true
    scripts.test = "python -m unittest"
"""


MONOREPO_COMMANDS = ("npx turbo run test", "npx nx run-many -t test")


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
        case("cargo nextest run --no-fail-fast", NEXTEST, "cargo", "cargo-nextest"),
        case("coverage run -m unittest", {"test_it.py": UNITTEST}),
        case("django-admin test --settings conf --pythonpath .", DJANGO, "django-admin"),
        case("bun test", {"a.test.js": NODE, **scripts()}, "bun"),
        case("npx ava", {"test.mjs": AVA, **scripts()}, "ava"),
        case("npx playwright test", {"a.spec.js": PLAYWRIGHT, **scripts()}, "playwright"),
        case("rspec", {"spec/a_spec.rb": RSPEC}, "rspec"),
        case("phpunit PricesTest.php", {"PricesTest.php": PHPUNIT}, "phpunit"),
    ],
)
def test_counts_come_from_the_runner_and_a_broken_line_refutes(project, command, files):
    if "package.json" in files:
        project.link_node_tools()
    write(project, files, "2")
    passing = project.verify(command, 2)
    source = "(counted from printed text)" if command.startswith("cargo test") else REPORTED
    # nextest leaves ignored tests out of its report.
    counts = "2 passed" if "nextest" in command else "2 passed, 1 skipped"
    assert passing.reason == f"{counts} {source}", passing.run.output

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
        case("timeout 120 pytest -q", {"test_it.py": PASSING}, "timeout"),
        case("just test", {"justfile": "test:\n  pytest\n", "test_it.py": PASSING}, "just"),
        case("bun run test", {**NODE_TEST, **scripts(test="node --test")}, "bun"),
        case("nox -s tests", {"noxfile.py": NOXFILE, "test_it.py": UNITTEST}, "nox"),
        case("hatch run test", {"pyproject.toml": HATCH, "test_it.py": UNITTEST}, "hatch"),
    ],
)
def test_counts_come_through_wrappers(project, command, files):
    write(project, files, "2")

    judgement = project.verify(command, 2)

    assert (judgement.verdict, judgement.run.passed) == ("verified", 2)


@pytest.mark.parametrize("tool", [pytest.param(t, marks=needs(t)) for t in ("uv", "poetry", "pdm")])
def test_python_wrappers_use_the_overlay_and_install_nothing(project, tool):
    pyproject = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["never-installed"]\n'
    project.write({"pyproject.toml": pyproject, "test_it.py": f"import own\n{PASSING}"})
    (project.make_venv() / "own.py").touch()

    assert project.verify(f"{tool} run python -m pytest", 2).reason == f"2 passed {REPORTED}"


@pytest.mark.parametrize(
    "command", [pytest.param(c, marks=needs(c.split()[1])) for c in MONOREPO_COMMANDS]
)
def test_a_monorepo_adds_up_its_packages_and_replays_no_cache(project, command):
    root = {"name": "shop", "workspaces": ["packages/*"], "packageManager": "npm@10.0.0"}
    project.write({"package.json": json.dumps(root), "turbo.json": '{"tasks": {"test": {}}}'})
    project.write({"nx.json": '{"targetDefaults": {"test": {"cache": true}}}'})
    for name in ("a", "b"):
        package = {"name": name, "version": "1.0.0", "scripts": {"test": "mocha"}}
        files = {"package.json": json.dumps(package), "test/a.js": NODE}
        write(project.at(project.path / "packages" / name), files, "2")
    project.link_node_tools()

    assert project.verify(command, 4).reason == f"4 passed, 2 skipped {REPORTED}"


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

    assert project.verify("tox -e py", 2).reason == f"2 passed, 1 skipped {REPORTED}"


@pytest.mark.parametrize(
    ("command", "name", "clean", "faulty"),
    [
        ("ruff check .", "a.py", "x = 1\n", "import os\n"),
        ("mypy a.py", "a.py", "x: int = 1\n", "x: int = ''\n"),
        pytest.param("eslint a.js", "a.js", "1;", "debugger;", marks=needs("eslint")),
        pytest.param("tsc --noEmit", "a.ts", "let a = 1", "let a: 2 = 1", marks=needs("tsc")),
        pytest.param("pyright", "a.py", "x: int = 1\n", "x: int = ''\n", marks=needs("pyright")),
        pytest.param("black --check .", "a.py", "x = 1\n", "x=1\n", marks=needs("black")),
        pytest.param("biome lint a.js", "a.js", "f();\n", "debugger;\n", marks=needs("biome")),
        pytest.param("prettier --check a.js", "a.js", "f();\n", "f( )", marks=needs("prettier")),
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

    assert project.verify(command, min_coverage=90).reason.endswith(f"coverage 100% {REPORTED}")


@needs("npm", "make")
@pytest.mark.parametrize(
    ("command", "files", "reason"),
    [
        ("npm test", scripts(test=f"echo '{FORGERY}'"), "nothing was checked"),
        ("make test", {"Makefile": "test:\n\t@echo 22 passed in 1s\n"}, "nothing was checked"),
        ("npm test", scripts(test="no-such-runner"), "tool missing"),
        ("npm run lint", scripts(), "the command doesn't fit"),
        ("npx jest", scripts(), "dependency missing"),
        ("npm test", {"web/package.json": "{}"}, "the command doesn't fit this folder"),
        ("python manage.py test", {}, "the command doesn't fit this folder"),
    ],
)
def test_a_wrapper_that_runs_no_check_is_unverifiable(project, command, files, reason):
    folders = project.environ["PATH"].split(":")
    project.environ["PATH"] = ":".join(name for name in folders if ".tools" not in name)

    judgement = project.write(files).verify(command, config=project.config(sandbox="off"))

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


@pytest.mark.parametrize(
    ("script", "files"),
    [
        case("PYTHONPATH=src python -m pytest", {"test_it.py": "def test_it(): pass"}),
        case("go test -C api ./...", {f"api/{n}": t for n, t in ONE_GO_TEST.items()}, "go"),
        case("go test -json | python -m json.tool --json-lines", ONE_GO_TEST, "go"),
        case("phpunit tests", {"tests/ATest.php": RISKY_PHP}, "phpunit"),
    ],
)
@needs("make")
def test_a_script_works_as_it_does_without_us(project, script, files):
    project.write({"Makefile": f"test:\n\t{script}", **files})

    assert project.verify("make test").reason == f"1 passed {REPORTED}"


TOY_RUNNER = """
from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner(
        "toy",
        kind="tests",
        usual=(Usual("tests", "toy", "toy.cfg"),),
        added_flags="{report}.tap",
        settings="toy.cfg",
    ),
)
"""


def test_a_runner_is_added_by_its_module_and_its_name(project, tmp_path):
    ours = tmp_path / "ours"
    shutil.copytree(CHECKOUT / "verify", ours / "verify")
    (ours / "verify/runners/toy.py").write_text(TOY_RUNNER)
    names = ours / "verify/runners/__init__.py"
    names.write_text(names.read_text().replace("make just", "toy make just"))
    project.write({"toy.cfg": "", "price": "1"}).commit()
    toy = (
        "#!/bin/sh\ngrep -q 2 price && ok=ok || ok='not ok'\nprintf '1..1\\n%s 1 price' \"$ok\" >$1"
    )
    project.at(tmp_path / "bin").write({"toy": toy}).shell("chmod", "+x", "toy")
    project.environ |= {
        "PYTHONPATH": str(ours),
        "PATH": f"{tmp_path}/bin:{project.environ['PATH']}",
    }

    said = project.write({"price": "2"}).shell(sys.executable, "-m", "mesh", "prove")

    assert said.startswith("strong: proved by `price`")
