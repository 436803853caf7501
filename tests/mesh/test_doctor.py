"""`mesh doctor` names each fault, and the fix that it gives works."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from tests.environments import LIBRARIES, empty_environment
from tests.stories import configure, trust
from tests.verify.conftest import PATH, has_sandbox


@pytest.fixture(autouse=True)
def programs(stage):
    """The whole PATH, so that no client of the machine's own is ever run."""
    folder = stage.root / "programs"
    write(folder / "claude", "#!/bin/sh\necho '2.1.358 (Claude Code)'\n").chmod(0o755)
    for name in ("git", "sh", "rm"):
        (folder / name).symlink_to(shutil.which(name))
    if not has_sandbox():
        pytest.skip("a healthy machine has a working bubblewrap")
    for name in ("bwrap", "true"):
        (folder / name).symlink_to(shutil.which(name, path=PATH))
    stage.environ["PATH"] = str(folder)
    return folder


def faults(stage, cwd=None):
    result = stage.mesh("doctor", "--json", cwd=cwd)
    found = [finding for finding in result.json["findings"] if finding["status"] != "ok"]
    assert all(finding["fix"] for finding in found)
    assert result.exit_code == int(any(finding["status"] == "problem" for finding in found))
    return {f["check"]: f"{f['status']}: {f['message']}. {f['fix']}" for f in found}


def test_a_healthy_machine_passes_every_check(stage, api):
    trust(api)

    result = stage.mesh("doctor")

    assert result.exit_code == 0
    checks = "package hooks client hooks settings model inotify sockets sandbox trust journal cache"
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [
        ["ok", check] for check in checks.split()
    ]


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        (lambda text: "{}", "problem: .* has none of ours"),
        (lambda text: text.replace(sys.executable, "/old/python"), "/old/python, which is gone"),
        (lambda text: text.replace('"Stop": [', '"Notification": ['), "there is none for Stop"),
        (lambda text: text.replace('"timeout": 10', '"timeout": 9'), "warning: .* an upgrade"),
    ],
    ids=["missing", "moved", "incomplete", "outdated"],
)
def test_broken_hooks_are_named_and_installing_mends_them(stage, damage, finding):
    path = stage.claude / "settings.json"
    write(path, damage(path.read_text(encoding="utf-8")))

    assert re.search(f"{finding}.*`mesh install`", faults(stage)["hooks"])
    stage.mesh("install")
    assert faults(stage) == {}


def test_broken_settings_files_hide_no_other_check(stage):
    write(stage.claude / "settings.json", "{,")
    configure(stage, "recall.notez = 1")

    found = faults(stage)

    assert "settings.json:1" in found["hooks"]
    assert "config.toml:2" in found["settings"]


def test_a_project_that_turns_hooks_off_is_named(stage):
    api = stage.project("api", {".claude/settings.local.json": '{"disableAllHooks": true}'})

    assert "settings.local.json turns off all hooks" in faults(stage, api)["hooks"]


def test_the_plugin_counts_as_hooks_only_with_mesh_on_the_path(stage, programs):
    enabled = {"enabledPlugins": {"mesh@dialog-mesh": True}}
    write(stage.claude / "settings.json", json.dumps(enabled))
    assert "can't find `mesh`" in faults(stage)["hooks"]

    write(programs / "mesh", "").chmod(0o755)
    assert faults(stage) == {}


def test_an_old_or_missing_client_is_a_warning(stage, programs):
    write(programs / "claude", "#!/bin/sh\necho '2.1.99 (Claude Code)'\n")
    assert "warning: Claude Code 2.1.99 is older" in faults(stage)["client"]

    (programs / "claude").unlink()
    assert "warning: there is no `claude`" in faults(stage)["client"]


def test_a_model_that_is_absent_or_will_not_load(stage):
    write(stage.home.config, "")
    stage.environ["HF_HOME"] = str(stage.root / "empty")
    assert "hasn't been fetched. Run `mesh index`" in faults(stage)["model"]

    broken = write(stage.root / "model" / "config.json", "{").parent
    write(stage.home.config, f'recall.model = "{broken}"')
    stage.mesh("index")
    assert faults(stage)["model"].startswith("problem: recall matches words only")
    log = stage.home.logs / "model.log"
    assert str(broken) in log.read_text(encoding="utf-8")
    log.unlink()


@pytest.mark.parametrize("name", ["~/model", "./model", "/nowhere/model"])
def test_a_models_folder_that_is_not_there_is_named(stage, name):
    write(stage.home.config, f'recall.model = "{name}"')

    assert re.match("problem: there is no folder /.*/model. Correct", faults(stage)["model"])


