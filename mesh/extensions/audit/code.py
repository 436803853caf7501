"""What source code says of itself: the names that it defines, and the comments on them."""

import os
import re
from collections.abc import Iterator

from mesh.extensions.audit.outline import sentences_of
from mesh.extensions.audit.statements import STATEMENT_CHARS, Statement

_DEFINITION = re.compile(
    r"""(?x) [ \t]{0,8}
    (?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|abstract|final)[ ])*+
    (?: (?:def|class|function|fn|fun|func(?:[ ]\([^()]*\))?|struct|interface|enum|trait|module
          |(?i:create[ ](?:table|view|(?:unique[ ])?index)(?:[ ]if[ ]not[ ]exists)?))[ ](\w+)
      | type[ ](\w+)[ ](?:struct|interface)
      | (?:const|let)[ ](\w+)[ ]=[ ](?:async[ ])?(?:\([^()]*\)|\w+)[^=]{0,60}=>
      | (?!if|for|while|switch|catch|return|else)(?:[\w<>\[\]*]+[ ])?(\w+)\([^();]*\)[^;=]{0,60}\{$
      | (?:it|test)\(["'`]([^"'`]+)
      | @?(?:app|router)\.(\w+\(["'`]/[^"'`]*) )"""
)
_COMMENT = re.compile(
    r"\s*(?:#(?![!\[]|include|define)|//[/!]?|/\*+|\*(?!/)|--)\s?(.*?)(?:\*/)?\s*$"
)
_DOCSTRING = re.compile(r'''\s*r?(?:"""|\'\'\')''')
_UNFINISHED = r"\b(?:TODO|FIXME|NotImplemented(?:Error|Exception)|unimplemented!|todo!)"
_BOILERPLATE = r"(?i)copyright|spdx|licen[sc]ed|coding[:=]|eslint|noqa|shellcheck"
_NEAR_LINES = 8


def statements_in_code(file: str, name: str, text: str) -> Iterator[Statement]:
    """Yield what a source file's names and comments say that it does.

    ``name`` is the file's path within its checkout.
    """
    lines = [line[:STATEMENT_CHARS] for line in text.split("\n")]
    place = _words(" ".join(os.path.splitext(name)[0].split("/")[-3:]))
    yield _statement(file, None, place, _opening(lines), name)
    for at, line in enumerate(lines):
        found = _DEFINITION.match(line)
        defined = found[found.lastindex] if found and found.lastindex else ""
        if defined and not defined.startswith("__") and not _is_stub(lines, at):
            about = _docstring_below(lines, at) or _comment_above(lines, at)
            yield _statement(file, at + 1, _words(defined), about, name)


def _statement(file: str, line: int | None, name: str, about: str, context: str) -> Statement:
    about = "" if re.search(_UNFINISHED, about) else " ".join(sentences_of(about)[:2])
    text = f"{name}: {about}" if about else name
    is_headline, called = line is None and bool(about), name if line else ""
    return Statement("file", file, line, text[:STATEMENT_CHARS], context, is_headline, called)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _is_stub(lines: list[str], at: int) -> bool:
    body = (line for line in lines[at + 1 : at + 4] if not _DOCSTRING.match(line))
    return re.search(_UNFINISHED, next(body, "")) is not None


def _opening(lines: list[str]) -> str:
    start = next((at for at, line in enumerate(lines) if line and line[:2] != "#!"), 0)
    about = _docstring(lines[start : start + _NEAR_LINES]) or " ".join(
        _comments(lines[start : start + _NEAR_LINES])
    )
    return "" if re.search(_BOILERPLATE, about) else about.strip()


def _docstring_below(lines: list[str], at: int) -> str:
    near = range(at, min(at + _NEAR_LINES, len(lines)))
    end = next((number for number in near if lines[number].rstrip().endswith((":", "{"))), at)
    return _docstring(lines[end + 1 : end + 1 + _NEAR_LINES])


def _docstring(lines: list[str]) -> str:
    if not (lines and _DOCSTRING.match(lines[0])):
        return ""
    text = re.split(r'''"""|\'\'\'''', "\n".join(lines))[1]
    return " ".join(text.strip().partition("\n\n")[0].split())


def _comment_above(lines: list[str], at: int) -> str:
    above = lines[max(at - _NEAR_LINES, 0) : at][::-1]
    above = [line for line in above if not re.match(r"\s*(?:@|#\[|\*/|\* @)", line)]
    return " ".join(list(_comments(above))[::-1]).strip()


def _comments(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if not (comment := _COMMENT.match(line)):
            return
        yield comment[1]
