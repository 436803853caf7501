"""Decide whether a tool call breaks a rule, from the rules as ``run/deny.json`` holds them.

The sidecar decides with this module, and so does the hook client when no sidecar answers.
It therefore needs only the standard library, and works in a package or on its own.
"""

import contextlib
import glob
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or __package__:
    from mesh.client import mesh_shell
else:
    # The client runs with no site-packages, so the shell reader is found from here.
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__)))))
    import mesh_shell

Json = dict[str, Any]

_READERS = (
    *("cat", "ls", "head", "tail", "grep", "rg", "wc", "diff", "pwd", "cd", "echo", "printf"),
    *("jq", "stat", "file", "sha256sum", "git status", "git diff", "git log", "git show"),
    *("find", "tree", "cut", "true", "test", "mesh gate", "mesh status", "mesh inbox"),
)
_FIND_ACTIONS = {"-delete", "-exec", "-execdir", "-ok", "-fprint"}
_MENDERS = ("sed", "cp", "mv", "rm", "mkdir", "touch", "tee", "git")
_STORE = re.compile(r"/\.agents/\.engram(?:/|$)|/\.engram/(?:rules?|skills?|knowledge|memory\.)")
_LONGEST_COMMAND = 200_000


@dataclass
class Call:
    """What a tool call touches, as absolute paths both with and without links resolved."""

    is_known: bool
    """Its tool does nothing but run these commands, and read or edit these paths."""
    commands: list[mesh_shell.Command]
    named: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)

    def changes(self, file: str) -> bool:
        """Say whether the call writes or removes ``file``.

        ``file`` may be a folder, and the call's paths may be globs.
        """
        deep_enough = {path for path in self.written if path.count("/") >= file.count("/")}
        is_named = any(_holds(file, path) for path in self.written)
        return is_named or any(path_matches(path, file) for path in deep_enough | self.removed)


