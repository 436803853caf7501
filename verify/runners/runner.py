"""The shape that every runner's module fills in."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scanner.proofs import Kind
from verify.runners.arguments import Arguments, Refused, read_arguments


@dataclass(frozen=True, slots=True)
class Inner:
    """What a wrapper starts. Given both, the command counts if it is a known runner's."""

    command: Sequence[str] = ()
    tasks: Sequence[str] = ()
    """Scripts or targets that the project defines."""
    folder: str = "."
    """The folder whose environment it uses."""


@dataclass(frozen=True, slots=True)
class Project:
    """What a runner may look at to tell how a project is built. Names are relative to the root."""

    root: Path
    files: Sequence[str]
    ignored: Sequence[str]
    cwd: str
    """Where the check runs."""
    argv: Sequence[str]
    """The check's last command."""


@dataclass(frozen=True, slots=True)
class Build:
    command: str
    cwd: str = "."
    short: str = ""
    """What to call it in a verdict, if the command is too long for that."""
    installs: bool = False
    """It fetches its own tools, so it is told where packages come from."""
    is_a_guess: bool = False
    """Only its name suggests a build. It may do anything, or only start another tool's build."""

    @property
    def label(self) -> str:
        return self.short or self.command


@dataclass(frozen=True, slots=True)
class Usual:
    """A tool's everyday command, in a project that has one of the files ``marks``."""

    kind: Kind
    command: str
    marks: str
    program: str = ""
    """Other tools have the same marks, so it comes last unless this is installed or mentioned."""


@dataclass(frozen=True, slots=True)
class BuildCache:
    """A tool's compiled output, which we keep from one run to the next.

    Only the commands of ``compile_only`` may add to what is kept, so no test can poison it.
    """

    folder: str
    """Where a run finds it: below ``{scratch}``, or below the ``{project}`` of a manifest."""
    compile_only: Callable[[Sequence[str], bool], list[list[str]]]
    """Given the arguments of a call, and whether the cache is new to them, return those of the
    calls that compile the same and run none of it."""
    keeps: Callable[[str], bool] = lambda _: True
    """Whether a file in the folder is worth keeping, and safe to."""
    run_by_compiler: Callable[[Collection[str], Callable[[str], str]], list[str]] | None = None
    """Given a tree's files and a way to read them, return those that compiling itself runs. Trees
    that differ in these share no cache."""
    goes_by_time: bool = False
    """The tool compares the times of its output with those of the source."""


