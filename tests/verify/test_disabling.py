"""Strong means that a test notices the work, when its code is disabled and its names are kept."""

import json

import pytest

from tests.verify.conftest import needs

CART = "def total(prices):\n    return sum(prices)\n"
OLD = "import cart\ndef test_total(): assert cart.total([1, 2]) == 3\n"
SHOP = {"cart.py": CART, "test_cart.py": OLD}
TAX = "def tax(amount):\n    return amount // 5\n"
TAX_TEST = "from cart import tax\ndef test_tax(): assert tax(100) == 20\n"
SHIPPING = "def shipping(weight):\n    return 2 * weight\n"


def names(spots):
    return [spot.name for spot in spots]


def test_it_names_the_test_that_proves_and_the_function_that_none_notices(project):
    report = project.prove(SHOP, {"cart.py": CART + TAX + SHIPPING, "test_tax.py": TAX_TEST}).report

    assert (report.outcome, report.tests.proving) == ("strong", ("test_tax.py::test_tax",))
    assert [(spot.file, spot.line, spot.name) for spot in report.untested] == [
        ("cart.py", 5, "shipping")
    ]
    assert names(report.only_tests_call) == ["tax"]


@pytest.mark.parametrize(
    ("code", "test"),
    [
        ("def refund(n):\n    return -n\n", "assert callable(cart.refund)"),
        ("def refund(n):\n    return n\n", "cart.refund(1)"),
        ("X = 1\n", "assert cart.total([]) == 0"),
        (
            "def total(prices, off=0):\n    return sum(prices)\n",
            "assert cart.total([1], off=0) == 1",
        ),
    ],
)
def test_a_test_that_only_needs_a_name_proves_nothing(project, code, test):
    new = code if "total" in code else CART + code
    after = {"cart.py": new, "test_new.py": f"import cart\ndef test_new(): {test}"}

    assert project.prove(SHOP, after).report.outcome == "weak"


@pytest.mark.parametrize(
    ("old", "new", "test"),
    [
        ("RATE = 1\n", "RATE = 2\n", "cart.RATE == 2"),
        ("", "RATE = 2\n", "cart.RATE == 2"),
        ("def f(n=1): return n\n", "def f(n=2): return n\n", "cart.f() == 2"),
        ("A = {}\nA['a'] = 1\n", "A = {}\nA['a'] = 2\n", "cart.A['a'] == 2"),
        (
            "",
            "def twice(f): return lambda: 2 * f()\n@twice\ndef one(): return 1\n",
            "cart.one() == 2",
        ),
        (
            "import math\ndef _half(n): return math.floor(n / 2)\ndef f(n): return _half(n)\n",
            "def f(n): return -(-n // 2)\n",
            "(cart.f(2), cart.f(3)) == (1, 2)",
        ),
    ],
)
def test_each_sort_of_change_can_be_noticed(project, old, new, test):
    after = {"cart.py": CART + new, "test_new.py": f"import cart\ndef test_new(): assert {test}"}

    assert project.prove(SHOP | {"cart.py": CART + old}, after).report.outcome == "strong"


def test_an_old_body_finds_what_it_used_so_a_refactoring_is_weak(project):
    before = {
        "cart.py": "import math\ndef _sum(p): return math.fsum(p)\ndef total(p): return _sum(p)"
    }
    after = {"cart.py": "def _add(p): return sum(p)\ndef total(p): return _add(p)\n"}
    after["test_more.py"] = OLD

    report = project.prove(SHOP | before, after).report

    assert (report.outcome, names(report.untested)) == ("weak", ["total"])


def test_what_there_was_no_time_for_is_named(project):
    after = {"cart.py": CART + TAX + SHIPPING, "test_tax.py": TAX_TEST}

    report = project.prove(SHOP, after, spare_seconds=0).report

    assert (report.outcome, names(report.untried)) == ("strong", ["tax", "shipping"])


def test_strict_holds_what_no_test_notices(project):
    after = {"cart.py": CART + TAX + SHIPPING, "test_tax.py": TAX_TEST}

    report = project.prove(SHOP, after, strict=True).report

    assert (report.outcome, "`shipping` (cart.py:5)" in report.reason) == ("held", True)


def test_a_file_that_the_check_never_loads_is_named(project):
    after = {"cart.py": CART + TAX, "test_tax.py": TAX_TEST, "web/app.js": "const a = ((( ;"}

    report = project.prove(SHOP | {"web/app.js": "const a = 1"}, after).report

    assert (report.outcome, report.unloaded) == ("strong", ("web/app.js",))


def test_data_gets_its_old_content_back_and_the_report_says_so(project):
    before = {"bot.py": "def prompt(): return open('prompts/system.md').read()"}
    test = "import bot\ndef test_it(): assert 'French' in bot.prompt()"
    after = {"prompts/system.md": "Answer in French.", "test_bot.py": test}

    report = project.prove(SHOP | before | {"prompts/system.md": "Answer."}, after).report

    assert report.outcome == "strong"
    assert "prompts/system.md got the old content back" in report.notes[0]


