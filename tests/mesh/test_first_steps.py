"""A newcomer's first commands, and the tutorial."""

import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import typer

from mesh.cli.commands import summary_of, targets
from mesh.cli.main import build
from mesh.demo.stage import Stage, write
from mesh.runtime import processes
from tests.mesh.test_help import every_command
from tests.stories import FAILING, PASSING, ask, configure

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"
CLAIMS = TUTORIAL.parent / "reference/claims.md"


@pytest.fixture
def newcomer(tmp_path):
    """Has Claude Code and Codex, and nothing of ours."""
    stage = Stage(tmp_path)
    configure(stage)
    stage.claude.mkdir()
    Path(stage.environ["CODEX_HOME"]).mkdir()
    yield stage
    stage.close()


def test_bare_mesh_says_how_to_begin_and_later_shows_the_status(newcomer):
    project = newcomer.project("shop", {"test_it.py": PASSING})
    assert "mesh init" in newcomer.mesh().stdout

    result = newcomer.mesh("init", "--yes", cwd=project)

    assert (result.exit_code, "1 passed" in result.stdout) == (0, True)
    assert newcomer.mesh().stdout == newcomer.mesh("status").stdout


def test_init_is_cautious_with_yes_and_safe_to_run_again(newcomer):
    project = newcomer.project("shop", {"test_it.py": PASSING})
    first = newcomer.mesh("init", "--yes", "--json", cwd=project).json
    settings = (newcomer.claude / "settings.json").read_text()
    write(project / ".mesh.toml", '[verify]\nallow = ["./deploy"]\n')

    again = newcomer.mesh("init", "--yes", cwd=project)

    assert first["agents"][:2] == ["claude", "codex"]
    assert [claim["verdict"] for claim in first["claims"]] == ["verified"]
    assert list(json.loads(settings)) == ["hooks"]
    assert (newcomer.claude / "settings.json").read_text() == settings
    assert "`mesh trust` applies it" in again.stderr
    assert newcomer.git(project, "status", "--porcelain") == "?? .mesh.toml\n"


def test_init_offers_the_extras_at_a_terminal(newcomer):
    project = newcomer.project("shop", {"test_it.py": PASSING})
    write(newcomer.claude / "settings.json", '{"sandbox": {"enabled": true}}')
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n" * 10)

    streams = {"stdin": terminal, "stdout": terminal}
    command = processes.command("mesh", "init")
    subprocess.run(command, cwd=project, env=newcomer.environ, check=True, **streams)

    os.close(keyboard), os.close(terminal)
    settings = json.loads((newcomer.claude / "settings.json").read_text())
    assert "Bash(mesh contract done *)" in settings["permissions"]["allow"]
    assert "mesh contract *" in settings["sandbox"]["excludedCommands"]
    web, shop = newcomer.start(newcomer.project("web")), newcomer.start(project)
    assert "your user wants" in shop.hear(ask(web, "shop"))


def test_init_is_for_the_person_in_a_project(stage, api):
    assert api.mesh("init", "--yes").exit_code == 2
    assert stage.mesh("init", cwd=api.checkout).exit_code == 2
    assert stage.mesh("init", "--yes", cwd=Path(stage.environ["HOME"])).exit_code == 2
    assert not stage.mesh("status", "--json").json["dialogs"][0]["trusted"]


def test_init_takes_old_failures_as_information(newcomer):
    project = newcomer.project("shop", {"test_it.py": FAILING})

    result = newcomer.mesh("init", "--yes", cwd=project)

    assert (result.exit_code, "fails already" in result.stdout) == (0, True)
    assert "refuted" not in result.stdout.partition("Trial run")[2]


def test_init_fails_where_git_refuses_the_checkout(newcomer):
    project = newcomer.project("shop", {"test_it.py": PASSING})
    write(project / ".git/config", "[core]\nrepositoryformatversion = 99\n")

    result = newcomer.mesh("init", "--yes", cwd=project)

    assert (result.exit_code, "Git refuses" in result.stderr) == (2, True)
    assert not (newcomer.claude / "settings.json").exists()


