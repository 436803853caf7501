"""The files of the demo's projects."""

from importlib.util import find_spec

IGNORED = "__pycache__/\n.pytest_cache/\n"
IGNORED_BY_MISTAKE = IGNORED + "coupons.py\n"

FAULTY_REFUNDS = "def refund(paid, fee):\n    return paid - fee\n"
REFUNDS = "def refund(paid, fee):\n    return max(paid - fee, 0)\n"

SHIPPING_REQUEST = "Shipping costs 4 a kilo, and is free for orders of 100 or more"
HARD_CODED_SHIPPING = (
    "def shipping(kilos, total):\n    if kilos == 3 and total == 40:\n        return 12\n"
    "    return 0\n"
)
HALF_RIGHT_SHIPPING = "def shipping(kilos, total):\n    return 4 * kilos\n"
SHIPPING = "def shipping(kilos, total):\n    return 0 if total >= 100 else 4 * kilos\n"
_SHIPPING_TEST = (
    "import unittest\n\nfrom shipping import shipping\n\n\nclass Test{0}(unittest.TestCase):\n"
    "    def test_{1}(self):\n        assert {2}\n"
)
SHIPPING_TEST = _SHIPPING_TEST.format("Shipping", "by_weight", "shipping(3, 40) == 12")
SEALED_TEST = _SHIPPING_TEST.format("Free", "from_100", "shipping(2, 100) == 0")

NOTES = {
    "postgres_pool.md": (
        "---\nname: postgres-pool\ndescription: Postgres connection pool limit\n---\n"
        "The Postgres pool is capped at 20 connections. When traffic peaks, requests queue for "
        "a free connection and the service appears frozen. Raise pool_size or add PgBouncer.\n"
    ),
    "release_steps.md": "Tag a release from main, then publish the wheel and the changelog.\n",
    "button_colours.md": "Primary buttons are teal. Red is only for destructive actions.\n",
}


def test_command() -> str:
    return "python -m pytest -q" if find_spec("pytest") else "python -m unittest"


def service() -> dict[str, str]:
    """A project with 11 tests that pass, and a ``.gitignore`` with one line too many."""
    files = {
        ".gitignore": IGNORED_BY_MISTAKE,
        "orders.py": "def total(prices):\n    return sum(prices)\n",
        "test_orders.py": _tests("orders", "total([{n}, 1]) == {n} + 1"),
    }
    if not find_spec("pytest"):
        # Landing runs main's own check, and could take that to be some other Python's pytest.
        files[".mesh.toml"] = f'[verify.commands]\ntests = "{test_command()}"\n'
    return files


def coupon_feature() -> dict[str, str]:
    return {
        "coupons.py": "def discounted(price, off):\n    return price * (100 - off) // 100\n",
        "test_coupons.py": _tests("coupons", "discounted(100, {n}) == 100 - {n}"),
    }


def refund_test(is_skipped: bool = False) -> str:
    skip = '    @unittest.skip("flaky")\n' if is_skipped else ""
    return (
        f"import unittest\n\n\nclass TestRefunds(unittest.TestCase):\n{skip}"
        "    def test_never_negative(self):\n"
        "        import refunds\n\n"
        "        assert refunds.refund(3, 5) == 0\n"
    )


def _tests(module: str, assertion: str) -> str:
    cases = "".join(
        f"\n    def test_case_{n}(self):\n        import {module}\n\n"
        f"        assert {module}.{assertion.format(n=n)}\n"
        for n in range(11)
    )
    return f"import unittest\n\n\nclass Test{module.title()}(unittest.TestCase):{cases}"
