"""The words by which plans and decisions say what kind of thing they are."""

import re

from recall.terms import terms_of

_MAKING = """
    add allow build create define develop enable ensure expose give have implement include
    introduce let make need new offer provide put set support up use want wire write
    추가 구현 작성 만들 들기 添加 增加 实现 新增 编写 支持 追加 実装 作成
"""
_OTHER_VERBS = """
    adapt audit bump cache change check clean configure convert delete deploy disable document
    drop export extend extract fix generate handle import improve install integrate keep limit log
    measure merge migrate modify move optimise optimize parse port publish refactor reject remove
    rename replace retry return review rewrite run send show simplify split store switch test
    update upgrade validate verify
"""
_FILLER = frozenset(terms_of(_MAKING))
_VERBS = frozenset((_MAKING + _OTHER_VERBS).split()) - {"new", "up", "need", "have", "want"}

_FRAME = r"""(?ix)
    (?:add|create|write|make|set[ ]up|build|implement)[ ](?:an?[ ]|the[ ])?(?:new[ ])?
    (?: (skill|slash[ ]command|sub-?agent|agent)[ ](?:that|to|for|which)[ ] )?"""

# Work on a thing is not the thing: that a parser exists says nothing of its tests.
_KINDS_OF_WORK = {
    "test": r"^test\b|^(?:add|write|create) (?:[\w-]+ ){0,3}tests?(?: for| of| that| to|$)",
    "document": r"^document\b|^(?:add|write) (?:[\w-]+ ){0,2}(?:docs|documentation|guide)\b",
    "remove": r"^(?:remove|delete|drop|retire|deprecate) (?:the|support|our)\b",
    "mend": r"^(?:fix|debug|repair|investigate|refactor|rename|rewrite|optimi[sz]e|speed up)\b",
}
_SIGNS_OF_WORK = _KINDS_OF_WORK | {
    "test": r"test|spec|e2e|테스트|测试|テスト",
    "document": r"document|\bdocs?\b|readme|guide|tutorial|문서",
    "remove": r"remov|delet|drop|retir|deprecat|purg|prun|strip|clean|gone|eras",
    "mend": r"fix|debug|repair|investigat|refactor|renam|rewr[io]t|optimi|faster|sped|speed|solved",
}


def subject_of(text: str) -> list[str]:
    """Return the terms of ``text``, less those that any task could hold."""
    return [term for term in dict.fromkeys(terms_of(text)) if term not in _FILLER]


def names_in(text: str) -> set[str]:
    """Return the terms of products, formats, identifiers and numbers, which have no synonyms."""
    words = re.findall(r"(?a)\w+", text)
    named = (
        word
        for at, word in enumerate(words)
        if re.search(r"\d|.[A-Z_]", word) or (at and word[0].isupper())
    )
    return {terms[-1] for word in named if (terms := terms_of(word))}


def without_frame(task: str) -> tuple[str, bool]:
    """Return what a task is about, and whether it asks for that as a skill or an agent."""
    frame = re.match(_FRAME, task)
    rest = task[frame.end() :] if frame else task
    return rest or task, bool(frame and frame[1])


def is_order(text: str) -> bool:
    opening = r"(?:(?:first|then|next|finally|also|i will|i'll|we will|we'll),? )*"
    first = re.match(rf"{opening}([a-z]+) \S", text.lower())
    return bool(first and first[1] in _VERBS)


def is_order_to_make(text: str) -> bool:
    return re.match(r"(?i)(?:add|build|create|implement|write) ", text) is not None


def is_same_kind_of_work(task: str, statement: str) -> bool:
    """Say whether ``statement`` shows each kind of work that ``task`` asks for."""
    asked = (kind for kind, cue in _KINDS_OF_WORK.items() if re.search(cue, task.lower()))
    return all(re.search(_SIGNS_OF_WORK[kind], statement.lower()) for kind in asked)


def only_reads(before: str) -> bool:
    """Say whether the words before a file's name leave the file as it is."""
    reading = (
        r"read|see|review|inspect|run|call|import|reuse|use|using|like|tests? (?:for|of)|document"
    )
    return bool(
        re.search(rf"(?i)\b(?:{reading}|don't \w+|do not \w+|without \w+)\W+(?:the\W+)?$", before)
    )
