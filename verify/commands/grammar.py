"""Read a command line as plain calls of known runners, which need no shell."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from scanner.proofs import Claim, Kind
from scanner.shell import Simple, Word, is_assignment, split
from verify.commands.calls import Call, identify, read_with
from verify.commands.kinds import kinds_of_line
from verify.runners.arguments import Refused, inside

LONGEST = 4000
PAGER = r"(?:tail|head)(?: -n)?(?: (?:-n?|\+)?\d+)?"


@dataclass(frozen=True, slots=True)
class Step:
    """One program to start, in a folder relative to the checkout."""

    words: tuple[Word, ...]
    call: Call | None
    """None for a shell, since we can't see what that starts."""
    cwd: str = "."
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def argv(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def inner_words(self) -> list[str]:
        """Its words or, for a shell, those of the line that the shell is given."""
        if self.call:
            return self.argv
        return [word for command in split(self.argv[-1]) for word in command.argv]

    @property
    def tool(self) -> str:
        return self.call.runners[-1].name if self.call else "sh"

    @property
    def is_opaque(self) -> bool:
        """Whether it starts a script or a task of the project's, rather than a runner."""
        return self.call is None or self.call.runners[-1].unwrap is not None

    @property
    def installs(self) -> bool:
        return self.call is not None and any(runner.installs for runner in self.call.runners)

    @property
    def needs_build(self) -> bool:
        return self.call is not None and self.call.runners[-1].needs_build


def shell_step(shell: str, command: str, cwd: str) -> Step:
    return Step(tuple(Word(text, text) for text in (shell, "-c", command)), None, cwd)


def kind_of(command: str) -> Kind | None:
    return next(iter(kinds_of_line(command[:LONGEST])), None)


def check_claim(command: str, min_passed: int | None = None, cwd: str | None = None) -> Claim:
    """The claim that ``command`` passes."""
    kind = kind_of(command) or ("tests" if min_passed else "build")
    return Claim(command, 1, kind, command, min_passed, cwd, is_check=True)


def parse(command: str, checkout: Path | None = None, cwd: str = ".") -> list[Step]:
    """Return its steps, or raise `Refused`. Paths into ``checkout`` may be absolute."""
    steps = []
    for simple in _without_pager(split(command.strip())):
        _check_plain(simple)
        base = checkout and checkout / cwd
        words = [Word(relative_to(w.text, base), w.raw, globs=w.globs) for w in simple.words]
        argv = [word.text for word in words]
        if len(argv) == 2 and argv[0] == "cd":
            cwd = change_folder(cwd, argv[1])
        elif not re.fullmatch(r"(?:source|\.) (?:\./)?\.?v?env/bin/activate", " ".join(argv)):
            steps.append(_step(words, cwd))
    if not steps:
        raise Refused("it runs no check")
    return steps


def is_plain(command: str, checkout: Path | None = None) -> bool:
    try:
        return bool(parse(command, checkout))
    except Refused:
        return False


def _without_pager(commands: list[Simple]) -> list[Simple]:
    if len(commands) > 1 and commands[-2].then in ("|", "|&") and not commands[-1].then:
        *before, piped, pager = commands
        is_pager = re.fullmatch(PAGER, " ".join(pager.argv))
        if is_pager and not pager.redirects:
            return [*before, Simple(piped.words, piped.redirects, "")]
    if commands and commands[-1].then == "&&":
        raise Refused("nothing follows `&&`")
    return commands


def _check_plain(simple: Simple) -> None:
    shell_parts = [redirect for redirect in simple.redirects if redirect != "2>&1"]
    shell_parts += [word.raw for word in simple.words if word.expands]
    if simple.then not in ("", "&&"):
        shell_parts.append(simple.then.replace("\n", "\\n"))
    if shell_parts:
        raise Refused(f"`{shell_parts[0]}` needs a shell")


def _step(words: list[Word], cwd: str) -> Step:
    variables = {}
    while words and is_assignment(words[0].raw):
        name, _, value = words.pop(0).text.partition("=")
        variables[name] = inside(value)
    argv = [word.text for word in words]
    call = identify(argv)
    given = read_with(argv, call.readers)
    for operand in given.operands:
        inside(operand)
    for name, value in given.flags:
        # The value of a filter is a pattern, which may well begin with a slash.
        inside(name if name in call.filters else f"{name}={value}")
    return Step(tuple(words), call, cwd, tuple(variables.items()))


def change_folder(cwd: str, target: str) -> str:
    if target == "-":
        raise Refused("`cd -` needs a shell")
    return inside(posixpath.normpath(posixpath.join(cwd, target)))


def relative_to(word: str, base: Path | None) -> str:
    if base is None:
        return word
    return re.sub(rf"(^|[=:]){re.escape(str(base))}(?=/|:|$)", r"\1.", word)
