"""What a file says is there, or has been decided, one short statement at a time."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from mesh.extensions.audit.outline import Block, blocks_of, plain, sentences_of
from mesh.extensions.audit.plans import tasks_in

Source = Literal["contract", "decision", "lock", "skill", "agent", "plan", "memory", "file"]

STATEMENT_CHARS = 300

_LOCKED = r"(?<!un)(?<!not[ ])\b(?:locked|frozen)\b|🔒|锁定|鎖定|확정|確定事項|決定事項"
_LOCKED_SECTION = rf"""(?ix) (?=.*(?:{_LOCKED}))
    (?: .*(?:decision|choice|design|scope|constraint|决|決|결정|사항|[(\[])
      | [\W\d]*\w+(?:[ ]in)?\W*$ )
  | .*\b(?:(?:final|settled)[ ]decisions|plan[ ]lock|non-negotiables?|do[ ]not[ ]revisit)\b"""
_DEFERRED_SECTION = r"(?i)[\W\d]*(?:deferred|postponed|won't do|推迟|暂缓|延后|보류|見送り)"
_LOCKED_LINE = r"""(?ix)
    (?:^\W*(?:decision\W+)?locked(?:[ ]decision|[ ]in)?(?:[ ][\d-]+)?\s*[:：\])–—-]\W*
    | \s*[(\[]locked[^()\[\]]{0,20}[)\]] | 🔒\s* | \s[–—-]\s locked\W*$ )"""
_DEFERRED_LINE = (
    r"(?i)^\W*deferred\s*[:：\])]|[(\[]deferred\b|\b(?:is|are) deferred\b|[:–—-] deferred\b"
)
_TO_DO = r"""(?ix) [\W\d]*+ (?: to-?[ ]?dos? | next(?:[ ]steps?|[ ]up|(?=\W*$|:)) | ideas? | backlog
  | future | roadmap | wish[ ]?list | remaining | open[ ](?:items|questions|issues) | follow-?ups?
  | not[ ](?:done|started|yet) | out[ ]of[ ]scope | non-?goals? | fixme )\b"""
_NOT_DONE = r"""(?ix) \b(?: not[ ](?:yet|implemented|supported|started|built)
  | there[ ](?:is|are)[ ]no | (?:no|not|n't)\b[^.;]{0,60}\byet
  | still[ ](?:needs?|lacks?|missing) | we[ ](?:should|could|might) )\b"""


@dataclass(frozen=True, slots=True)
class Statement:
    source: Source
    file: str
    line: int | None
    text: str
    context: str = ""
    """Words that say what it is about: its file's name and the heading above it."""
    is_headline: bool = False
    """It sums up a whole file or piece of work, so it is worth comparing by meaning alone."""
    name: str = ""
    """Of the definition, skill or agent that it describes."""
    remark: str | None = None
    is_owed: bool = False
    """Another dialog has yet to deliver it."""


def statements_in(
    source: Source, file: str, text: str, fields: Mapping[str, object]
) -> Iterator[Statement]:
    """Read Markdown, given its frontmatter ``fields``."""
    stem = os.path.splitext(os.path.basename(file))[0]
    name = os.path.basename(os.path.dirname(file)) if stem.lower() == "skill" else stem
    blocks = blocks_of(text)
    summary = fields.get("description") or fields.get("summary")
    summary = plain(summary) if isinstance(summary, str) else ""
    if source in ("skill", "agent"):
        for purpose in _purposes(name, summary, blocks):
            yield Statement(source, file, None, purpose, source, True, name)
        return

    decided = _decisions(blocks, fields)
    for line, words in decided.items():
        yield Statement("decision", file, line, words[:STATEMENT_CHARS], name, True)
    if summary and not decided and not re.search(_NOT_DONE, summary):
        yield Statement(source, file, None, summary[:STATEMENT_CHARS], name, True)

    undecided = [block for block in blocks if block.line not in decided]
    yield from _statements_in_body(source, file, name, text, undecided)


def _statements_in_body(
    source: Source, file: str, name: str, text: str, blocks: list[Block]
) -> Iterator[Statement]:
    tasks = {task.line: task for task in tasks_in(text)} if source == "plan" else {}
    for block in blocks:
        if any(re.match(_TO_DO, title) for title in block.under):
            continue
        if task := tasks.get(block.line):
            yield Statement(source, file, block.line, task.text[:STATEMENT_CHARS], name, True)
            continue
        context = " ".join([name, *block.under[-1:]]).strip()
        for sentence in _reports_in(block):
            yield Statement(source, file, block.line, sentence[:STATEMENT_CHARS], context, False)


def _purposes(name: str, summary: str, blocks: list[Block]) -> Iterator[str]:
    """Yield what a skill or an agent is for.

    A skill's body is how it works. What it is for stands in its description.
    """
    prose = (block.text for block in blocks if block.kind != "heading")
    summary = summary or next(prose, name)
    for part in dict.fromkeys([summary, sentences_of(summary)[0]]):
        yield f"{name.replace('-', ' ')}: {part}"[:STATEMENT_CHARS]


def _decisions(blocks: list[Block], fields: Mapping[str, object]) -> dict[int, str]:
    status = str(fields.get("status")).strip().lower()
    locked = str(fields.get("locked")).strip().lower()
    is_locked = status == "locked" or locked in ("true", "yes")
    return {block.line: words for block in blocks if (words := _decision(block, is_locked))}


def _reports_in(block: Block) -> list[str]:
    if block.kind == "heading" or block.ticked is False:
        return []
    return list(filter(_tells_of_something, sentences_of(block.text)))


def _decision(block: Block, is_locked: bool) -> str | None:
    """Return the decision that ``block`` locks, if it does."""
    if block.kind == "heading" or (block.kind == "row" and block.depth == 0):
        return None
    if re.search(_DEFERRED_LINE, block.text):
        return block.text
    if any(re.match(_DEFERRED_SECTION, title) for title in block.under):
        return f"Deferred: {block.text}"
    text = re.sub(_LOCKED_LINE, "", block.text)
    is_marked = text != block.text or any(re.match(_LOCKED_SECTION, t) for t in block.under)
    text = re.sub(r"\s*\|\s*", ": ", text) if block.kind == "row" else text
    return text if is_locked or is_marked else None


def _tells_of_something(sentence: str) -> bool:
    return len(sentence) > 11 and not (re.match(_TO_DO, sentence) or re.search(_NOT_DONE, sentence))
