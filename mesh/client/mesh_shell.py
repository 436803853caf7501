"""Read a shell command well enough to tell what it runs and which files it writes.

Standard library only: the hook client uses this when no sidecar answers.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*+)|(?P<redirect>\d?>>?[|&]?|&>>?)|(?P<input><+-?)"""
    r"""|(?P<end>[;&|()`\n]|\$\()"""
    r"""|(?P<word>(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\\.|\$(?!\()|[^\s"'\\;&|()<>`$])++)""",
    re.S,
)
_HEREDOC = re.compile(r"""(?<!<)<<-? ?["'\\]?([A-Za-z_]\w*+)["']?""")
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
            *sources, target = operands
            is_folder = os.path.isdir(self.path(target))
            found += [f"{target}/{os.path.basename(s)}" for s in sources] if is_folder else [target]
        elif program in _WRITERS:
            found += operands
        elif program in ("sed", "perl") and in_place:
            found += operands[1:]
        elif program == "git" and operands[:1] in (["checkout"], ["restore"]):
            found += [word for word in operands[1:] if word != "HEAD"]
        elif program == "dd":
            found += [word[3:] for word in operands if word.startswith("of=")]
        elif _INTERPRETER.fullmatch(program):
            found += _written_by("\n".join([*operands, self.document]))
        return found

    def path(self, word: str) -> str:
        word = re.sub(r"^\$\{?PWD\b\}?", ".", re.sub(r"^\$\{?HOME\b\}?", "~", word))
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(word)))


def commands(text: str, cwd: str, depth: int = 0) -> Iterator[Command]:
    """Yield each simple command, also those in ``sh -c``, in ``$(...)`` and behind ``sudo``."""
    for command in _simple(text.replace("\\\n", " "), cwd, depth):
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
    text, documents = _without_documents(text)
    command, previous = Command(cwd), ""
    for token in _TOKEN.finditer(text + "\n"):
        if token.lastgroup == "end":
            if command.words or command.outputs:
                yield command
            moves = command.program == "cd" and command.operands and len(command.cwd) < _PATH_MAX
            command = Command(command.path(command.operands[0]) if moves else command.cwd)
        elif token.lastgroup == "word":
            _add(command, _unquoted(token[0]), previous, documents)
            if '"' in token[0] and token[0][0] != "'" and depth < _DEEPEST:
                for inner in re.findall(r"(?<!\\)(?:\$\(|`)([^()`]*+)", token[0]):
                    yield from commands(inner, command.cwd, depth + 1)
        previous = token[0] if token.lastgroup in ("redirect", "input") else ""
    if command.words:
        yield command


def _add(command: Command, word: str, previous: str, documents: dict[str, str]) -> None:
    if previous.startswith("<<"):
        command.document = documents.get(word, word)
    elif previous.startswith("<"):
        command.inputs.append(word)
    elif previous:
        is_stream = word == "/dev/null" or (previous.endswith("&") and word.isdecimal())
        command.outputs += [] if is_stream else [word]
    elif command.words or not (word in _KEYWORDS or re.match(r"\w+=", word)):
        command.words.append(word)


def _without_documents(text: str) -> tuple[str, dict[str, str]]:
    """The lines of a here-document are data, not commands."""
    kept: list[str] = []
    bodies: dict[str, list[str]] = {}
    closer, lines = None, text.split("\n")
    closers = {line.strip() for line in lines}
    for line in lines:
        if closer is None:
            kept.append(line)
            opener = _HEREDOC.search(line)
            closer = opener[1] if opener and opener[1] in closers else None
        elif line.strip() == closer:
            closer = None
        else:
            bodies.setdefault(closer, []).append(line)
    return "\n".join(kept), {name: "\n".join(body) for name, body in bodies.items()}


def _unquoted(word: str) -> str:
    quoting = r""""((?:[^"\\]|\\.)*+)"?|'([^']*+)'?|\\(.)"""
    return re.sub(quoting, lambda m: (m[1] or "").replace('\\"', '"') or m[2] or m[3] or "", word)


def _written_by(code: str) -> list[str]:
    """Guess: a script that writes at all may write any path that it spells out."""
    writes = re.search(r"""write|unlink|remove|rename|, ?["'][wa]b?["']""", code)
    return re.findall(r"""["']([^\s"'*?\[]{1,300}+)["']""", code) if writes else []