def read_rules(home: str) -> Json:
    try:
        with open(os.path.join(home, "run", "deny.json"), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def refusal(rules: Json, call: Call, folder: str, mode: str | None = None) -> str | None:
    """Say why a session in ``folder``, with that gate mode if any, may not make this call."""
    for pin in rules.get("pins", ()):
        if reason := _against_pin(call, pin, folder):
            return reason
    if _changes_store(call, rules.get("stores", ())):
        return (
            "Only the user's approval writes to the memory store. "
            'Propose it instead: mesh memory propose "TYPE: rule | TEXT: ..."'
        )
    if any(call.changes(file) for file in rules.get("files", ())):
        return "Dialog Mesh's state and settings are the person's to change."
    for root, gate in rules.get("gates", {}).items():
        applies = gate and (mode or gate["mode"]) == "forced" and _holds(root, folder)
        if applies and not _reads_or_repairs(call, gate):
            return str(gate["reason"])
    return None


def read_call(cwd: str, script: str, paths: Sequence[str], *, edits: bool, is_known: bool) -> Call:
    """Describe a call that runs ``script``, or names ``paths``."""
    call = Call(is_known, list(mesh_shell.commands(script[:_LONGEST_COMMAND], cwd)))
    call.named.update(_spellings(mesh_shell.Command(cwd), list(paths)))
    if edits:
        call.written.update(call.named)
    for command in call.commands:
        call.written.update(_spellings(command, command.writes))
        call.removed.update(_spellings(command, command.removes))
    return call


def path_matches(pattern: str, path: str) -> bool:
    """Match as ``.gitignore`` does: a name at any depth, and a folder with all that it holds."""
    pattern = pattern.replace("\\", "/").removeprefix("./").removesuffix("/**").rstrip("/")
    parts = pattern.lstrip("/").split("/") if "/" in pattern else ["**", pattern]
    names = path.strip("/").split("/")
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return bool(reached)


def _against_pin(call: Call, pin: Json, folder: str) -> str | None:
    source = pin["name"]
    roots, files = _reach_of(pin)
    if any(call.changes(file) for file in files):
        return f"{source} is pinned as layer 1. Only the user may change it."
    if roots is not None and not any(_holds(root, folder) for root in roots):
        return None
    for rule in pin["commands"]:
        if _breaks(call, rule):
            return f"Layer 1 ({source}) denies the command `{rule}`. Don't work around it."
    paths = call.named | call.written | _mentioned(call) if pin["paths"] else set()
    for rule in pin["paths"]:
        if any(_is_under(rule, path, roots or [folder]) for path in paths):
            return f"Layer 1 ({source}) denies the path `{rule}`. Don't work around it."
    return None


def _reach_of(pin: Json) -> tuple[list[str] | None, list[str]]:
    """Return the checkouts in which a pin holds, or None for all, and the copies of its file."""
    roots, files = pin["roots"], pin["files"]
    if not roots:
        return roots, files
    # A subagent's worktree is no dialog, and may be newer than the rules.
    worktrees = list(_worktrees_of(roots))
    inside = {file[len(root) :] for file in files for root in roots if _holds(root, file)}
    copies = [worktree + name for worktree in worktrees for name in inside]
    return [*roots, *worktrees], [*files, *copies]


def _breaks(call: Call, rule: str) -> bool:
    """Say whether the call runs every command of a rule."""
    wanted = list(mesh_shell.commands(re.sub(r"^Bash\((.*?)(?::\*)?\)$", r"\1", rule), "/"))
    return bool(wanted) and all(any(_runs(c, part.words) for c in call.commands) for part in wanted)


def _worktrees_of(roots: list[str]) -> Iterator[str]:
    for root in roots:
        for link in glob.glob(".[gb]*/worktrees/*/gitdir", root_dir=root, include_hidden=True):
            path = os.path.join(root, link)
            with contextlib.suppress(OSError), open(path, "rb") as file:
                marker = os.path.join(os.path.dirname(path), os.fsdecode(file.read().strip()))
                yield os.path.realpath(os.path.dirname(marker))


def _changes_store(call: Call, stores: list[str]) -> bool:
    """Say whether the call writes to a memory store or removes one.

    A store also goes with its ``.agents`` folder. Removing a whole project isn't about it.
    """
    if any(_STORE.search(p) or any(_holds(s, p) for s in stores) for p in call.written):
        return True
    return any(p.endswith("/.agents") and os.path.isdir(f"{p}/.engram") for p in call.removed)


def _runs(command: mesh_shell.Command, rule: list[str]) -> bool:
    """Say whether a command matches the words of a rule.

    The rule's arguments may come in any order, and ``-rf`` is ``-f -r``.
    """
    words = command.words
    words = words[2:] if command.program.startswith("python") and words[1:2] == ["-m"] else words
    rule = rule[2:] if rule[1:2] == ["-m"] and rule[0].startswith("python") else rule
    if not (words and rule and fnmatchcase(os.path.basename(words[0]), os.path.basename(rule[0]))):
        return False
    if command.program == "git" and rule[1:] and rule[1].isalpha() and rule[1] != _git_verb(words):
        return False
    given = _arguments(words) | {word.partition("=")[0] for word in words[1:]}
    wanted = _arguments(rule) - {"*"}
    return all(any(fnmatchcase(word, pattern) for word in given) for pattern in wanted)


def _git_verb(words: list[str]) -> str | None:
    """Return Git's subcommand. ``git stash push`` is no push, and ``git -C sub push`` is one."""
    takes_value = ("-C", "-c", "--git-dir", "--work-tree")
    return next(
        (w for flag, w in pairwise(words) if w[:1] != "-" and flag not in takes_value), None
    )


def _arguments(words: list[str]) -> set[str]:
    found: set[str] = set()
    for word in words[1:]:
        is_cluster = re.fullmatch(r"-[A-Za-z]{2,4}", word)
        found.update([f"-{letter}" for letter in word[1:]] if is_cluster else [word])
    return found


def _mentioned(call: Call) -> set[str]:
    """Return the paths that a call's commands may open.

    What is only printed or put into a message isn't opened.
    """
    found: set[str] = set()
    for command in call.commands:
        words = [] if command.program in ("echo", "printf") else command.words[1:]
        paths = [word.rpartition("=")[2] for word in words if not re.search(r"\s", word)]
        found.update(_spellings(command, [*filter(None, paths), *command.inputs]))
    return found


def _is_under(rule: str, path: str, roots: list[str]) -> bool:
    if rule.startswith(("/", "~")) and path_matches(os.path.expanduser(rule), path):
        return True
    return any(_holds(root, path) and path_matches(rule, path[len(root) :]) for root in roots)


def _reads_or_repairs(call: Call, gate: Json) -> bool:
    real = {os.path.realpath(path) for path in call.written}
    if not all(any(_holds(allowed, path) for allowed in gate["repair"]) for path in real):
        return False
    # A project with no package has no gate, so removing it would open this one.
    if any(path_matches(path, gate["anchor"]) for path in call.removed):
        return False
    return call.is_known and all(_only_reads(c) or _mends(c) for c in call.commands)


def _only_reads(command: mesh_shell.Command) -> bool:
    program, words = command.program, command.words
    if program == "sed":
        return words[1:2] == ["-n"] and bool(re.fullmatch(r"[\d,$]+p", "".join(words[2:3])))
    is_reader = program in _READERS or " ".join([program, *command.operands[:1]]) in _READERS
    return is_reader and not (program == "find" and _FIND_ACTIONS.intersection(words))


def _mends(command: mesh_shell.Command) -> bool:
    return command.program in _MENDERS and len(command.writes) > len(command.outputs)


def _spellings(command: mesh_shell.Command, words: list[str]) -> Iterator[str]:
    for path in (command.path(word) for word in words[:500] if "\0" not in word):
        yield from (path, os.path.realpath(path))


def _holds(folder: str, path: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
