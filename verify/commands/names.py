"""Recognise the tools that we know where prose names them, or spells out a call of one."""

import re

from scanner.proofs import Kind
from verify.commands.kinds import kinds_of, kinds_of_line
from verify.runners import RUNNERS, TOOLS
from verify.runners.tasks import Kinds

_ALSO_ORDINARY_WORDS = (
    "bandit behave black build busted cucumber karma next ninja pest prove stack standard tap tape "
    "task ty xo"
)


def _checkers() -> dict[str, Kind]:
    kinds: dict[str, set[Kind | None]] = {}
    for tool in TOOLS:
        # A tool with subcommands, such as `cargo`, may check anything.
        kind = tool.kind or next(iter(kinds_of(tool.name.split())), None)
        for name in {tool.program, *tool.aliases.split()}.difference(_ALSO_ORDINARY_WORDS.split()):
            kinds.setdefault(name, set()).add(None if tool.unwrap else kind)
    sure = {name: found.pop() for name, found in kinds.items() if len(found) == 1}
    return {name: kind for name, kind in sure.items() if kind}


CHECKERS = _checkers()
"""The programs whose name alone says what they check."""
TASK_RUNNERS = sorted(
    {tool.program for tool in TOOLS if tool.checks and not tool.name.endswith(" run")}
    - {*CHECKERS, *_ALSO_ORDINARY_WORDS.split()}
)
LAUNCHERS = {tool.name for tool in RUNNERS if tool.unwrap} - {*TASK_RUNNERS, "timeout", "python"}


def names_a_tool(text: str) -> bool:
    return not CHECKERS.keys().isdisjoint(
        re.findall(r"[a-z][a-z0-9_-]*+", text.replace("-strict", ""))
    )


def is_command(code: str) -> bool:
    """Whether a piece of code is the call of a check, rather than a name or a path."""
    path = code.replace("\\", "/")
    is_script = re.match(r"\./|\.?(?:scripts?|bin|ci)/|.*/(?:bin|Scripts)/", path)
    is_path = " " not in path and "/" in path and not is_script
    is_name = re.fullmatch(r"\w*[A-Z_]\w*|[\w-]+\.(?!test$)\w+|\S+\(\)", code)
    return not (is_path or is_name or "<" in code) and bool(kinds_of_command(code))


def kinds_of_command(command: str) -> Kinds:
    """Return what it checks, even if it is spelled for Windows or follows its folder's name."""
    if "\\" in command and "\\\n" not in command:
        command = command.replace("\\", "/")
    line = re.sub(r"^[\w./-]+/ |\.(?:cmd|exe|bat)(?= )", "", command)
    # Any short word may be a version manager, as in `fvm flutter test`.
    launched = re.match(r"(?!echo|cat|grep|git|man|which|not?|the)[a-z]{2,8} (?:exec )?(\S+)", line)
    if not kinds_of_line(line) and launched and launched[1] in TASK_RUNNERS:
        line = line[launched.start(1) :]
    return kinds_of_line(line)