def test_the_help_gives_every_command_one_whole_line(stage):
    shown = stage.mesh("--help").stdout
    lines = {" ".join(line.split()) for line in shown.splitlines()}

    commands = dict(every_command(typer.main.get_command(build())))

    assert {f"{name} {summary_of(commands[name,])}" for name in targets()} <= lines
    assert shown.index("  contract") < shown.index("  recall") < shown.index("  install")
    assert shown.index("  prove") < shown.index("  init") < shown.index("Extensions:\n  ")
    assert "  memory " in shown.partition("Extensions:")[2]
    assert "...\n" not in shown.partition("\n")[2] + stage.mesh("memory", "--help").stdout[50:]


def test_the_tutorial_prints_what_it_shows(newcomer):
    assert play(newcomer, TUTORIAL) > 5
    assert "100 - percent" in (newcomer.root / "shop/prices.py").read_text()


@pytest.mark.parametrize("name", ["audit", "drift", "gate", "layers", "memory", "tiers"])
def test_an_extensions_example_prints_what_it_shows(newcomer, name):
    newcomer.mesh("join", cwd=newcomer.project("shop"))

    assert play(newcomer, TUTORIAL.with_name(f"{name}.md")) == 1


def play(newcomer, page):
    """Run its blocks, and count them. Each says who types it, and `…` stands for any text."""
    sessions, values = {}, {}
    blocks = re.findall(r"```console (\S+) (\S+)\n(.*?)```", page.read_text(), re.S)
    identity = {name: value for name, value in os.environ.items() if name.startswith("GIT_")}
    for who, folder, block in blocks:
        cwd = newcomer.root / folder
        if who == "agent" and folder not in sessions:
            sessions[folder] = newcomer.start(cwd)
        environ = identity | (sessions[folder].environ if who == "agent" else {})
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.partition("\n")
            command = command.replace("cnt_0a1b2c3d", values.get("contract", ""))
            printed = newcomer.run(["bash", "-c", f"exec 2>&1; {command}"], cwd, environ).stdout
            if found := re.search(r"cnt_\w+", printed):
                values["contract"] = found[0]
            parts = re.split(r"…|cnt_0a1b2c3d", " ".join(shown.split()))
            pattern = ".*".join(re.escape(part.strip()) for part in parts)
            assert re.search(pattern, " ".join(printed.split())), (command, printed)
    return len(blocks)


def test_the_manuals_pre_push_hook_stops_a_false_claim(newcomer):
    manual = CLAIMS.read_text()
    project = newcomer.project("shop", {"test_it.py": PASSING})
    write(project / ".git/hooks/pre-push", re.search(r"(?s)#!/bin/sh.*?(?=```)", manual)[0]).chmod(
        0o755
    )
    newcomer.git(newcomer.root, "init", "-q", "--bare", "remote.git")

    def push(count):
        write(project / "HANDOFF.md", f"{count} pass: `python -m pytest -q`\n")
        return newcomer.run(["git", "push", "../remote.git", "main"], project)

    refused = push("5 tests")
    assert (refused.exit_code, "refuted" in refused.stdout) == (1, True)
    assert push("All tests").exit_code == 0


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS isn't installed")
def test_the_manuals_pre_push_hook_lets_git_lfs_upload(newcomer):
    hook = re.search(r"(?s)#!/bin/sh.*?(?=```)", CLAIMS.read_text())[0]
    newcomer.git(newcomer.root, "lfs", "install", "--skip-repo")
    files = {".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large"}
    project, remote = newcomer.project("shop", files), newcomer.root / "remote.git"
    write(project / ".git/hooks/pre-push", hook).chmod(0o755)
    newcomer.git(newcomer.root, "init", "-q", "--bare", str(remote))

    newcomer.git(project, "push", remote.as_uri(), "main")

    assert [file.read_text() for file in remote.glob("lfs/objects/*/*/*")] == ["large"]


def test_every_link_in_the_manual_leads_somewhere():
    root = TUTORIAL.parents[1]
    for page in (*root.glob("*.md"), *root.glob("docs/**/*.md")):
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text())
            slugs = {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}
            assert not anchor or anchor in slugs, (page.name, name, anchor)


def test_the_core_guide_stays_short():
    names = (
        "install tutorial proof sandbox unverifiable ci verification contracts board away landing"
    )
    pages = [TUTORIAL.with_name(f"{name}.md") for name in names.split()]
    pages.append(TUTORIAL.parents[1] / "README.md")

    assert sum(len(page.read_text().split()) for page in pages) <= 8000