def test_missing_git_is_a_problem(stage, programs):
    (programs / "git").unlink()

    assert faults(stage) == {"package": "problem: there is no `git` on the PATH. Install Git."}


@pytest.fixture
def uninstall(stage, monkeypatch):
    """Run commands in an environment of links to our libraries, from which one can be taken."""
    python, packages = empty_environment(stage)
    for library in LIBRARIES.iterdir():
        (packages / library.name).symlink_to(library)
    monkeypatch.setattr(sys, "executable", python)
    write(stage.home.config, "")
    stage.mesh("install")
    return lambda pattern: [link.unlink() for link in packages.glob(pattern)]


@pytest.mark.parametrize(
    ("library", "check"),
    [("watchdog", "package"), ("huggingface_hub", "model")],
)
def test_a_missing_library_is_named_and_hides_no_other_check(stage, uninstall, library, check):
    uninstall(f"{library}*")

    assert re.search(f"problem: .*{library}.*Install dialog-mesh again", faults(stage)[check])


def test_a_missing_library_of_the_recall_extra_is_only_a_warning(stage, uninstall):
    uninstall("faiss*")

    found = faults(stage)

    assert "package" not in found
    assert re.search(r"warning: .*`recall` extra isn't installed.*\[recall]", found["model"])
    assert "Recall" not in stage.mesh("status").stdout


def test_an_embedder_that_cannot_start_is_named(stage, uninstall):
    uninstall("faiss")
    write(next(stage.root.rglob("site-packages")) / "faiss.py", "raise ImportError('faiss')")
    stage.run(processes.command("mesh.embedder"), stage.root)

    assert re.search("problem: .*embedder failed.*faiss", faults(stage)["model"])
    assert "faiss" in stage.mesh("status", "--json").json["recall"]["reason"]
    (stage.home.logs / "embedder.log").unlink()


def test_another_name_for_the_same_python_is_no_fault(stage, monkeypatch):
    for python in Path(sys.executable).parent.glob("python3*[0-9]"):
        monkeypatch.setattr(sys, "executable", str(python))
        assert faults(stage) == {}


def test_a_state_folder_that_cannot_be_made_is_not_blamed_on_inotify(stage):
    stage.environ["MESH_HOME"] = str(write(stage.root / "file", ""))

    assert "can't be checked" in faults(stage)["inotify"]


def test_a_watcher_that_has_to_poll_is_a_warning(stage, api):
    api.prompt()
    write(stage.home.run / "polling", "inotify failed: watch limit reached")
    assert re.search("watch limit reached.*sysctl", faults(stage)["inotify"])

    stage.mesh("stop")
    assert "inotify" not in faults(stage)


def test_a_frozen_sidecar_is_named_and_stopping_clears_it(stage, api):
    [sidecar] = processes.running(stage.home, "sidecar")
    os.kill(sidecar.pid, signal.SIGSTOP)

    assert re.search(f"pid {sidecar.pid} .*`mesh stop`", faults(stage)["sockets"])
    stage.mesh("stop")
    assert wait_for(lambda: "sockets" not in faults(stage), "the sidecar to be gone")


def test_untrusted_and_changed_projects_are_named(stage, api):
    assert f"aren't re-run in {api.checkout}" in faults(stage)["trust"]

    trust(api)
    write(api.checkout / ".mesh.toml", 'verify.allow = ["./deploy"]')
    assert "has changed since it was trusted" in faults(stage)["trust"]


def test_a_torn_journal_and_a_corrupt_cache(stage):
    stage.mesh("status")
    write(stage.home.journal / "host.jsonl", '{"kind": "dia\n')
    stage.home.catalog.write_bytes(b"garbage" * 1000)

    found = faults(stage)

    assert "host.jsonl:1" in found["journal"]
    stage.run(["sh", "-c", re.search("`(.*)`", found["cache"])[1]], stage.root)
    assert "cache" not in faults(stage)


def test_the_self_test_names_the_step_at_which_the_story_stops(stage, programs):
    (programs / "git").unlink()
    write(programs / "git", "#!/bin/sh\necho 'git is broken' >&2; exit 1\n").chmod(0o755)

    result = stage.mesh("doctor", "--self-test", "--json")

    assert result.exit_code == 1
    assert re.search(
        "Step 1. Prove a branch.*git is broken", result.json["findings"][-1]["message"]
    )
