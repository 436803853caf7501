"""Split a plan into its tasks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recall.audit.outline import Block, blocks_of, sentences_of
from recall.audit.wording import is_order
from scanner.masking import mask

_NUMBER = r"(?i)(?:(task|step|任务|步骤|작업|タスク)|phase|part)?\s*\d+(?:\.\d+)*[a-z]?(?:\s*[:：)–—-]|\.|\s)\s*"
_ASIDE = r"""(?ix) [\W\d]*+ (?:
    context | background | overview | summary | motivation | problem(?:[ ]statement)? | rationale
  | why | current[ ](?:state|behaviou?r) | assumptions? | constraints? | risks? | notes? | references?
  | (?:open[ ])?questions | non-?[ ]?goals? | out[ ]of[ ]scope | deferred | alternatives(?:[ ]\w+)?
  | (?:locked[ ]|key[ ]|design[ ])?decisions | verification | (?:acceptance|success)[ ]criteria
  | (?:critical|key|relevant|affected)[ ]files | files(?:[ ]to[ ]\w+|[ ]\w+ed)? | tech[ ]stack
  | 背景 | 风险 | 参考 | 배경 | 참고 | 概要
) (?:[ ](?:and|&|/)[ ]\w+)? \s*(?:\(.*\))? \W*"""
_TASK_COLUMN = r"(?i)tasks?|steps?|work|items?|what|description|actions?|changes?|任务|작업|タスク"


@dataclass(frozen=True, slots=True)
class Task:
    text: str
    line: int
    ticked: bool | None = None


def tasks_in(text: str) -> list[Task]:
    """Return the headings, list items and table rows that ask for work, else such sentences."""
    blocks = [block for block in blocks_of(mask(text)) if not _is_aside(block)]
    tasks = list(_listed(blocks))
    return tasks or [
        Task(sentence, block.line)
        for block in blocks
        if block.kind == "prose"
        for sentence in filter(is_order, sentences_of(block.text))
    ]


def _is_aside(block: Block) -> bool:
    titles = (*block.under, block.text) if block.kind == "heading" else block.under
    return block.ticked is None and any(re.fullmatch(_ASIDE, title) for title in titles)


def _listed(blocks: list[Block]) -> Iterator[Task]:
    at, column = 0, None
    while at < len(blocks):
        block, inside = blocks[at], _inside(blocks, at)
        at += 1
        if block.kind == "row":
            cells = [cell.strip() for cell in block.text.split("|")]
            if block.depth == 0:
                column = _task_column(cells)
            elif column is not None and any(cells[column : column + 1]):
                yield Task(cells[column], block.line)
        elif block.kind == "item" and not _is_group(block, inside):
            yield Task(block.text, block.line, block.ticked)
            at += len(inside)
        elif block.kind == "heading" and (title := _task_title(block, inside)):
            yield Task(title, block.line)
            at += len(inside)


def _inside(blocks: list[Block], at: int) -> list[Block]:
    """Return a heading's section, or the items nested in an item."""
    outer, end = blocks[at], at + 1
    while outer.kind in ("heading", "item") and end < len(blocks):
        is_same_kind = blocks[end].kind == outer.kind
        if (
            blocks[end].depth <= outer.depth + (outer.kind == "item")
            if is_same_kind
            else (outer.kind == "item")
        ):
            break
        end += 1
    return blocks[at + 1 : end]


def _is_group(item: Block, inside: list[Block]) -> bool:
    """Tell "Backend:" with tasks below it from a task with its details below it."""
    is_label = len(item.text.split()) <= 4 and not is_order(item.text)
    return bool(inside) and (is_label or any(block.ticked is not None for block in inside))


def _task_title(heading: Block, inside: list[Block]) -> str | None:
    number = re.match(_NUMBER, heading.text)
    title = heading.text[number.end() :] if number else heading.text
    if any(b.kind == "heading" and b.depth < 7 and re.match(_NUMBER, b.text) for b in inside):
        return None
    if number and (number[1] or (is_order(title) and number[0][0].isdigit())):
        return title
    is_leaf = heading.depth > 1 and all(block.kind == "prose" for block in inside)
    return title if is_leaf and (number or is_order(title)) else None


def _task_column(titles: list[str]) -> int | None:
    named = [at for at, title in enumerate(titles) if re.fullmatch(_TASK_COLUMN, title)]
    return named[-1] if named else None