@dataclass(frozen=True, slots=True)
class Runner:
    """All that we know of one tool. Lists of names are one string, with spaces between them."""

    name: str
    """The program, with its subcommand if it has one."""
    kind: Kind | None = None
    """What the program checks, where its name alone tells."""
    aliases: str = ""
    """Other names of the program. One with a slash is a path in the project."""
    takes_value: str = ""
    """The flags whose value is the next word, which is then no operand."""
    needs: str = ""
    """Flags, without one of which the command is no check."""
    filters: str = ""
    """The flags that make it run only some tests."""
    subcommands: str = ""
    """Words that would make the program do something else than check."""
    unwrap: "Callable[[Runner, Sequence[str]], Inner] | None" = None
    """For a wrapper: read its arguments, and say what it starts."""

    checks: Callable[[Sequence[str]], tuple[Kind, ...]] | None = None
    """Given the program's arguments, say what it checks, where ``kind`` doesn't tell."""
    starts_command: Callable[[Sequence[str]], bool] | None = None
    """Whether, given these arguments, the program starts a command that is among them."""
    starts_installed_programs: bool = False
    """It does so too when its first argument is a checker's name."""
    also_reads: str = ""
    """For a linter: a pattern for the files other than source that it checks."""

    for_files: Callable[[Sequence[str], Sequence[str]], list[str]] | None = None
    """Given flags to keep and files of tests, return the arguments that run those files."""

    usual: tuple[Usual, ...] = ()
    task_command: Callable[[Path, str], str | None] | None = None
    """Return the command that runs the task of that name, if the folder defines one."""

    environment: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Set in every run, since any script may start this tool. Values may hold ``{scratch}``,
    ``{reports}`` and ``{probes}``."""
    inherits: str = ""
    """The user's variables that every run keeps. ``*`` is a wildcard."""
    installs: bool = False
    """It fills environments of its own, so it is told where packages come from."""
    home_folders: str = ""
    """Its toolchains and packages under ``HOME``, which the sandbox shows read-only."""
    home_copies: str = ""
    """Those that it can't use without writing to them. Its projects get a copy."""
    cache: BuildCache | None = None

    manifest: str = ""
    """The files, one of which marks a folder as this tool's project. ``*`` is a wildcard."""
    settings: str = ""
    """The files that configure it, wherever they lie. ``*`` is a wildcard."""
    dependencies: str = ""
    """The installed dependencies beside a manifest."""
    relocate: Callable[[str, Path, Path], str] | None = None
    """Given the text of a file among those, and its old and new folder, correct its paths."""

    build: Callable[[Project], Build | None] | None = None
    """Find the project's own build step, if it is this tool's."""
    needs_build: bool = False
    """It runs only what a build has left."""

    added_flags: str = ""
    """Flags that we add, to get a report at ``{report}`` plus a suffix, or to stay offline."""
    relayed: str = ""
    """A shell pattern of the arguments for which ``probes/relay.py`` stands in."""
    report_files: str = ""
    """Globs of the JUnit files that it writes beside a manifest."""
    printed_passed: str = ""
    """A pattern for the number of passed tests in its printed summary."""
    printed_total: str = ""
    """The same, where it prints only the number that ran."""

    absent: str = ""
    """A pattern for its message that a tool or a dependency isn't installed."""
    wrong_command: str = ""
    """A pattern for its message that the command doesn't fit the project."""
    nothing_built: str = ""
    """A pattern for its message that it had nothing to build."""
    advice: str = ""
    """The usual fix when it passes without checking anything."""

    @property
    def program(self) -> str:
        return self.name.partition(" ")[0]

    def read(self, arguments: Sequence[str]) -> Arguments:
        return read_arguments(arguments, self.takes_value.split())

    def operands(self, arguments: Sequence[str]) -> list[str]:
        """Return the operands among ``arguments``, or raise `Refused`."""
        if self.needs and not set(self.needs.split()) & set(arguments):
            raise Refused(f"`{self.name}` is a check only with {self.needs.split()[0]}")
        operands = self.read(arguments).operands
        if operands and operands[0] in self.subcommands.split():
            raise Refused(f"`{self.name} {operands[0]}` is no check")
        return operands

    def after_flags(self, arguments: Sequence[str]) -> list[str]:
        """Return everything from the first operand on."""
        return read_arguments(arguments, self.takes_value.split(), stop=True).operands


def always(arguments: Sequence[str]) -> bool:
    return True


def as_paths(flags: Sequence[str], names: Sequence[str]) -> list[str]:
    return [*flags, *names]


def after_run(arguments: Sequence[str]) -> bool:
    return not {"run", "exec", "dlx", "x"}.isdisjoint(arguments[:4])


def lints_with_check_flag(arguments: Sequence[str]) -> tuple[Kind, ...]:
    """Say what a formatter checks: nothing, unless it is told to leave the files alone."""
    return () if {"--check", "--check-only", "-c", "--diff"}.isdisjoint(arguments) else ("lint",)


def lints_unless_formatting(arguments: Sequence[str]) -> tuple[Kind, ...]:
    return lints_with_check_flag(arguments) if "format" in arguments[:1] else ("lint",)


def launches(runner: Runner, arguments: Sequence[str]) -> Inner:
    """Unwrap a tool that starts the command which follows its flags."""
    return Inner(command=runner.after_flags(arguments))


def launches_or_runs_task(runner: Runner, arguments: Sequence[str]) -> Inner:
    """Unwrap a tool that starts either a command or one of the project's scripts."""
    words = runner.after_flags(arguments)
    return Inner(command=words, tasks=words[:1])


def runs_tasks(runner: Runner, arguments: Sequence[str]) -> Inner:
    """Unwrap a tool whose operands are the project's tasks."""
    return Inner(tasks=runner.operands(arguments))
