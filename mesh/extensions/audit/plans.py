"""Split a plan into its tasks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mesh.extensions.audit.outline import Block, blocks_of, sentences_of
from mesh.extensions.audit.wording import is_order, is_order_to_make
from scanner.text.secrets import mask

_STEP = r"task|step|任务|步骤|작업|タスク"
_NUMBER = rf"(?i)(?:({_STEP})|phase|part|t)?\s*\d+(?:\.\d+)*[a-z]?(?:\s*[:：)–—-]|\.|\s|$)\s*"
_ASIDE = r"""(?ix) [\W\d]*+ (?:
    context | background | overview | summary | motivation | problem(?:[ ]statement)? | rationale
  | why | current[ ](?:state|behaviou?r) | assumptions? | constraints? | risks?
  | (?:open[ ])?questions | non-?[ ]?goals? | out[ ]of[ ]scope | deferred | alternatives(?:[ ]\w+)?
  | (?:locked[ ]|key[ ]|design[ ])?decisions | verification | (?:acceptance|success)[ ]criteria
  | (?:critical|key|relevant|affected)[ ]files | files(?:[ ]to[ ]\w+|[ ]\w+ed)? | tech[ ]stack
  | notes? | references? | timeline | schedule | estimates? | prerequisites | roll-?back(?:[ ]plan)?
  | 背景 | 风险 | 参考 | 배경 | 참고 | 概要
) (?:[ ](?:and|&|/)[ ]\w+)? \s*(?:\(.*\))? \W*"""
# These hold aims, checks and names, among which only an order to make something is a task.
_MIXED = (
    r"(?i)[\W\d]*(?:goals?|objectives?|testing(?: \w+)?|test plan|dependencies|validation steps)\W*"
)
_TASK_COLUMN = r"(?i)tasks?|steps?|work|items?|what|description|actions?|changes?|任务|작업|タスク"


@dataclass(frozen=True, slots=True)
class Task:
    text: str
    line: int
    ticked: bool | None = None


def tasks_in(text: str) -> list[Task]:
    """Return what the first reading that finds any task finds, the most explicit one first."""
    blocks = [block for block in blocks_of(mask(text)) if not re.match(r"~~.*~~", block.text)]
    body = [block for block in blocks if not _is_aside(block)]
    readings = (_listed(body), _sections(body), _sentences(body), _orders(blocks))
    return next(filter(None, map(list, readings)), [])


def _is_aside(block: Block) -> bool:
    if block.ticked is not None:
        return False
    titles = (*block.under, block.text) if block.kind == "heading" else block.under
    is_mixed = any(re.fullmatch(_MIXED, title) for title in block.under)
    return any(re.fullmatch(_ASIDE, title) for title in titles) or (
        is_mixed and not is_order_to_make(block.text)
    )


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
        elif block.kind == "prose" and (step := re.match(_NUMBER, block.text)) and step[1]:
            yield Task(block.text[step.end() :], block.line)


def _sections(blocks: list[Block]) -> Iterator[Task]:
    """Read headings such as "CSV export of orders", each with only prose below it."""
    headings = [(b, _inside(blocks, at)) for at, b in enumerate(blocks) if b.kind == "heading"]
    leaves = [b for b, inside in headings if b.depth > 1 and _is_prose(inside)]
    named = [block for block in leaves if not _is_label(block.text, 1)]
    return (Task(block.text, block.line) for block in named if len(named) > 1)


def _sentences(blocks: list[Block]) -> Iterator[Task]:
    """Read the orders in prose, or else a bare list with one task a line."""
    prose = [block for block in blocks if block.kind == "prose"]
    is_bare = len(prose) > 2 and not any(re.search(r"[.!?:;{}。]$", b.text) for b in prose)
    is_list = is_bare and any(is_order(block.text) for block in prose)
    for block in prose:
        orders = [block.text] if is_list else filter(is_order, sentences_of(block.text))
        yield from (Task(order, block.line) for order in orders)


def _orders(blocks: list[Block]) -> Iterator[Task]:
    """Yield the orders in a plan's summary. A short plan may be nothing but its summary."""
    for block in blocks:
        is_summary = any(re.fullmatch(r"(?i)summary|overview", title) for title in block.under)
        if is_summary and is_order(block.text):
            yield Task(block.text, block.line)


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
    return bool(inside) and (_is_label(item.text, 4) or any(b.ticked is not None for b in inside))


def _is_label(text: str, most_words: int) -> bool:
    return len(text.split()) <= most_words and not is_order(text)


def _is_prose(blocks: list[Block]) -> bool:
    return all(block.kind == "prose" for block in blocks)


def _is_numbered_heading(block: Block) -> bool:
    return block.kind == "heading" and block.depth < 7 and bool(re.match(_NUMBER, block.text))


def _task_title(heading: Block, inside: list[Block]) -> str | None:
    number = re.match(_NUMBER, heading.text)
    title = heading.text[number.end() :] if number else heading.text
    if any(map(_is_numbered_heading, inside)):
        return None
    if number and _is_label(title, 1) and title.isascii() and inside:
        # "Step 2: Backend" says nothing by itself.
        return sentences_of(inside[0].text)[0] if _is_prose(inside) else None
    if number and (number[1] or (is_order(title) and number[0][0].isdigit())):
        return title
    is_leaf = heading.depth > 1 and _is_prose(inside)
    return title if is_leaf and (number or is_order(title)) else None


def _task_column(titles: list[str]) -> int | None:
    named = [at for at, title in enumerate(titles) if re.fullmatch(_TASK_COLUMN, title)]
    return named[-1] if named else None
