"""A test proves or refutes a change only if the change is what makes it pass or fail."""

import pytest

from tests.verify.conftest import needs

CART = """
class Cart:
    def total(self, prices):
        return self.{0}(prices)

    def {0}(self, prices):
        return sum(prices)
"""
OLD_TEST = "def test_old(): pass\n"
TOTAL_TEST = "from cart import Cart\ndef test_total(): assert Cart().total([1, 2]) == 3\n"
OVERRIDE = "class Cart(list):\n    def total(self, prices):\n        return sum(prices)\n"
OVERRIDE_TEST = "from cart import Cart\ndef test_len(): assert len(Cart([1])) == 1\n"


@pytest.mark.parametrize(
    ("old", "new", "test"),
    [
        (CART.format("_add"), CART.format("_sum"), TOTAL_TEST),
        (OVERRIDE, OVERRIDE + "    def __len__(self): return super().__len__()\n", OVERRIDE_TEST),
    ],
    ids=["a renamed method", "an override that changes nothing"],
)
def test_a_test_that_passes_on_the_old_code_proves_nothing(project, old, new, test):
    before = {"cart.py": old, "test_old.py": OLD_TEST}

    report = project.prove(before, {"cart.py": new, "test_cart.py": test}).report

    assert (report.outcome, report.tests.proving) == ("weak", ())
    assert "Passing on the old code too" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("body", "expected", "outcome"), [("pass", None, "weak"), ("return 4", 4, "strong")]
)
def test_a_package_keeps_the_names_that_it_exports(project, body, expected, outcome):
    before = {"shop/__init__.py": "__all__ = []\n", "test_old.py": OLD_TEST}
    after = {
        "shop/__init__.py": "from shop.fees import fee\n__all__ = ['fee']\n",
        "shop/fees.py": f"def fee():\n    {body}\n",
        "test_fee.py": f"import shop\ndef test_fee(): assert shop.fee() == {expected}\n",
    }

    assert project.prove(before, after).report.outcome == outcome


def test_a_new_class_keeps_its_name(project):
    before = {"shop.py": "RATE = 1\n", "test_old.py": OLD_TEST}
    after = {
        "shop.py": "RATE = 1\nclass Coupons:\n    pass\n",
        "test_coupons.py": "import shop\ndef test_coupons(): assert shop.Coupons()\n",
    }

    assert project.prove(before, after).report.outcome == "weak"


@needs("node")
@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (
            "cjs",
            "module.exports = {}",
            "const { fee } = require('./fee.cjs')\nmodule.exports = { fee }",
        ),
        ("cjs", "exports.a = 1", "exports.a = 1\nexports.fee = require('./fee.cjs').fee"),
        ("mjs", "export const a = 1", "export const a = 1\nexport { fee } from './fee.cjs'"),
        ("mjs", "export const a = 1", "export const a = 1\nexport * from './fee.cjs'"),
    ],
)
def test_a_module_keeps_the_names_that_it_exports(project, suffix, old, new):
    before = {f"index.{suffix}": old, "old.test.js": "require('node:test')('old', () => {})"}
    test = f"""
        require('node:test')('fee', async () => {{
            const shop = await import('./index.{suffix}')
            ;(shop.default ?? shop).fee()
        }})
    """
    after = {f"index.{suffix}": new, "fee.cjs": "exports.fee = () => {}", "fee.test.js": test}

    assert project.prove(before, after, "node --test").report.outcome == "weak"


@needs("node")
def test_exported_data_is_no_mere_name(project):
    before = {"rates.js": "module.exports = { tax: 19 }"}
    before["old.test.js"] = "require('node:test')('old', () => {})"
    test = "require('node:test')('fee', () => require('assert').equal(require('./rates').fee, 4))"
    after = {"rates.js": "module.exports = { tax: 19, fee: 4 }", "fee.test.js": test}

    assert project.prove(before, after, "node --test").report.outcome == "strong"


def test_a_test_that_has_since_come_to_fail_in_the_base_refutes_nothing(project, tmp_path):
    service = tmp_path / "service"
    service.touch()
    test = f"import os\ndef test_service(): assert os.path.exists({str(service)!r})\n"
    before = {"shop.py": "RATE = 1\n", "test_old.py": OLD_TEST + test}
    config = project.config(sandbox="off")
    assert project.prove(before, {"shop.py": "RATE = 2\n"}, config=config).report.outcome == "weak"
    project.shell("git", "checkout", "shop.py")
    project.write({"README.md": "Shop"}).commit()
    (project.path / "README.md").unlink()
    service.unlink()

    report = project.prove({}, {"shop.py": "RATE = 3\n"}, config=config).report

    assert report.outcome == "weak"
    assert report.tests.failing_before == ("test_old.py::test_service",)


def test_code_in_a_package_called_docs_is_source(project):
    before = {"shop/docs/views.py": "def title(): return ''\n", "test_old.py": OLD_TEST}
    after = {
        "shop/docs/views.py": "def title(): return 'Shop'.upper()\n",
        "test_docs.py": "from shop.docs.views import title\ndef test_title(): assert title()\n",
    }

    assert project.prove(before, after).report.outcome == "strong"


def test_the_fix_of_an_endless_loop_is_listed_as_not_tried(project):
    loop = "def halve(n):\n    while n {} 0:\n        n -= 2\n    return n\n"
    before = {"shop.py": loop.format("!="), "test_old.py": OLD_TEST}
    test = "import shop\ndef test_odd(): assert shop.halve(3) == -1\n"

    report = project.prove(before, {"shop.py": loop.format(">"), "test_odd.py": test}).report

    assert [spot.name for spot in report.untried] == ["halve"]


GO_TEST = 'package {}\nimport "testing"\nfunc {}(t *testing.T) {{ {} }}\n'


@needs("go")
def test_an_old_failure_does_not_hide_a_new_package_that_fails_to_compile(project):
    before = {
        "go.mod": "module shop\ngo 1.20\n",
        "a/a_test.go": GO_TEST.format("a", "TestRed", "t.Fail()"),
        "a/b_test.go": GO_TEST.format("a", "TestGreen", ""),
    }
    after = {"b/b.go": "package b\nfunc Fee() int { return missing }\n"}

    assert project.prove(before, after, "go test ./...").report.outcome == "refuted"
