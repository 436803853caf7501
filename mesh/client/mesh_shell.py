"""Tell what a shell command runs and which files it writes.

Standard library only: the hook client uses this when no sidecar answers.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

from scanner.shell import Simple, is_assignment, split

_SUBSTITUTION = r"(?<!\\)(?:\$\(|`)([^()`]*+)"
_WRAPPERS = {
    *("sudo", "doas", "env", "command", "exec", "nohup", "nice", "time", "timeout", "xargs"),
    *("watch", "stdbuf", "setsid", "npx", "uv", "uvx", "poetry", "pipenv", "bundle"),
}
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "{", "}", "done", "fi"}
_SHELLS = {"sh", "bash", "zsh", "dash", "eval"}
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby")
_REMOVERS = {"rm", "mv", "rmdir", "unlink", "shred"}
_WRITERS = {"tee", "touch", "truncate", "chmod", "mkdir", "patch", *_REMOVERS}
_COPIERS = {"cp", "mv", "install", "ln", "rsync"}
_DEEPEST = 4
_PATH_MAX = 4096


@dataclass
class Command:
    cwd: str
    words: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    document: str = ""
    """Its here-document."""

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def is_interpreter(self) -> bool:
        return _INTERPRETER.fullmatch(self.program) is not None

    @property
    def removes(self) -> list[str]:
        """The paths that go, with all that is in them."""
        operands = self.operands
        program = operands.pop(0) if self.program == "git" and operands else self.program
        return (operands[:-1] if program == "mv" else operands) if program in _REMOVERS else []

    @property
    def writes(self) -> list[str]:
        program, operands = self.program, self.operands
        found = [*self.outputs, *self.removes]
        in_place = any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in self.words[1:])
        if program in _COPIERS and operands:
            found += self._copies()
        elif program in _WRITERS:
            found += operands
        elif program in ("sed", "perl") and in_place:
            found += operands[1:]
        elif program == "git" and operands[:1] in (["checkout"], ["restore"]):
            found += [word for word in operands[1:] if word != "HEAD"]
        elif program == "dd":
            found += [word[3:] for word in operands if word.startswith("of=")]
        elif self.is_interpreter:
            found += _written_by("\n".join([*operands, self.document]))
        return found

    def _copies(self) -> list[str]:
        *sources, target = self.operands
        if not os.path.isdir(self.path(target)):
            return [target]
        return [f"{target}/{os.path.basename(source)}" for source in sources]

    def path(self, word: str) -> str:
        word = re.sub(r"^\$\{?PWD\b\}?", ".", re.sub(r"^\$\{?HOME\b\}?", "~", word))
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(word)))


def commands(text: str, cwd: str, depth: int = 0) -> Iterator[Command]:
    """Yield each simple command, also those in ``sh -c``, in ``$(...)`` and behind ``sudo``."""
    for command in _simple(text, cwd, depth):
        inner = (Command(command.cwd, command.words[start:]) for start in _wrapped(command))
        for found in (command, *inner):
            yield found
            if found.program in _SHELLS and depth < _DEEPEST:
                script = "\n".join([" ".join(found.operands), command.document])
                yield from commands(script, command.cwd, depth + 1)


def _wrapped(command: Command) -> list[int]:
    """Return where another command may begin among its words."""
    if command.program == "find":
        return [n for n, word in enumerate(command.words, 1) if word in ("-exec", "-execdir")][:12]
    return list(range(1, min(len(command.words), 12))) if command.program in _WRAPPERS else []


def _simple(text: str, cwd: str, depth: int) -> Iterator[Command]:
    for simple in split(text):
        for word in (*simple.words, *simple.outputs):
            if word.expands and depth < _DEEPEST:
                for inner in re.findall(_SUBSTITUTION, word.raw):
                    yield from commands(inner, cwd, depth + 1)
        command = _command(simple, cwd)
        if command.words or command.outputs:
            yield command
        if command.program == "cd" and command.operands and len(cwd) < _PATH_MAX:
            cwd = command.path(command.operands[0])


def _command(simple: Simple, cwd: str) -> Command:
    words = dropwhile(lambda word: word in _KEYWORDS or is_assignment(word), simple.argv)
    inputs = [word.text for word in simple.inputs]
    outputs = [word.text for word in simple.outputs if word.text != os.devnull]
    return Command(cwd, list(words), inputs, outputs, simple.document)


def _written_by(code: str) -> list[str]:
    """Guess which paths a script writes: if it writes at all, any that it spells out."""
    writes = re.search(r"""write|unlink|remove|rename|, ?["'][wa]b?["']""", code)
    return re.findall(r"""["']([^\s"'*?\[]{1,300}+)["']""", code) if writes else []
