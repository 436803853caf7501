"""Claims made by one result for a whole list or block of checks, such as "Passed:" over it."""

import re
from collections.abc import Iterator

from verify.claims.doubts import is_doubtful
from verify.claims.languages.english import TICKS
from verify.claims.pages import Block
from verify.claims.results import Result, results_in
from verify.claims.sentences import BULLET, Sentence, read, split, without_remarks
from verify.claims.statements import Statement, statements_in
from verify.claims.transcripts import commands_in

_OPENS_A_LIST = r"(?: (?:again|\w+ly|(?:in|on|at|from|after|with|for|this) [^:]{1,50}))?\W*+$"
_ONLY_A_RESULT = (
    r"\W*+(?:(?:result|status|outcome|[结結]果|결과)s? ?:\W*+)?(?:(?:all|both|everything)"
    r"(?: \d+| of the\w*(?: above)?)?(?: checks| commands)? )?(?:are |is |全部|均|すべて|모두 )?"
)
# "Second pass:", "To clean:" and "✅ Done" report nothing.
_NOT_A_RESULT = rf"(?<!^)(?<!all )(?<!both )(?<!these )(?<!s )(?:pass|clean)\b|[{TICKS}]|verified"


def listed_checks(block: Block) -> Iterator[tuple[Block, int, Statement]]:
    """Yield the checks for which ``block`` gives the result, each with its block and line."""
    sources = [source for _, source in split(block.text)] or [""]
    sentence = read(sources[-1] if block.is_label else sources[0])
    is_mixed = re.search(sentence.phrases.not_run, sentence.text)
    for result in [] if is_mixed else results_in(sentence)[-1:]:
        items = _listed(result, sentence, block)
        for item in items if items and not is_doubtful(result, result.start, sentence) else ():
            for line, statement in () if item.is_planned else _unjudged_checks(item):
                if statement.kind and result.kind in (None, statement.kind):
                    yield item, line, statement


def _listed(result: Result, sentence: Sentence, block: Block) -> list[Block]:
    """Return the items or the code block under ``block``, or those that it comments on."""
    text, after, last = sentence.text, sentence.text[result.end :], block.previous
    if block.is_label:
        is_noun = re.compile(_NOT_A_RESULT).match(text, result.verb)
        is_last = re.match(_OPENS_A_LIST, without_remarks(after))
        return list(block.children()) if is_last and not is_noun else []
    is_alone = (
        re.match(r"(?: passed| successfully)? ?(?:$|[.。,;(])", after) and not sentence.checks
    )
    if not last or not is_alone or not re.fullmatch(_ONLY_A_RESULT, text[: result.verb]):
        return []
    is_its_remark = block.parent is last and (block.is_item or block.lines[0].startswith(" "))
    if is_its_remark or last.is_code or re.match(r"(?i)\W*+command", last.text):
        return [last]
    items: list[Block] = []
    while last and last.is_item and not block.is_item:
        items.insert(0, last)
        last = last.previous
    return items


def _unjudged_checks(item: Block) -> Iterator[tuple[int, Statement]]:
    commands = commands_in(item).items() if item.is_code else ()
    lines = [(line, f"`{one}` ({item.lines[line].partition(' #')[2]})") for line, one in commands]
    for line, words in lines if item.is_code else [(0, re.sub(BULLET, "", item.text))]:
        if not statements_in(read(words)):
            yield from ((line, one) for one in statements_in(read(f"ok: {words}")))
