"""Find statements such as "committed as 3f2a9c1" and "the working tree is clean"."""

import re
from collections.abc import Iterator

from scanner.proofs import Fact, FactKind
from verify.claims.pages import Page
from verify.copy.file_types import SOURCE

_CUES = ("commit", "pushed", "merged", "tree", "git status", "added", "created", "wrote", "head ")
_HASH = r"(?<![\w/.-])(?=[a-f]*\d)[0-9a-f]{7,40}(?![\w/-])"
_NAME = r"\w[\w./-]{0,200}\w"
_MARKUP = r"""[`*]|~~.*?~~|"[^"]*"|^\s*+>.*|^[\s#+-]+(?:\[[xX]\] )?"""
_SENTENCE_END = r"(?<=[.!?;]) +"
_UNREAL = (
    r"(?i)\b(?:not|never|nothing|none|no|will|would|should|must|needs?|once|after|before|until"
    r"|unless|if|when|whether|be|being|ensure|sure|verify|confirm|todo|said|says?|claim\w*)\b|n't"
)
_TAKEN_BACK = r"(?i)^\W*(?:no\b|not\b|yet\b|false\b)|\b(?:except|apart from|other than|besides)\b"
_ELSEWHERE = r"(?i)\b(?:repo\w*|upstream|fork|submodule|project|their)\b|://|\b(?:in|of) [\w-]+\W*$"
_THIS_WORK = (
    r"(?i)(?:^|\b(?:i|we|it|this|that|all|everything|work|changes?|branch|and|status)\b)"
    r"(?:\W|\b(?:is|are|was|were|ha(?:s|ve)|been|now|already|ve|s)\b)*$"
)
_PATTERNS: dict[FactKind, str] = {
    "commit": rf"(?i:\bcommitted\b[^.;]{{0,60}}?|\b(?:commit|head)(?::| is| at)(?: at)? )({_HASH})",
    "pushed": r"(?i)\bpushed(?=\W*$|,| and\b| to (?:origin|(?:the )?remote|github|main|master)\b)",
    "merged": rf"(?i)\bmerged(?: ({_NAME}))?? (?:back )?(?:in)?to (?:the )?({_NAME})",
    "clean": (
        r"(?i)\b(?:work(?:ing)? ?(?:tree|directory|copy)|git status)(?::| is)?(?: now)? clean\b"
        r"|\bclean work(?:ing)? ?tree\b|\bno uncommitted changes\b"
        r"|\b(?:everything|all changes|all work) (?:is |are )?committed\b"
    ),
    "file": (
        rf"(?i)\b(?:added|created|wrote):?(?: (?:the |a )?(?:new )?file)? (\.?{_NAME}\.\w+)"
        r"(?=[.,:;)](?!\w)| [(—-]| (?:and|with|for|which|that)\b|$)"
    ),
}
_DOCUMENT_SUFFIXES = (".md", ".json", ".toml", ".yml", ".yaml", ".txt", ".html")
_LONGEST_LINE = 2000
_MOST_FACTS = 50


def find_facts(text: str) -> list[Fact]:
    lowered = text.lower()
    if not any(cue in lowered for cue in _CUES):
        return []
    facts: list[Fact] = []
    page = None
    for index, line in enumerate(lowered.split("\n")):
        if not any(cue in line for cue in _CUES) or not any(_in_line(line, index)):
            continue
        page = page or Page(text)
        if not page.fence_at(index) and not page.is_planned(index):
            facts += _in_line(page.lines[index], index)
        if len(facts) >= _MOST_FACTS:
            break
    return facts


def _in_line(line: str, index: int) -> Iterator[Fact]:
    plain = re.sub(_MARKUP, "", line[:_LONGEST_LINE])
    for sentence in re.split(_SENTENCE_END, plain.strip()):
        if sentence.endswith("?"):
            continue
        for kind, pattern in _PATTERNS.items():
            for found in re.finditer(pattern, sentence):
                before, after = sentence[: found.start()], sentence[found.end() :]
                if re.search(_UNREAL, before) or re.search(_TAKEN_BACK, after):
                    continue
                if fact := _fact(kind, found, index + 1):
                    yield fact


def _fact(kind: FactKind, found: re.Match[str], line: int) -> Fact | None:
    sentence = found.string
    text = sentence[:160]
    is_elsewhere = re.search(_ELSEWHERE, sentence) is not None
    if kind == "commit":
        is_first_hand = found[0].lower().startswith("committed") and not is_elsewhere
        return Fact(text, line, kind, found[1], is_certain=is_first_hand)
    if kind == "file":
        path = found[1]
        has_folder = "/" in path and path.endswith((*SOURCE, *_DOCUMENT_SUFFIXES))
        # `Node.js` and `console.log` are no files.
        is_bare_name = path.endswith(SOURCE) and path == path.lower()
        if not (has_folder or is_bare_name):
            return None
        return Fact(text, line, kind, path, is_certain=has_folder and not is_elsewhere)
    if kind == "clean":
        return Fact(text, line, kind, is_certain=not is_elsewhere)
    subject, is_known = _subject(found)
    target = found[2] if kind == "merged" else None
    return Fact(text, line, kind, subject, target, is_certain=is_known and not is_elsewhere)


def _subject(found: re.Match[str]) -> tuple[str | None, bool]:
    """Return the commit or branch that is meant, and whether that is sure. None is the author's."""
    before = found.string[: found.start()]
    if commit := re.search(_HASH, found.string):
        return commit[0], True
    if found.lastindex and found[1]:
        is_own = re.search(_THIS_WORK, found[1]) is not None
        return None if is_own else found[1], True
    if named := re.search(rf"(?i)\bbranch (?!is\b|was\b|has\b)({_NAME})", before):
        return named[1], True
    if re.search(_THIS_WORK, before):
        return None, True
    words = re.findall(_NAME, re.sub(r"\b(?:is|was|has|been|now|branch)\b", "", before))
    return words[-1] if words else None, False
