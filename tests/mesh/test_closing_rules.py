"""What a contract's past, and its check's old failures, do to the decision on a delivery."""

from mesh.demo.stage import write
from tests.mesh.test_fitted_work import HALF, WHOLE, ask_sealed, deliver, shop, worker  # noqa: F401
from tests.stories import PYTEST, ask


def test_the_hold_after_three_sealed_failures_lasts_until_the_giver_decides(shop, worker):
    asked = ask_sealed(shop)
    for attempt in range(3):
        deliver(worker, asked, HALF + "#" * attempt)

    fourth = deliver(worker, asked, WHOLE)

    assert fourth.exit_code == 3
    assert "three deliveries have failed the sealed tests" in fourth.stdout
    assert shop.mesh("contract", "approve", asked).exit_code == 0


def test_an_old_failure_does_not_hide_why_a_delivery_is_unverifiable(shop, worker):
    write(worker.checkout / "test_red.py", "def test_red(): assert 0\n")
    write(shop.checkout / "test_empty.py", "import fee\n")
    terms = ("--check", PYTEST, "--known-failures", "--sealed", "test_empty.py")
    asked = ask(shop, "shop@fee", *terms)

    assert "no sealed test ran" in deliver(worker, asked, WHOLE).stdout


def test_a_feature_that_only_adds_tests_is_told_which_kind_would_close(shop, worker):
    asked = ask(shop, "shop@fee", "--check", PYTEST)
    write(worker.checkout / "test_new.py", "def test_new(): pass\n")

    assert "--kind tests: `test_new.py::test_new`" in worker.mesh("contract", "done", asked).stdout
