"""Read the facts in one line. A false one sends a turn back, so a doubtful one is left out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from scanner.proofs import Fact
from verify.files.file_types import SOURCE

# With no letter, it is more often a date or the number of a run.
_HASH = r"(?<![\w/.#-])(?=[a-f]*\d)(?:(?=\d*[a-f])|(?<=\bas ))[0-9a-f]{7,40}(?![\w/-])"
_NAME = r"\w[\w./-]{0,200}\w"
_USUAL_BRANCH = r"(?:main|master|trunk|develop|dev|staging)(?![\w/-]|\.\w)"
_BRANCH = rf"(?:{_USUAL_BRANCH}|(?=[\w.-]++/)(?![\w./-]*(?:/(?!\w)|\.[a-z])){_NAME})"
_PATH = rf"\.?{_NAME}\.\w++"
_MARKUP = r"""[`*]|~~.*?~~|"[^"]*"|^\s*+>.*|^[\s#+-]+(?:\[[xX]\] )?"""
_SENTENCE_END = r"(?<=[.!?;]) +"
_UNREAL = (
    r"(?i)\b(?:not|never|nothing|none|neither|no|will|would|should|must|needs?|once|after|before"
    r"|until|unless|if|when|whether|be|being|ensure|sure|verify|confirm|todo|said|says?|claim\w*"
    r"|can|could|may|might|gets?|always|usually|every|each|intended|goal|expect\w*|keep|want\w*"
    r"|temporar\w+|previously|earlier|originally|initially|started|prints?|displays?)\b|n't|'ll"
)
_TAKEN_BACK = (
    r"(?i)^\W*(?:no|not|yet|false|once|if|when\w*|unless|until|before|automatically)\b"
    r"|^\W*at (?:the )?(?:session )?(?:start|beginning)"
    r"|\b(?:except|apart from|aside from|other than|besides|reverted|rolled back|amended)\b"
)
_FILE_IS_GONE = (
    r"(?i)\b(?:delet|remov|renam|mov|discard)(?:ed|ing)\b|\btemporar|\bthrowaway|\bscratch"
    r"|\bto (?:the )?\S*(?:ignore|exclude|\S* list)\b"
)
_ELSEWHERE = (
    r"(?i)\b(?:repo\w*|upstream|fork|submodule|project|their)\b|://|\.\./|~/"
    r"|\b(?:in|of) (?![0-9a-f]{7})[\w./-]++\W*+$"
)
_THIS_WORK = (
    r"(?i)(?:^|\b(?:i|we|it|this|that|all|everything|work|changes?|branch|and|status|committed)\b)"
    r"(?:\W|\b(?:is|are|was|were|ha(?:s|ve)|been|now|already|\w+ly|ve|s)\b)*+$"
)
_DOCUMENT_SUFFIXES = (".md", ".json", ".toml", ".yml", ".yaml", ".txt", ".html")
_LONGEST_LINE = 2000
_FURTHEST_BACK = 300

_Reader = Callable[[re.Match[str], Fact], Iterator[Fact]]


def facts_in(line: str, number: int, earlier: str = "") -> Iterator[Fact]:
    """Yield the line's facts. Its sentence may begin in ``earlier``, which was wrapped."""
    begun = re.split(_SENTENCE_END, _plain(earlier[-_FURTHEST_BACK:]) + " ")[-1].lstrip()
    for sentence in re.split(_SENTENCE_END, _plain(line[:_LONGEST_LINE])):
        if not sentence.endswith("?"):
            yield from _in_sentence(begun + sentence, len(begun), number)
        begun = ""


def _plain(text: str) -> str:
    return re.sub(_MARKUP, "", text).strip()


def _in_sentence(sentence: str, start: int, number: int) -> Iterator[Fact]:
    lowered = sentence.lower()
    seen: set[tuple[str, str | None]] = set()
    for word, pattern, read in _WORDINGS:
        for found in re.compile(pattern).finditer(sentence, start) if word in lowered else ():
            before, after = sentence[: found.start()], sentence[found.end() :]
            if re.search(_UNREAL, before) or re.search(_TAKEN_BACK, after):
                continue
            is_here = re.search(_ELSEWHERE, sentence) is None
            for fact in read(found, Fact(sentence[:160], number, "commit", is_certain=is_here)):
                if (fact.kind, fact.subject) not in seen:
                    seen.add((fact.kind, fact.subject))
                    yield fact


def _committed(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    # In "committed the fix for 3f2a9c1", the hash may be anything.
    is_its_name = re.search(r"(?i)(?:^|\b(?:as|in|at|commit)|[(:])\W*+$", found["between"])
    yield replace(fact, subject=found["hash"], is_certain=fact.is_certain and bool(is_its_name))


def _named_commit(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    yield replace(fact, subject=found["hash"], is_certain=False)


def _pushed(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    subject, is_known = _subject(found)
    yield replace(fact, kind="pushed", subject=subject, is_certain=fact.is_certain and is_known)


def _merged(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    subject, is_known = _subject(found)
    introduces_a_list = found.string.endswith(":")
    is_certain = fact.is_certain and is_known and not introduces_a_list
    yield replace(
        fact, kind="merged", subject=subject, target=found["target"], is_certain=is_certain
    )


def _clean(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    is_of_a_part = re.match(r" (?:in|under|for|of|outside) ", found.string[found.end() :])
    yield replace(fact, kind="clean", is_certain=fact.is_certain and not is_of_a_part)


def _files(found: re.Match[str], fact: Fact) -> Iterator[Fact]:
    if re.search(_FILE_IS_GONE, found.string):
        return
    for path in re.findall(_PATH, found["paths"]):
        has_folder = "/" in path and path.endswith((*SOURCE, *_DOCUMENT_SUFFIXES))
        # `Node.js` and `console.log` are no files.
        is_bare_name = path.endswith(SOURCE) and path == path.lower()
        if has_folder or is_bare_name:
            yield replace(
                fact, kind="file", subject=path, is_certain=fact.is_certain and has_folder
            )


def _subject(found: re.Match[str]) -> tuple[str | None, bool]:
    """Return the commit or branch that is meant, and whether that is sure. None is the author's."""
    before = found.string[: found.start()][-_FURTHEST_BACK:]
    if commit := re.search(_HASH, found.string):
        return commit[0], True
    if found["what"]:
        is_own = re.search(_THIS_WORK, found["what"]) is not None
        return None if is_own else found["what"], True
    if named := re.search(rf"(?i)\bbranch:? (?!is\b|was\b|has\b)({_NAME})", before):
        return named[1], True
    if re.search(_THIS_WORK, before):
        return None, True
    words = re.findall(_NAME, re.sub(r"\b(?:is|was|has|been|now|branch)\b", "", before))
    return words[-1] if words else None, False


_WORDINGS: tuple[tuple[str, str, _Reader], ...] = (
    ("committed", rf"\b(?i:committed)\b(?P<between>[^.;]{{0,60}}?)(?P<hash>{_HASH})", _committed),
    ("", rf"\b(?i:commit|head)(?::| is| at)(?: at)? (?P<hash>{_HASH})", _named_commit),
    (
        "pushed",
        rf"(?i)\bpushed(?: (?P<what>{_BRANCH}|it|everything))?"
        rf"(?=\W*$|,| \(| and\b| to (?:origin|(?:the )?remote|github|{_BRANCH})\b)",
        _pushed,
    ),
    (
        "merged",
        rf"(?i)\bmerged(?: (?P<what>{_NAME}))?? (?:back )?(?:in)?to (?:the )?(?:branch )?"
        rf"(?P<target>{_BRANCH}|(?<=branch ){_NAME}|{_NAME}(?= branch))"
        r"(?! (?:loop|function|file|module|class|menu|page|config|script|thread))",
        _merged,
    ),
    (
        "clean",
        r"(?i)\b(?:work(?:ing)? ?(?:tree|directory|copy)|git status)(?::| is)?(?: now)? clean\b"
        r"|(?:^|(?<=[^\w\s] ))clean work(?:ing)? ?(?:tree|directory)(?= ?(?:$|[,.;(|]))",
        _clean,
    ),
    (
        "committed",
        r"(?i)\bno uncommitted changes\b"
        r"|\b(?:everything|all changes|all work) (?:is |are )?committed\b",
        _clean,
    ),
    (
        ".",
        r"(?i)\b(?:added|created|wrote):?(?: (?:the |a )?(?:new )?files?)? "
        rf"(?P<paths>{_PATH}(?:(?:,? and |, ){_PATH}){{0,20}})"
        r"(?=[.,:;)](?!\w)| [(—–-]| (?:and|with|for|which|that)\b|$"
        r"| to (?!the |an? |my |our |its )[a-z]++ (?:the|an?|all|each|every)\b)",
        _files,
    ),
)
"""A word that the sentence must hold, a pattern, and what reads its match."""
