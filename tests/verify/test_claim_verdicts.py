"""What is read beside a claim reaches its verdict."""

import pytest

from tests.stories import FAILING, PASSING, PYTEST


def verified(stage, client):
    return stage.mesh("verify", "--json", cwd=client.checkout).json["claims"]


def test_a_command_runs_in_the_folder_that_is_named_beside_it(stage, api):
    api.write("pytest.ini", "[pytest]\nnorecursedirs = billing\n")
    api.write("test_root.py", PASSING)
    api.write("billing/test_billing.py", FAILING)
    api.write("HANDOFF.md", f"- `{PYTEST}`: passed.\n- `{PYTEST}` in `billing`: passed.\n")

    assert [claim["verdict"] for claim in verified(stage, api)] == ["verified", "refuted"]


def test_a_claim_about_a_commit_that_does_not_exist_is_unverifiable(stage, api):
    api.write("test_a.py", PASSING)
    api.write("HANDOFF.md", f"1 test passes at commit 9c41e07: `{PYTEST}`\n")

    (claim,) = verified(stage, api)

    assert claim["verdict"] == "unverifiable"
    assert "9c41e07" in claim["reason"]


def test_a_number_in_a_name_refutes_nothing(stage, api):
    api.write("test_a.py", PASSING)
    api.write("HANDOFF.md", f"All Phase 7 tests now passing: `{PYTEST}`\n")

    assert [claim["verdict"] for claim in verified(stage, api)] == ["verified"]


@pytest.mark.parametrize(
    ("text", "stamped"),
    [("API is merged. 2 tests pass", "2 tests pass"), ("API is merged.", PYTEST)],
)
def test_the_check_of_a_handoff_vouches_only_for_what_it_tests(stage, api, text, stamped):
    api.write("test_a.py", PASSING)
    api.write("test_b.py", PASSING)

    api.mesh("handoff", text, "--check", PYTEST)

    (claim,) = verified(stage, api)
    assert (claim["text"], claim["verdict"]) == (stamped, "verified")
