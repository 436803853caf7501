"""Find the commands in a line, and hide its quotations from the phrases."""

import re
from dataclasses import dataclass

from verify.claims.languages.language import COMMAND, OPAQUE, TEST_FILE
from verify.commands.kinds import kinds_of_line
from verify.runners.tasks import Kinds

_ARGUMENT = (
    r"(?:-{1,2}[A-Za-z][\w=.,/:-]*+|--|\.(?= |$)|\./[\w./-]*+"
    r"|(?!\d*+/[\d ])[\w.-]*+/[\w./:*-]*+|[\w-]++\.py\b)"
)
_VALUED = r"""(?:-[kmenp]|--filter|--max-warnings) (?:"[^"]{1,60}"|'[^']{1,60}'|[\w.,-]++)"""
_ARGUMENTS = rf"(?: (?:{_VALUED}|{_ARGUMENT}|(?:src|tests?)(?= -|[,:)]|$)))"
_TOOL = r"(?:pytest|jest|vitest(?: run)?|mypy|tsc|eslint|tox|ruff check|flake8|pyright|rspec)"
_BARE = (
    r"(?a)(?<![\w./-])(?:"
    rf"(?:(?:uv|poetry) run |npx |bundle exec |(?:\.venv/bin/)?python3? -m )++(?:{_TOOL}|unittest"
    rf"(?: discover)?)"
    r"|(?:npm|pnpm|yarn|bun)(?: run)? (?:test|lint|build|type-?check|check)(?:[:-][\w-]++)*+"
    r"|(?:make|just) (?:test|lint|build|typecheck|check)(?:-\w++)*+(?! (?:pass|green)\b)"
    r"|(?:go|cargo|dotnet|mvn|\./gradlew|\./mvnw|mix|swift|deno|flutter|dart) (?:test"
    r"|vet|build|clippy|check|verify|analyze)"
    rf"|node --test|ruff check(?= src)|{_TOOL}(?={_ARGUMENTS}))\b{_ARGUMENTS}*+"
)
_TEST_FILE = (
    r"(?<![\w./-])(?:[\w.-]++[/\\])*+"
    r"(?:test_\w++\.(?:py|[jt]s)|[\w-]+(?:_test\.(?:py|go|dart)|\.(?:test|spec)\.[cm]?[jt]sx?)"
    r"|test_[a-z\d]++_\w++(?![./(]\w))\b"
)
_SPANS = (
    r"(?P<ticks>`{1,3})(?P<code>[^`]{1,1000})(?P=ticks)|~~.{1,300}?~~"
    r"|https?://\S++"
    rf"|(?P<bare>{_BARE.removeprefix('(?a)')})|(?P<file>{_TEST_FILE})"
    r"""|(?P<quote>"[^"]{1,200}"|“[^”]{1,200}”|「[^」]{1,200}」|『[^』]{1,200}』|(?<!\w)'[^']{1,200}'(?!\w))"""
)
_RESULT_IN_CODE = (
    r"(?i)^\W*(?:tests?:? +)?\d+(?:/\d+)? (?:tests? )?pass|^all (?:checks"
    r"|tests) passed|^ok$|^success:"
    r"|^(?:\*\* )?(?:build|test) succe|^pass(?:ed)?$|^\d+ (?:test )?files?\W+\d+ (?:tests )?pass"
    r"|^all files pass|^no issues found|^0 (?:errors|warnings)|^ran \d+ tests?\b"
)
_INTRODUCES_A_RESULT = r"(?i)result|→|->|结果|結果|결과|^\W*$|(?:test|build|lint|suite)\w*\W*:\W*$"
_NAMES_A_RUN = (
    r"(?i)(?:\b(?:tests|suite|verification:|result:?|output:|pass \()|[结結]果:?|결과:?) ?$"
)
# Any short word may be a version manager or a wrapper, as in `fvm flutter test`.
_LAUNCHED = (
    r"(?!(?:echo|cat|grep|rg|git|gh|man|which|type|help|pip|apt|brew|rm|ls|cd|run|no|the|not)\b)"
    r"[a-z]{2,8} (?:exec |run )?"
    r"(?P<task>(?:npm|pnpm|yarn|bun|dart|flutter|cargo|go|mix|swift|dotnet|python3?|make) "
    r"(?:run |-m )?[\w:-]++)(?: .*)?"
)
_CHECK_WORD = (
    r"(?:tests?|lint|build|type-?check|types|tsc|eslint|ruff|mypy|e2e|unit|fmt|format|vet"
    r"|pytest|vitest|jest|clippy|pyright|prettier|compile|integration|check)"
    r"(?: ?\(\d++\)| \d++(?=/[a-z]))?"
)
_SLASHED_CHECKS = rf"(?<![\w./]){_CHECK_WORD}(?:/{_CHECK_WORD})++(?![\w/]|\.\w)"
_NUMBERS = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen|twenty"
)
_SPELLED = rf"(?<![\w-])({_NUMBERS})(?= )"
_NARROW = str.maketrans(
    "，、：；（）？！／　０１２３４５６７８９",
    ",,:;()?!/ 0123456789",
    f"*\ufe0f{COMMAND}{OPAQUE}{TEST_FILE}",
)


