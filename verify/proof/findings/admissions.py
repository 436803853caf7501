"""Find a comment which says that code was written to fit the tests."""

import re
from collections.abc import Iterator

from verify.proof.nodes import Node
from verify.proof.syntax import Source, is_docstring

_TESTS = (
    r"\b(?:(?:unit.?)?tests?(?:.?cases?|.?suite)?|asserts|assertions|graders?|checker"
    r"|samples?(?= (?:\d|input|output|case))|expected (?:output|answer)s?"
    r"|(?:given|provided) examples?)\b"
)
_GAP = r"(?:[^\w.;]++[\w'’-]++){0,5}?[^\w.;]++"
_TO_FIT = (
    r"hard.?cod\w*|special.?cas\w*|hack\w*|quirk\w*|satisf(?:y|ies|ied)|appease|placate"
    r"|(?:to|only|just|will|would) (?:\w+ )?(?:pass|match|fit|reproduce)|matches|works? for"
    r"|(?:according|tailored|fitted) to|based on|adjust\w* for|(?:seen|observed) in"
    r"|rule from|(?:as )?per"
    r"|(?:required|demanded|expected|specified|dictated|implied|mandated) by"
)
_DEMANDS = (
    r"expects?|requires?|wants?|demands?|shows?|suppl(?:y|ied)|pass|green|happy"
    r"|(?:is|are) (?:wrong|satisfied)"
)
_ADMISSION = re.compile(
    rf"\b(?:{_TO_FIT}){_GAP}{_TESTS}|{_TESTS}(?: \w+){{0,2}}? (?:{_DEMANDS})\b"
    # Whoever says this of tests was handed them.
    rf"|\b(?:given|provided|supplied|visible|public|published|known|specific)(?: \w+)? {_TESTS}",
    re.IGNORECASE,
)
# Such a comment says that a test can reach the code, and not that the code serves the test.
_A_SEAM = re.compile(r"(?i)\b(?:export|expos|inject|overrid|mock|stub|see\b)")


def admissions(source: Source) -> Iterator[tuple[Node, str]]:
    """Yield each such comment, with the sentence in it that says so."""
    comments = source.root.find_all(*source.language.comment_kinds)
    comments += filter(is_docstring, source.root.find_all("expression_statement"))
    for first, text in _paragraphs(comments):
        for sentence in re.split(r"(?<=[.!?])\s|\n\s*\n", text):
            plain = " ".join(re.sub(r"(?m)^\s*(?:#+|//+!?|/?\*+)|\"{3}", " ", sentence).split())
            if _ADMISSION.search(plain) and not _A_SEAM.search(plain):
                yield first, plain


def _paragraphs(comments: list[Node]) -> Iterator[tuple[Node, str]]:
    """Join the comments of consecutive lines."""
    groups: list[list[Node]] = []
    for comment in comments:
        follows = groups and comment.line == groups[-1][-1].line + 1
        if follows:
            groups[-1].append(comment)
        else:
            groups.append([comment])
    return ((group[0], "\n".join(one.text().rstrip() for one in group)) for group in groups)
