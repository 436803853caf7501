"""The manners of the command line: examples, completion and plain output."""

import os
import pty
import shlex
import subprocess
import sys
import sysconfig

import pytest
import typer

from mesh.cli.main import build
from mesh.runtime import processes
from tests.stories import ask


def every_command(command, words=()):
    yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from every_command(child, (*words, name))


def at_a_terminal(stage, *arguments, **environ):
    screen, terminal = pty.openpty()
    command = processes.command("mesh", *arguments)
    subprocess.run(command, stdout=terminal, env=stage.environ | environ, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(terminal), os.close(screen)
    return shown


def test_every_help_has_an_example_that_uses_only_real_options(capsys):
    root = typer.main.get_command(build())
    commands = dict(every_command(root))

    for words, command in commands.items():
        root.main([*words, "--help"], "mesh", standalone_mode=False)
        assert "Example:" in capsys.readouterr().out, words
        example = shlex.split(command.help.partition("Example:")[2].strip().splitlines()[0])
        used = example[example.index("mesh") + 1 :] if example[0] != "claude" else example[-1:]
        assert tuple(used[: len(words)]) == words
        shown = commands.get(tuple(used[:2])) or commands[tuple(used[:1])]
        own = used[: used.index("--")] if "--" in used else used
        known = {name for option in shown.params for name in option.opts}
        assert {word for word in own if word.startswith("--")} <= known, words


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("mesh doc", "doctor"), ("mesh contract acc", "accept"), ("mesh doctor --se", "--self-test")],
)
def test_bash_completes_commands_and_options(stage, typed, offered):
    script = f"""
        eval "$(mesh --show-completion; :)"
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}
        _mesh_completion mesh; echo "${{COMPREPLY[@]}}"
    """
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.defpath))

    assert stage.run(["bash", "-c", script], stage.root, {"PATH": path}).stdout == f"{offered}\n"


def test_colour_is_for_terminals_and_no_color_turns_it_off(stage, web):
    ask(web, "web", due="2020-01-01")

    assert "\x1b[31moverdue" in at_a_terminal(stage, "status", NO_COLOR="")
    for plain in (at_a_terminal(stage, "status", NO_COLOR="1"), stage.mesh("status").stdout):
        assert "overdue" in plain
        assert "\x1b" not in plain
    assert stage.mesh("--help").stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("arguments", [("status", "--json"), ("send", "api", "hello"), ("claims",)])
def test_everyday_commands_load_no_heavy_library(stage, web, arguments):
    profiled = [sys.executable, "-I", "-X", "importtime", "-m", "mesh", *arguments]
    imported = set(stage.run(profiled, web.checkout).stderr.split())

    assert "typer" in imported
    assert not imported & {"numpy", "torch", "rich", "textual"}


def test_options_that_are_not_text_are_still_checked(stage):
    result = stage.mesh("verify", "--sample", "none")

    assert result.exit_code == 2
    assert "--sample" in result.stderr


def test_the_board_sends_a_pipe_to_status(stage):
    result = stage.mesh("board")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "mesh status" in result.stderr
