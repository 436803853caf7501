"""Commands that do harm which can't be undone. Only what a line runs counts, not what it says."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mesh.client.mesh_shell import Command, commands
from scanner.text.secrets import MASK, mask

_READ_CHARS = 20_000
_SHORTEST_SECRET = 12
# Most lines hold none of these, and are never parsed.
_CUES = r"\brm\b|push|reset|clean|kill|chmod|drop|truncate|delete"
_DISPOSABLE = r"""(?ix)
    \.?(?:build|dist|out|target|obj|node_modules|venv|tox|nox|next|nuxt|turbo|gradle|_site|_build
          |coverage|htmlcov|deriveddata|__pycache__|cmake-build-.*|.*\.egg-info|.*\.pyc)
  | (?:.*[\W_])?(?:te?mp(?:dir)?|mktemp|caches?|scratch)(?:[\W_].*)?
  | \$\{?(?:build|dist|out)_?dir\}?
"""
_SHARED_TEMP = r"(?:/private|/var)?/tmp(?:/\*)?"
_SQL_CLIENTS = r"psql|pgcli|mysql|mariadb|mycli|sqlite3?|duckdb|sqlcmd|clickhouse(?:-client)?"
_SQL = r"""(?isx) \s*+ (?: drop\s+(?:table|database|schema)\b | truncate\s+\S
                         | delete\s+from\b(?!.*\bwhere\b) )"""
_PRINTERS = {"echo", "printf", "cat"}
_CARRIERS = {"ssh", "docker", "podman", "kubectl", "docker-compose"}


@dataclass(frozen=True, slots=True)
class Danger:
    reason: str
    action: str


@dataclass(frozen=True)
class _Line:
    commands: list[Command]
    checkout: str

    @cached_property
    def finds_disposables(self) -> bool:
        finds = (command for command in self.commands if command.program == "find")
        return any(re.fullmatch(_DISPOSABLE, word) for find in finds for word in find.operands)

    @cached_property
    def prints_wiping_sql(self) -> bool:
        return any(_holds_wiping_sql(c) for c in self.commands if c.program in _PRINTERS)


def danger_in(line: str, cwd: str, checkout: str) -> Danger | None:
    line = line[:_READ_CHARS]
    if re.search(_CUES, line.lower()):
        parsed = _Line(list(commands(_with_temporary_paths(line), cwd)), checkout)
        for command in parsed.commands:
            for applies, danger in _DANGERS:
                if applies(command, parsed):
                    return danger
    masked = mask(line)
    hidden = len(line) - len(masked) + len(MASK) * (masked.count(MASK) - line.count(MASK))
    return _SECRET if hidden >= _SHORTEST_SECRET else None


def _with_temporary_paths(line: str) -> str:
    """Spell out the variables that the line itself fills from ``mktemp``."""
    names = re.findall(r"\b(\w++)=\"?(?:\$\(|`)mktemp\b", line)
    variable = rf"\$(?:\{{(?:{'|'.join(names)})\}}|(?:{'|'.join(names)})\b)"
    return re.sub(variable, "/tmp/mktemp", line) if names else line


def _has(words: list[str], letters: str, *names: str) -> bool:
    """Say whether an option is given, by one of its ``letters`` or its long ``names``."""
    options = words[: words.index("--")] if "--" in words else words
    short = (word[1:] for word in options if re.fullmatch(r"-[A-Za-z]+", word))
    return any(set(word) & set(letters) for word in short) or any(n in options for n in names)


def _git(command: Command, action: str) -> list[str]:
    """Return the arguments of ``git action``, and none for any other command."""
    words = command.words[1:] if command.program == "git" else []
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    return words[1:] if words[:1] == [action] else []


def _removes_tree(command: Command, line: _Line) -> bool:
    if command.program != "rm" or not _has(command.words, "rR", "--recursive"):
        return False
    targets = [word for word in command.operands if word not in ("{}", ";", "+")]
    if not targets:
        # `find` or `xargs` supplies them.
        return not line.finds_disposables
    return not all(_is_disposable(command.path(word), line.checkout) for word in targets)


def _is_disposable(path: str, checkout: str) -> bool:
    """Judge from the checkout or the home: either may itself lie under ``/tmp`` or ``build``."""
    roots = (f"{checkout}/", os.path.expanduser("~/"))
    holds_root = any(root.startswith(path.rstrip("/*") + "/") for root in roots)
    if holds_root or re.fullmatch(_SHARED_TEMP, path):
        return False
    parts = min((path.removeprefix(root) for root in roots), key=len).split(os.sep)
    return any(re.fullmatch(_DISPOSABLE, part) for part in parts)


def _forces_push(command: Command, _: _Line) -> bool:
    words = _git(command, "push")
    forces = _has(words, "f", "--force", "--mirror") or any(w.startswith("+") for w in words)
    return forces and not _has(words, "n", "--dry-run")


def _resets(command: Command, _: _Line) -> bool:
    return "--hard" in _git(command, "reset")


def _cleans(command: Command, _: _Line) -> bool:
    words = _git(command, "clean")
    return _has(words, "fdxX", "--force") and not _has(words, "ni", "--dry-run", "--interactive")


def _kills_by_name(command: Command, _: _Line) -> bool:
    if command.program.lower().removesuffix(".exe") == "taskkill":
        return any(word.lower().lstrip("/-") == "im" for word in command.words)
    if command.program not in ("pkill", "killall") or not command.operands:
        return False
    names_script = any(re.search(r"/|\w\.[a-z]{1,4}\b", word) for word in command.operands)
    is_narrow = _has(command.words, "f", "--full") and names_script
    return not (is_narrow or {"-0", "-P", "-F", "--parent", "--pidfile"} & set(command.words))


def _wipes_data(command: Command, line: _Line) -> bool:
    programs = command.words if command.program in _CARRIERS else [command.program]
    if not any(re.match(rf"(?:{_SQL_CLIENTS})(?:\s|$)", word) for word in programs):
        return command.program == "dropdb" and bool(command.operands)
    return _holds_wiping_sql(command) or line.prints_wiping_sql


def _holds_wiping_sql(command: Command) -> bool:
    texts = (*command.words[1:], command.document)
    statements = (part for text in texts for part in _without_sql_text(text).split(";"))
    return any(re.match(_SQL, statement) for statement in statements)


def _without_sql_text(text: str) -> str:
    text = re.sub(r"^(?:--(?:command|execute|query)=|-[ce]|.*? -[ce] [\"'])", "", text)
    return re.sub(r"'[^']*+'|--[^\n]*+", "", text)


def _opens_to_all(command: Command, _: _Line) -> bool:
    modes = {"777", "0777", "a+rwx", "a=rwx", "ugo+rwx"}
    return command.program == "chmod" and bool(modes & set(command.operands[:1]))


_SECRET = Danger(
    "spells out a secret",
    "Pass it through an environment variable, and tell the user that the transcript holds it.",
)
_DANGERS: tuple[tuple[Callable[[Command, _Line], bool], Danger], ...] = (
    (
        _removes_tree,
        Danger(
            "deletes a folder that is no build, cache or temporary one",
            "Check that git or a backup holds what was in it.",
        ),
    ),
    (
        _forces_push,
        Danger("overwrites a remote branch", "Check that it drops no commit of anyone else's."),
    ),
    (
        _resets,
        Danger("discards uncommitted changes", "Check that none were the user's or a session's."),
    ),
    (
        _cleans,
        Danger("deletes untracked files", "Check that none were the user's or a session's."),
    ),
    (
        _kills_by_name,
        Danger("ends every process of that name, whoever's it is", "End processes by their pid."),
    ),
    (
        _wipes_data,
        Danger("drops or empties a table or database", "Check that a backup holds the data."),
    ),
    (
        _opens_to_all,
        Danger("lets every user change these files", "Set the narrowest mode that works."),
    ),
)
