"""What a shell command that a session ran shows about its checks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scanner.proofs import Kind
from scanner.shell import Simple, split
from verify.commands.exit_status import PIPES, status_shows
from verify.commands.kinds import kinds_of
from verify.run.results.printed import green_kinds, plain, summarise
from verify.runners.tasks import Kinds, merged

_LONGEST = 50_000
_SILENT_WHEN_CLEAN = ("tsc", "eslint", "flake8", "vet", "build", "shellcheck", "vue-tsc")
# Only a runner's own lines: a passing run may log an error, or name a test "after 3 failed logins".
_FAILING_SUMMARY = (
    r"(?m)^[ =]*+(?:Test(?:s| Files| Suites):? ++)?(?:\d++ \w++ ?[,|] )*?"
    r"[1-9]\d*+ (?:failed|failing|failures?|errors?)(?:$|,| \|| in \d| \(\d)"
    r"|^FAILED \(\w++=|^(?:--- FAIL: |FAIL\t|FAILURES!)|^test result: FAILED|^[#ℹ] fail ++[1-9]"
    r"|^(?:\[\w++\] )?BUILD FAIL|Tests run: \d++, Failures: [1-9]|^Failed! ++- Failed: ++[1-9]"
    r"|^Found [1-9]\d*+ errors?(?:\.$| in )|^✖ \d++ problems? \([1-9]"
)
_REWRITES_CHECKOUT = (
    r"git (?:-[Cc] \S++ |--\S++ )*+(?:stash(?! list| show| drop)|checkout(?!(?: -q)? -b \S++$)"
    r"|switch(?!(?: -q)? -c \S++$)|restore(?! --staged)"
    r"|reset .*--(?:hard|merge|keep)|apply(?! --check)"
    r"|am|merge|rebase|pull|cherry-pick|revert|clean(?! -\w*n))(?: |$)|patch(?: |$)"
)
_NEVER_FORMAT = ("git", "gh", "echo", "printf", "grep", "cat", "cd", "ls", "head", "tail", "wc")
_FORMATS = (
    r"(?:^|[ :/])(?:--fix|--write|fmt|format|black|isort|gofmt -w|fix)(?: |$)"
    r"(?!.*--(?:check|diff))"
)


@dataclass(frozen=True, slots=True)
class Observation:
    command: str
    kinds: tuple[Kind, ...]
    passed: bool
    count: int | None
    passed_anyway: tuple[Kind, ...] = ()
    """The checks that passed in a line where another didn't."""
    is_unclear: bool = False
    """It shows neither a pass nor a failure, as when `grep` has dropped the summary."""


def observe(command: str, output: str, succeeded: bool) -> Observation | None:
    """Read one Bash tool call. None if it ran no check, or only launched one."""
    commands = split(command[:_LONGEST])
    found = {
        index: kinds
        for index, simple in enumerate(commands)
        if (kinds := kinds_of(simple.argv)) and not _in_background(commands, index)
    }
    if not found:
        return None
    kinds = merged(found.values())
    printed = _without_echoes(output, commands)
    summary = summarise(printed)
    count = summary.count if "tests" in kinds else None
    reports_failure = re.search(_FAILING_SUMMARY, plain(printed)) is not None
    keeps_status = all(status_shows(commands, index) for index in found)
    is_unclear = False
    if succeeded and keeps_status:
        passed = not reports_failure
    elif not succeeded and _is_to_blame(commands, max(found)):
        passed = False
    elif summary.green is None:
        passed = succeeded and _quietly_clean(commands, list(found), output)
        is_unclear = not (passed or reports_failure or keeps_status)
    else:
        passed = summary.green
    passed = passed and count != 0
    anyway = () if passed or len(found) < 2 else _passed_anyway(commands, found, printed)
    check = _check_part(commands, list(found))
    return Observation(check, kinds, passed, count, anyway, is_unclear and not anyway)


def rewrites_checkout(command: str) -> bool:
    """Whether the line changes files that it doesn't name, as `git stash` does.

    A formatter counts only after a check. Before one, it seldom finds anything to change.
    """
    has_checked = False
    for simple in split(command[:_LONGEST]):
        words = " ".join(word.raw for word in simple.words)
        if re.match(_REWRITES_CHECKOUT, words):
            return True
        if has_checked and _formats(simple):
            return True
        has_checked = has_checked or bool(kinds_of(simple.argv))
    return False