def test_a_loop_that_never_ends_without_the_change_ends_the_experiment(project, monkeypatch):
    monkeypatch.setattr("verify.proof.disabling._SPARE_SECONDS", 2)
    test = "import cart\ndef test_it():\n    while not cart.ready(): pass"

    report = project.prove(
        SHOP, {"cart.py": f"{CART}def ready(): return True", "test_b.py": test}
    ).report

    assert (report.outcome, report.untested) == ("weak", ())


@pytest.mark.parametrize(("test", "noticing"), [("assert cart.total([2]) == 2", 1), ("pass", 0)])
def test_new_tests_alone_can_be_asked_whether_they_notice_any_code(project, test, noticing):
    after = {"test_new.py": f"import cart\ndef test_new(): {test}"}

    assert len(project.prove(SHOP, after, tries_new_tests=True).noticing) == noticing


NODE_CART = "const total = (prices) => prices.reduce((a, b) => a + b, 0);\n"
NODE_MORE = "function tax(n) { return n / 5 }\nclass Post { weigh(n) { return 2 * n } }\n"


@pytest.mark.parametrize(
    ("script", "head"),
    [
        pytest.param("node --test", "const {it} = require('node:test');", marks=needs("node")),
        pytest.param("eslint . && jest", "", marks=needs("jest", "eslint")),
        pytest.param("mocha *.test.js", "", marks=needs("mocha")),
    ],
)
def test_javascript_through_a_script_that_lints_first(project, script, head):
    def test(body):
        return (
            f"{head} const cart = require('./cart'); it('works', () => require('assert')({body}))"
        )

    project.link_node_tools()
    before = {"package.json": json.dumps({"scripts": {"test": script}})}
    before["eslint.config.js"] = "module.exports = [{rules: {'no-unused-vars': 2}}]"
    before |= {
        "cart.js": f"{NODE_CART}module.exports = {{total}}",
        "a.test.js": test("cart.total([1])"),
    }
    after = {"cart.js": f"{NODE_CART}{NODE_MORE}module.exports = {{total, tax, Post}}"}

    report = project.prove(before, after | {"b.test.js": test("cart.tax(5)")}, "npm test").report

    assert (report.tests.proving, names(report.untested)) == (("b.test.js::works",), ["Post.weigh"])


@needs("vitest")
def test_typescript(project):
    project.link_node_tools()
    before = {"package.json": "{}", "cart.ts": "export const total = (p: number[]) => p.length\n"}
    before["a.test.ts"] = "it('is empty', () => {})"
    cart = "export const total = (p: number[], off = 0) => p.length - off\n"
    cart += "export function f() { return 1 }"
    test = "import {total} from './cart'\nit('takes off', () => expect(total([1], 1)).toBe(0))"

    report = project.prove(
        before, {"cart.ts": cart, "b.test.ts": test}, "vitest run --globals"
    ).report

    assert (report.tests.proving, names(report.untested)) == (("b.test.ts::takes off",), ["f"])


GO_BEFORE = """
    package shop
    import "strings"
    type Cart struct{ n int }
    func (c Cart) Size() int { return c.n }
    func Label(s string) string { return strings.ToUpper(s) }
"""
GO_AFTER = """
    package shop
    import "fmt"
    type Cart struct{ items []int }
    func (c Cart) Size() int { return len(c.items) }
    func Label(s string) string { return fmt.Sprintf("<%s>", s) }
    func Weigh(n int) (int, error) { return 2 * n, fmt.Errorf("no") }
"""


@needs("go")
def test_go_still_compiles_though_imports_and_fields_have_changed(project):
    def test(name, condition):
        body = f"if {condition} {{ t.Fail() }}"
        return f'package shop\nimport "testing"\nfunc {name}(t *testing.T) {{ {body} }}'

    before = {
        "go.mod": "module shop\ngo 1.19\n",
        "a.go": GO_BEFORE,
        "a_test.go": test("TestOld", "false"),
    }
    after = {"a.go": GO_AFTER, "b_test.go": test("TestLabel", 'Label("a") != "<a>"')}

    report = project.prove(before, after, "go test ./...").report

    assert report.tests.proving == ("shop::TestLabel",)
    assert names(report.untested) == ["Cart.Size", "Weigh"]
    assert "`Cart.Size` (a.go:4) no longer compiles" in report.notes[0]


@needs("cargo")
def test_rust_with_its_tests_in_the_same_file(project):
    before = {"Cargo.toml": "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"}
    before["src/lib.rs"] = "#![deny(warnings)]\npub fn total(n: u8) -> u8 { n }\n"
    code = """
        #![deny(warnings)]
        pub fn total(n: u8) -> u8 { n + tax(n) }
        fn tax(n: u8) -> u8 { n / 5 }
        pub fn all() -> impl Iterator<Item = u8> { 0..3 }
        #[cfg(test)]
        mod tests { #[test] fn taxes() { assert_eq!(super::total(5), 6) } }
    """

    report = project.prove(before, {"src/lib.rs": code}, "cargo test").report

    assert (report.tests.proving, names(report.untested)) == (("shop::tests::taxes",), ["all"])
