"""Sort the tests into a quick tier and a slow one, and say which start real processes.

A test that needs no folder of its own is quick. One that does is slow, unless it is listed here.
"""

from pathlib import Path

import pytest

_TESTS = Path(__file__).parent

STORIES = {
    "test_a_fix_closes_with_strong_proof_and_says_what_was_delivered",
    "test_a_note_reaches_its_receiver_once_and_nobody_else",
    "test_a_receiver_is_woken_when_ready_with_its_prerequisites_results",
    "test_a_verified_claim_goes_stale_and_then_regresses_without_being_refuted",
    "test_it_blocks_once_for_each_tree_and_needs_no_trust",
    "test_it_writes_only_to_the_copy_and_to_scratch_space",
    "test_a_branch_is_judged_against_where_it_left_main",
    "test_changes_that_pass_alone_and_fail_together",
    "test_an_agent_lands_only_where_it_is_allowed",
    "test_a_recalled_note_comes_once_until_compaction_and_only_within_scope",
    "test_mail_waits_for_a_dialog_that_joins_another_host_later",
    "test_asking_extending_and_bad_input",
    "test_init_is_cautious_with_yes_and_safe_to_run_again",
    "test_install_merges_backs_up_and_is_idempotent",
    "test_every_report_says_what_it_said_then",
}
"""One for each main job. They are quick, and start every process as a user would."""

_QUICK = (
    "scanner/",
    "recall/",
    "extensions/layers/",
    "extensions/memory/",
    "mesh/test_agents.py",
    "mesh/test_config.py",
    "mesh/test_delivery.py",
    "mesh/test_heard_claims.py",
    "mesh/test_help.py",
    "mesh/test_install.py",
    "mesh/test_names.py",
    "mesh/test_one_reading.py",
    "mesh/test_settings_files.py",
)
_ABOUT_PROCESSES = ("e2e/", "faults/", "release/")
_ABOUT_MODELS = ("mesh/test_conversion.py", "mesh/test_embedder.py")


def mark(item):
    path = item.path.relative_to(_TESTS).as_posix()
    is_story = item.originalname in STORIES
    if is_story or path.startswith(_ABOUT_PROCESSES + _ABOUT_MODELS):
        item.add_marker(pytest.mark.real_processes)
    if not is_story and _is_slow(item, path):
        item.add_marker(pytest.mark.slow)
    if path in _ABOUT_MODELS:
        # The tests of such a file share one loaded model, so they stay with one worker.
        item.add_marker(pytest.mark.xdist_group(path))


def _is_slow(item, path):
    if path.startswith(_ABOUT_PROCESSES + _ABOUT_MODELS):
        return True
    if "test_data" in item.fixturenames:
        return True
    return "tmp_path" in item.fixturenames and not path.startswith(_QUICK)
