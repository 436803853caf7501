"""The grammar of the commands that the verifier runs. There is no shell."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from scanner.masking import MASK
from scanner.proofs import Claim, Kind
from verify.commands.kinds import kinds_of_line
from verify.copy.tree import CACHES, is_test_file
from verify.runners.runner import Refused, inside
from verify.runners.wrappers import Call, identify
from verify.settings import VerifySettings
from verify.shell import Simple, Word, is_assignment, split

_LONGEST = 4000
_COMMON_VARIABLES = "CI TZ LANG LC_ALL NO_COLOR FORCE_COLOR DEBUG LOG_LEVEL TESTING"


@dataclass(frozen=True, slots=True)
class Step:
    """One program to start, in a folder relative to the checkout."""

    words: tuple[Word, ...]
    call: Call
    cwd: str = "."
    variables: tuple[tuple[str, str], ...] = ()


def refusal(command: str, settings: VerifySettings, checkout: Path | None = None) -> str | None:
    """Why ``command`` won't be run. With ``checkout``, absolute paths into it are accepted."""
    try:
        parse(command, settings, checkout)
    except Refused as refused:
        return explain(refused)
    return None


def explain(refused: Refused) -> str:
    return (
        f"command not allowed: {refused}. Name a plain check, "
        "or have the person add this exact command to verify.allow"
    )


def kind_of(command: str) -> Kind | None:
    return next(iter(kinds_of_line(command[:_LONGEST])), None)


def check_claim(command: str, min_passed: int | None = None, cwd: str | None = None) -> Claim:
    """The claim that ``command`` passes."""
    kind = kind_of(command) or ("tests" if min_passed else "build")
    return Claim(command, 1, kind, command, min_passed, cwd, is_check=True)


def parse(
    command: str, settings: VerifySettings, checkout: Path | None = None, cwd: str | None = None
) -> list[Step]:
    """The steps of ``command``, or raise `Refused`."""
    if MASK in command:
        raise Refused("it held a secret, which belongs in verify.env")
    if len(command) > _LONGEST or re.search(r"[\0\ud800-\udfff]", command + (cwd or "")):
        raise Refused("it is too long, or not text")
    folder = _folder(".", _relative(cwd or ".", checkout))
    try:
        return _steps(command.strip(), settings, checkout, folder)
    except Refused:
        if command.strip() not in (allowed.strip() for allowed in settings.allow):
            raise
    words = tuple(Word(text, text) for text in ("sh", "-c", command))
    return [Step(words, Call("sh", ""), folder)]


def named_files(command: str, checkout: Path) -> list[str]:
    """The existing test files that ``command`` names, relative to ``checkout``."""
    found: set[Path] = set()
    folder = "."
    for simple in split(command[:_LONGEST]):
        words = [_relative(word, checkout).partition("::")[0] for word in simple.argv]
        try:
            if len(words) == 2 and words[0] == "cd":
                folder = _folder(folder, words[1])
                continue
        except Refused:
            break
        for word in words[1:]:
            if word and not word.startswith("-"):
                found.update(_test_files(checkout, posixpath.join(folder, word)))
    return sorted(path.relative_to(checkout).as_posix() for path in found)


def _test_files(checkout: Path, word: str) -> list[Path]:
    try:
        name = inside(posixpath.normpath(word.removesuffix("...")))
        named = [*checkout.glob(name)] if "*" in name else [checkout / name]
        named.append(checkout / f"{name.replace('.', '/').lstrip('/')}.py")
        files = [path for path in named if path.is_file() and is_test_file(word)]
        for folder in filter(Path.is_dir, named):
            files += _test_files_under(folder, checkout)
    except (Refused, OSError, ValueError):
        return []
    return files


def _test_files_under(folder: Path, checkout: Path) -> list[Path]:
    files = []
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in CACHES or path.name == "pyvenv.cfg":
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            files += _test_files_under(path, checkout)
        elif path.is_file() and is_test_file(path.relative_to(checkout).as_posix()):
            files.append(path)
    return files


def _steps(command: str, settings: VerifySettings, checkout: Path | None, cwd: str) -> list[Step]:
    steps = []
    for simple in _without_pager(split(command)):
        _check_plain(simple)
        base = checkout and checkout / cwd
        words = [Word(_relative(w.text, base), w.raw, globs=w.globs) for w in simple.words]
        argv = [word.text for word in words]
        if len(argv) == 2 and argv[0] == "cd":
            cwd = _folder(cwd, argv[1])
        elif not re.fullmatch(r"(?:source|\.) (?:\./)?\.?v?env/bin/activate", " ".join(argv)):
            steps.append(_step(words, cwd, settings))
    if not steps:
        raise Refused("it runs no check")
    return steps


def _without_pager(commands: list[Simple]) -> list[Simple]:
    if len(commands) > 1 and commands[-2].then in ("|", "|&") and not commands[-1].then:
        *before, piped, pager = commands
        is_pager = re.fullmatch(r"(?:tail|head)(?: -n)?(?: (?:-n?|\+)?\d+)?", " ".join(pager.argv))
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


def _step(words: list[Word], cwd: str, settings: VerifySettings) -> Step:
    variables = {}
    while words and is_assignment(words[0].raw):
        name, _, value = words.pop(0).text.partition("=")
        variables[name] = inside(value)
    call = identify([word.text for word in words])
    allowed = {*_COMMON_VARIABLES.split(), *call.variables.split(), *settings.pass_env}
    for name in variables.keys() - allowed:
        raise Refused(f"{name} isn't among the variables that a command may set for {call.tool}")
    return Step(tuple(words), call, cwd, tuple(variables.items()))


def _folder(cwd: str, target: str) -> str:
    if target == "-":
        raise Refused("`cd -` needs a shell")
    return inside(posixpath.normpath(posixpath.join(cwd, target)))


def _relative(word: str, base: Path | None) -> str:
    if base is None:
        return word
    return re.sub(rf"(^|[=:]){re.escape(str(base))}(?=/|:|$)", r"\1.", word)