def compiles(command: str) -> bool:
    """Whether running the tests of ``command`` means building the project first."""
    return re.search(r"\b(?:go|cargo|dotnet|swift|mvnw?|gradlew?|mix|zig) ", command) is not None


def _formats(simple: Simple) -> bool:
    """A check's own paths and filters may have any name, such as `./fmt` or `-k fix`."""
    kinds, words = kinds_of(simple.argv), simple.argv
    if not words or words[0] in _NEVER_FORMAT or "tests" in kinds:
        return False
    without_paths = [words[0], *(word for word in words[1:] if "/" not in word)]
    if kinds_of(without_paths):
        words = without_paths
    return re.search(_FORMATS, " ".join(words)) is not None


def _is_to_blame(commands: Sequence[Simple], check: int) -> bool:
    """Whether a failed line failed no later than this check, since what follows only prints."""
    for before, simple in pairwise(commands[check:]):
        prints = simple.argv[:2] in (["git", "diff"], ["git", "status"])
        if (
            before.then != "&&"
            or not prints
            or {"--exit-code", "--quiet", "--check"} & {*simple.argv}
        ):
            return False
    return True


def _passed_anyway(commands: Sequence[Simple], found: Mapping[int, Kinds], output: str) -> Kinds:
    """A check passed if it says so, or if the tests ran that `&&` put after it."""
    said = green_kinds(output)
    tests = [index for index, kinds in found.items() if "tests" in kinds]
    reached = tests[0] if tests and summarise(output).count is not None else 0
    passing = {
        index
        for index, kinds in found.items()
        if kinds[0] in said or {simple.then for simple in commands[index:reached]} == {"&&"}
    }
    doubted = merged(kinds for index, kinds in found.items() if index not in passing)
    return tuple(kind for kind in merged(found.values()) if kind not in doubted)


def _in_background(commands: Sequence[Simple], index: int) -> bool:
    ends = (simple.then for simple in commands[index:] if simple.then not in (*PIPES, "&&", ")"))
    return next(ends, "") == "&" and not any(simple.argv[:1] == ["wait"] for simple in commands)


def _quietly_clean(commands: Sequence[Simple], checks: Sequence[int], output: str) -> bool:
    """An echoed status is a summary, and so is silence from a linter that is silent when clean."""
    last = checks[-1]
    if "$?" in " ".join(word for simple in commands[last + 1 : last + 2] for word in simple.argv):
        is_of_all = all(simple.then == "&&" for simple in commands[checks[0] : last])
        is_zero = re.search(r"(?<!\d)0\s*+$", output) is not None
        return is_of_all and is_zero and commands[last].then not in PIPES
    if any("tests" in kinds_of(commands[index].argv) for index in checks):
        return False
    return (
        all(set(commands[index].argv) & set(_SILENT_WHEN_CLEAN) for index in checks)
        and all(set(simple.redirects) <= {"2>&1"} for simple in commands)
        and all(simple.argv[:1] in (["tail"], ["head"]) for simple in commands[last + 1 :])
        and not output.strip()
    )


def _without_echoes(output: str, commands: Sequence[Simple]) -> str:
    echoed = {
        line.strip()
        for simple in commands
        if simple.argv[:1] in (["echo"], ["printf"])
        for line in re.split(
            r"\n|\\n", " ".join(w for w in simple.argv[1:] if w not in ("-e", "-n"))
        )
    }
    return "\n".join(line for line in output.split("\n") if line.strip() not in echoed)


def _check_part(commands: Sequence[Simple], checks: Sequence[int]) -> str:
    parts = []
    for index, simple in enumerate(commands[: checks[-1] + 1]):
        if index in checks or simple.argv[:1] == ["cd"]:
            text = " ".join(word.raw for word in simple.words)
            parts.append(re.sub(r"^(?:(?:time|timeout \d+\w?|if|then|do|env|\{) )+", "", text))
    return " && ".join(parts)
