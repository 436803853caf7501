"""Find the commands in a sentence, and hide its quotations from the phrases."""

import re

from verify.claims.languages.language import COMMAND, OPAQUE, TEST_FILE
from verify.commands.names import CHECKERS, LAUNCHERS, TASK_RUNNERS, is_command

_ARGUMENT = (
    r""" (?:(?:-[kmenp]|--filter|--max-warnings) (?:"[^"]{1,60}"|'[^']{1,60}'|[\w.,-]++)"""
    r"|-{1,2}[A-Za-z][\w=.,/:-]*+|--|\.(?= |$)|(?!\d++/|/ )[\w.-]*+/[\w./:*-]*+|[\w-]++\.py\b"
    r"|(?:src|tests?)(?= -|[,:)]|$))"
)
_LAUNCHER = "|".join([*sorted(LAUNCHERS), r"(?:\.venv/bin/)?python3? -m"])
_TASK = r"(?:test|lint|build|type-?check|check|vet|clippy|verify|analyze)(?:[:-][\w-]++)*+"
_BARE = (
    rf"(?<![\w./-])(?:(?:(?:{_LAUNCHER}) )*+(?:{'|'.join(CHECKERS)})(?: run| check| discover)?"
    rf"|(?:\./)?(?:{'|'.join(TASK_RUNNERS)})w?(?: run)? {_TASK}|node --test)\b(?:{_ARGUMENT})*+"
)
_TEST_FILE = (
    r"(?<![\w./-])(?:[\w.-]++[/\\])*+(?:test_\w++\.(?:py|[jt]s)|test_[a-z\d]++_\w++(?![./(]\w)"
    r"|[\w-]+(?:_test\.(?:py|go|dart)|\.(?:test|spec)\.[cm]?[jt]sx?))\b"
)
_SPANS = (
    r"(?a)(?P<ticks>`{1,3})(?P<code>[^`]{1,1000})(?P=ticks)|~~.{1,300}?~~|https?://\S++"
    rf"""|(?P<file>{_TEST_FILE})|(?P<bare>{_BARE})|"[^"]{{1,200}}"|“[^”]{{1,200}}”"""
    r"|「[^」]{1,200}」|『[^』]{1,200}』|(?<!\w)'[^']{1,200}'(?!\w)"
)
_PASTED_RESULT = (
    r"(?i)\W*(?:tests?:? +)?\d+(?:/\d+)? (?:tests? )?pass|all (?:checks|tests|files) pass|success:"
    r"|(?:ok|pass|passed)$|(?:\*\* )?(?:build|test) succe|\d+ (?:test )?files?\W+\d+ .*pass"
    r"|no issues found|0 (?:errors|warnings)|ran \d+ tests?\b"
)
_BEFORE_A_RESULT = rf"(?i)result|→|->|[结結]果|결과|^\W*$|(?:\w\W*:|tests|suite|\()\W*$|{COMMAND}"
_CHECK_WORD = r"(?:tests?|lint|build|type-?check|types|e2e|unit|fmt|vet|clippy|integration|compile)"
_NUMBERS = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
_NARROW = str.maketrans(
    "，、：；（）？！／　０１２３４５６７８９’",
    ",,:;()?!/ 0123456789'",
    f"*\ufe0f{COMMAND}{OPAQUE}{TEST_FILE}",
)


def mark(source: str) -> tuple[str, list[str]]:
    """Return it in lower case with a sign for each command and quotation, and the commands."""
    text, commands, position = "", [], 0
    for span in re.finditer(_SPANS, source):
        code = (span["code"] or "").strip().removeprefix("$ ")
        if span["bare"]:
            code = re.sub(r"(?<=\w)[.:,]$", "", span["bare"])
            if not _is_a_bare_command(code, source[span.end() :]):
                continue
        text += source[position : span.start()].translate(_NARROW)
        position = span.start() + len(code) if span["bare"] else span.end()
        is_its_script = code.startswith("./") and re.search(r"(?i)tests pass\w*: $", text)
        if is_command(code) or is_its_script:
            commands.append(code)
            text += COMMAND
        elif span["file"] or re.fullmatch(_TEST_FILE, code, re.ASCII):
            text += TEST_FILE
        elif re.match(_PASTED_RESULT, code) and re.search(_BEFORE_A_RESULT, text[-100:]):
            text += code.translate(_NARROW).replace(";", ",")
        else:
            text += code if re.fullmatch(_CHECK_WORD, code) else OPAQUE
    text = " ".join((text + source[position:].translate(_NARROW)).lower().split())
    text = re.sub(r"(?a)[\w-]++(?: ?\(\d++\)| \d++)?(?:/[\w-]++)++", _spaced_checks, text)
    for word in set(re.findall(rf"(?<![\w-])({_NUMBERS}) ", text)):
        text = re.sub(rf"(?<![\w-]){word} ", f"{_NUMBERS.split('|').index(word) + 2} ", text)
    return text, commands


def _is_a_bare_command(code: str, after: str) -> bool:
    """A tool that is merely named is no command, and "make test pass" is a wish."""
    is_a_name = re.fullmatch(r"\S++(?: run| check)?", code) and code.split()[0] in CHECKERS
    is_a_wish = code.startswith(("make", "just")) and re.match(r" (?:pass|green)\b", after)
    return not is_a_name and not is_a_wish and is_command(code)


def _spaced_checks(slashed: re.Match[str]) -> str:
    """Part "lint/build" and "ruff/mypy0/64 passed", which would pass for paths."""
    items = [re.sub(r"(?<=[a-z]{3})0$", " 0", item) for item in slashed[0].split("/")]
    names = [item.split(" ")[0] for item in items if not item.isdigit()]
    if len(names) < 2 or not all(n in CHECKERS or re.fullmatch(_CHECK_WORD, n) for n in names):
        return slashed[0]
    return " / ".join(items).replace(" 0 /", " 0,")