@dataclass(frozen=True, slots=True)
class Marked:
    text: str
    """Lower-cased, with one character in place of each command and quotation."""
    commands: tuple[str, ...]


def mark(line: str) -> Marked:
    parts, commands, position = [], [], 0
    for span in re.finditer(_SPANS, line, re.ASCII):
        parts.append(line[position : span.start()].translate(_NARROW))
        position = span.end()
        code = (span["code"] or span["bare"] or "").strip().removeprefix("$ ")
        if span["bare"] and re.search(r"\w[.:,]$", code):
            code, position = code[:-1], position - 1
        if code and is_command(code):
            commands.append(code)
            parts.append(COMMAND)
        elif span["file"] or re.fullmatch(_TEST_FILE, code, re.ASCII):
            parts.append(TEST_FILE)
        elif re.search(_RESULT_IN_CODE, code) and (commands or _expects_a_result(parts)):
            parts.append(code.translate(_NARROW).replace(";", ","))
        else:
            parts.append(OPAQUE)
    parts.append(line[position:].translate(_NARROW))
    text = " ".join("".join(parts).lower().split())
    if "/" in text:
        text = re.sub(_SLASHED_CHECKS, lambda words: words[0].replace("/", " / "), text)
    return Marked(re.sub(_SPELLED, _in_digits, text), tuple(commands))


def _expects_a_result(parts: list[str]) -> bool:
    """Whether code that follows these parts of a line is a pasted result, not a quotation."""
    is_introduced = re.search(_INTRODUCES_A_RESULT, parts[0][-100:])
    return bool(is_introduced or re.search(_NAMES_A_RUN, parts[-1][-20:]))


def without_quotations(line: str) -> str:
    """``line`` at the same length, with blanks for everything that `mark` hides."""
    return re.sub(_SPANS, lambda span: " " * len(span[0]), line, flags=re.ASCII)


def _in_digits(word: re.Match[str]) -> str:
    return str(_NUMBERS.split("|").index(word[1]) + 2)


def is_command(code: str) -> bool:
    # A test file's path would otherwise pass for a script.
    path = code.replace("\\", "/")
    is_script = re.match(r"\./|\.?(?:scripts?|bin|ci)/|.*/(?:bin|Scripts)/", path)
    is_path = " " not in path and "/" in path and not is_script
    is_name = re.fullmatch(r"\w*[A-Z_]\w*|[\w-]+\.(?!test$)\w+|\S+\(\)", code)
    return not (is_path or is_name or "<" in code) and bool(kinds_of_command(code))


def kinds_of_command(command: str) -> Kinds:
    """What it checks, even if it is spelled for Windows or follows its folder's name."""
    if "\\" in command and "\\\n" not in command:
        command = command.replace("\\", "/")
    line = re.sub(r"^[\w./-]+/ |\.(?:cmd|exe|bat)(?= )", "", command)
    if kinds := kinds_of_line(line):
        return kinds
    launched = re.fullmatch(_LAUNCHED, line)
    return kinds_of_line(launched["task"]) if launched else ()
