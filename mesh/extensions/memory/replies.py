"""Read the person's answer to a list of candidates, in English or Korean."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Action = Literal["save", "discard", "revise"]

HOW = "A saves all, A 1,3 saves those, B NOTE saves with a note, C saves nothing"

_NUMBERS = r"(\d{1,4}번?(?:(?:[ ,]++|[ ,]++and )\d{1,4}번?)*+)"
_ID = r"mem_[0-9a-f]{8}"
_WORDS: tuple[tuple[Action, bool, str], ...] = (
    ("save", True, r"a"),
    ("discard", True, r"c"),
    ("save", False, r"(?:yes|y|yep|yeah|ok|okay|sure)(?:,? (?:please|save(?: it| them| all)?))?"),
    ("save", False, r"(?:approved?|confirm|save)(?: it| them| all)?(?:,? please)?"),
    ("save", False, r"네|예|응|좋아요?|그래요?|(?:[네예응],? )?(?:모두 |전부 )?(?:승인|저장|확인)"),
    (
        "discard",
        False,
        r"no(?:,? thanks)?|n|nope|cancel|stop|reject|아니[요오]?|아뇨|취소|중단|거절",
    ),
    ("revise", False, r"audit|revise|correct|수정|검토"),
)
_POLITE = r"(?:해|해 ?줘|해 ?주세요|합니다|할게요?)?"
_QUESTION = r"[?？]|\b(?:let me know|shall i|should i|want me to)\b|까요|알려 ?주세요"
_SAVING = r"\b(?:save|store|approve|keep|add|record|accept)"
_ABOUT_MEMORY = (
    rf"{_ID}|\bremember (?:it|this|that|these|them|those|both)\b"
    rf"|{_SAVING}\b.{{0,80}}\b(?:candidates?|memor(?:y|ies)(?! (?:leak|usage|limit|cache)))\b"
    r"(?<! in memory)|기억(?:할|해)|(?:후보|메모리[에로]).{0,20}(?:저장|승인|추가)"
)
_ABOUT_IT = (
    rf"{_SAVING}(?: (?:it|this|that|these|them|those|both|all|the))?(?: (?:two|three|\d))?"
    r"(?: (?:as )?(?:a )?(?:rules?|skills?|knowledge))?(?: now)? ?[?？]"
    r"|(?:^|규칙[을으]로? |이대로 |모두 )(?:저장|승인)"
)
_OUR_MENU = r"(?i:save|approve|accept|all\b|저장|승인|모두|전부)"


@dataclass(frozen=True, slots=True)
class Reply:
    action: Action
    numbers: tuple[int, ...] = ()
    note: str = ""
    is_letter: bool = False
    """Spelled as our menu has it, which is all that the terminal accepts."""
    ids: tuple[str, ...] = ()


def read_reply(text: str) -> Reply | None:
    """Return nothing unless the whole of ``text`` is an answer."""
    line = " ".join(unicodedata.normalize("NFKC", text[:4000]).split())
    bare = line.lower().rstrip(".! ")
    if noted := re.fullmatch(rf"(?i)b[:,]? (?:{_NUMBERS} )?(.+)", line):
        if re.fullmatch(_NUMBERS, line[2:]):
            return Reply("save", _numbers(line), is_letter=True)
        return Reply("save", _numbers(noted[1]), noted[2], is_letter=True)
    if named := re.fullmatch(rf"(approve|승인|reject|거절)(?:[ ,]++{_ID})++", bare):
        is_saved = named[1] in ("approve", "승인")
        return Reply("save" if is_saved else "discard", ids=tuple(re.findall(_ID, bare)))
    if some := re.fullmatch(rf"(a|approve|save|승인|저장) ?{_NUMBERS}", bare):
        return Reply("save", _numbers(some[2]), is_letter=some[1] == "a")
    if some := re.fullmatch(rf"{_NUMBERS}만? (?:승인|저장){_POLITE}", bare):
        return Reply("save", _numbers(some[1]))
    for action, is_letter, pattern in _WORDS:
        if re.fullmatch(f"(?:{pattern}){_POLITE}", bare):
            return Reply(action, is_letter=is_letter)
    return None


def last_question(message: str) -> str | None:
    sentences = re.split(r"\n|(?<=[.!?？]) ", message[-8000:].lower().replace("*", ""))
    questions = [sentence.strip() for sentence in sentences if re.search(_QUESTION, sentence)]
    return questions[-1] if questions else None


def is_about_memory(question: str, just_proposed: bool) -> bool:
    """Say whether the agent's question is about saving the candidates.

    A bare "Save it?" is about the candidates only in the turn that proposed them.
    """
    patterns = (_ABOUT_MEMORY, _ABOUT_IT) if just_proposed else (_ABOUT_MEMORY,)
    return any(re.search(pattern, question) for pattern in patterns)


def offers_letters(message: str) -> bool:
    """Say whether the agent put a choice between A and B of its own, rather than repeat ours."""
    tail = re.sub("[*`]", "", message[-8000:])
    listed = rf"(?:^[- ]{{0,4}}|[ (])A[).:] (?!{_OUR_MENU})"
    return bool(re.search(rf"(?m)\b[Oo]ption A\b|\bA,? or B\b(?!,? or C)|A안|{listed}", tail))


def _numbers(text: str | None) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text or "")))
