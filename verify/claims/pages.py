"""The layout of a note: which lines are prose, which are code, and what stands over them."""

import re
from bisect import bisect_right
from functools import cached_property

from scanner.text import markdown
from scanner.text.markdown import Document, Fence
from verify.claims.markup import is_command, mark
from verify.claims.phrases import phrases_for
from verify.claims.plans import announces_a_plan, reports_progress

_NOT_PROSE_KEY = r"(?i)( *+(?:- )?)[\"']?(?:contracts?|claims|deliverable|check)[\"']? *+:"
_STARTS_BLOCK = r"\s*+(?:[-*+•] |\d++[.)] |[#|>✅❌✔✓]|\*\*|[\w -]{1,24}[:：]|`{3}|~{3}|$)"
_ITEM = r"\s*+(?:[-*+•] |\d++[.)] |\|)"
_FENCE_MARKS = ("```", "~~~")
_HEADING = r"[\s>]*+(?:(?:[-*+]|\d++[.)]) ++)?#"
_NESTED_FENCE = r"[\s>*+\d.)-]++(?:```|~~~)"
_UNDERLINE = r"[\s>]*+(?:-++|=++)\s*+$"
_LONGEST_WRAP = 4
_FURTHEST_LEAD_IN = 30
_TABLE_RULE = r"\s*+\|?[ :]*+-{2}"
_REMARK = r"\s++(?:#|→|->|=>|[—–✅✔✓]).*$|\s{2,}+(?i:pass|ok\b|clean|green|\d|\().*$"


class Page:
    """Lines are numbered from 0."""

    def __init__(self, text: str) -> None:
        self._body = _lines_before_body(text)
        self.lines = text.split("\n")
        marker = min((text.find(mark) for mark in _FENCE_MARKS if mark in text), default=None)
        self._first_marker = len(self.lines) if marker is None else text.count("\n", 0, marker)
        if "<!--" in text:
            self._document = markdown.parse(text, self._body)
            self.lines = self._document.lines
        self._commands: dict[Fence, dict[int, str]] = {}
        self._blank_declarations()

    @cached_property
    def _document(self) -> Document:
        """Parsing costs more than all the rest, so it is put off, and sees only the outline."""
        return markdown.parse("\n".join(_outline(self.lines)), self._body)

    def fence_at(self, index: int) -> Fence | None:
        return self._document.fences.get(index) if index >= self._first_marker else None

    def heading_over(self, index: int) -> str:
        """The text of the nearest heading above line ``index``, unless that line is one."""
        headings = self._document.headings
        before = bisect_right(headings, index, key=lambda heading: heading.first)
        if not before or index <= headings[before - 1].last:
            return ""
        return headings[before - 1].text

    def is_label(self, index: int) -> bool:
        """Whether the line is written as a heading or a lead-in."""
        line = self.lines[index].strip()
        is_bold = re.fullmatch(r"(?:- )?\*\*[^*]+\*\*", line)
        return line.startswith("#") or line.rstrip("*").endswith((":", "：")) or bool(is_bold)

    def block_below(self, index: int) -> list[int]:
        """The lines of the list or code block that line ``index`` introduces."""
        first = self.neighbour(index, 1)
        if first is None:
            return []
        if fence := self.fence_at(first):
            return list(self.commands_in(fence))
        is_item = re.match(_ITEM, self.lines[index])
        least = self._indent(index) + 1 if is_item else 0
        items = []
        for other in range(first, min(first + _FURTHEST_LEAD_IN, len(self.lines))):
            line = self.lines[other]
            if self._indent(other) < least or not line.strip():
                break
            if re.match(_ITEM, line):
                if self._indent(other) == self._indent(first):
                    items.append(other)
            elif not items or not self._indent(other):
                break
        return items

    def block_above(self, index: int) -> list[int]:
        """The lines of the item, list or code block that line ``index`` comments on."""
        last = self.neighbour(index, -1)
        if last is None:
            return []
        if fence := self.fence_at(last):
            return list(self.commands_in(fence))
        if self._indent(last) < self._indent(index) or re.match(
            r"(?i)\W*+command", self.lines[last]
        ):
            return [last]
        if re.match(_ITEM, self.lines[index]):
            return []
        first = last + 1
        while first > max(last - _FURTHEST_LEAD_IN, 0) and re.match(_ITEM, self.lines[first - 1]):
            first -= 1
        return list(range(first, last + 1))

    def is_titles(self, index: int) -> bool:
        """Whether the line is the first of a table, which names its columns."""
        below = self.lines[index + 1] if index + 1 < len(self.lines) else ""
        return "|" in self.lines[index] and "|" in below and bool(re.match(_TABLE_RULE, below))

    def cells(self, index: int) -> dict[str, str]:
        """The cells of a table's row, by the titles of their columns."""
        if not self.lines[index].lstrip().startswith("|"):
            return {}
        titles, cells = (row.split("|") for row in (self.lead_in(index), self.lines[index]))
        return {title.strip(" *"): cell.strip() for title, cell in zip(titles, cells, strict=False)}

    def passage(self, index: int) -> range:
        """The lines that were wrapped together with line ``index``."""
        first = last = index
        while index - first < _LONGEST_WRAP and self._continues(first):
            first -= 1
        while last - index < _LONGEST_WRAP and self._continues(last + 1):
            last += 1
        return range(first, last + 1)

    def is_planned(self, index: int) -> bool:
        """Whether a box, heading, lead-in or column says that line ``index`` isn't a report."""
        line = self.lines[index]
        if box := re.match(r"[\s>]*+(?:[-*+]|\d++\.) \[([ xX])\]", line):
            return box[1] == " "
        heading = self.heading_over(index)
        if announces_a_plan(heading) and not reports_progress(self._wrapped(index), heading):
            return True
        return announces_a_plan(self.lead_in(index))

    def is_retracted(self, last: int) -> bool:
        following = self.neighbour(last, 1)
        if following is None or re.match(_ITEM, self.lines[following]):
            return False
        text = mark(self.lines[following][:200]).text
        return phrases_for(text).retraction.search(text.partition(". ")[0]) is not None

    def neighbour(self, index: int, step: int) -> int | None:
        """The next line in that direction, across one blank line."""
        for other in (index + step, index + 2 * step):
            if 0 <= other < len(self.lines) and self.lines[other].strip():
                return other
        return None

    def commands_in(self, fence: Fence) -> dict[int, str]:
        """The checks in a code block, by line."""
        if fence not in self._commands:
            self._commands[fence] = self._find_commands(fence)
        return self._commands[fence]

    def _find_commands(self, fence: Fence) -> dict[int, str]:
        commands = {}
        index = fence.first + 1
        body = self.lines[index : min(fence.last, index + 200)]
        for line in re.split(r"(?<!\\)\n", "\n".join(body)):
            code = re.sub(r"^\s*+(?:\([\w.-]+\) )?[$%❯] ", "", line[:1000])
            code = re.sub(rf"(?<!\s)(?:{_REMARK})", "", code).strip()
            is_output = re.match(r"[>#]|\S*:\s|\S++ \.{3}|\S+\.py [.sxFE]", code)
            is_output = is_output or re.search(r" v\d++\.\d|[a-z]\.{3}$| compiled ", code)
            if not is_output and is_command(code):
                commands[index] = code
            index += line.count("\n") + 1
        return commands

    def _wrapped(self, index: int) -> str:
        return " ".join(self.lines[other] for other in self.passage(index))

    def _continues(self, index: int) -> bool:
        if not self._body < index < len(self.lines) or self.fence_at(index - 1):
            return False
        before = self.lines[index - 1].rstrip()
        is_wrapped = 40 < len(before) < 200 and before[0] not in "#|" and before[-1] not in ".。!?:"
        return is_wrapped and not re.match(_STARTS_BLOCK, self.lines[index])

    def lead_in(self, index: int) -> str:
        """The label that introduces the line, its list or its code block; for a row, the titles."""
        if fence := self.fence_at(index):
            index = fence.first
        is_row = self.lines[index].lstrip().startswith("|")
        is_item = re.match(_ITEM, self.lines[index])
        for other in range(index - 1, max(index - _FURTHEST_LEAD_IN, self._body - 1), -1):
            line = self.lines[other].strip()
            if is_row and re.match(_TABLE_RULE, line):
                return self.lines[other - 1]
            is_sibling = (
                is_item and re.match(_ITEM, line) and self._indent(other) >= self._indent(index)
            )
            if not line or is_sibling or (is_item and self._indent(other) > self._indent(index)):
                continue
            is_label = line.rstrip("*").endswith((":", "：")) or re.fullmatch(
                r"\*\*[^*]+\*\*", line
            )
            return line[-120:].rpartition(". ")[2] if is_label else ""
        return ""

    def are_peers(self, one: int, other: int) -> bool:
        """Whether they are separate items or paragraphs, of which neither introduces the other."""
        first, second = sorted((one, other))
        if self.lines[first].startswith("#"):
            return True
        if self._indent(second) < self._indent(first) and re.match(_ITEM, self.lines[second]):
            return True
        if self.is_label(first) or self._indent(first) != self._indent(second):
            return False
        return second - first > 1 or re.match(_ITEM, self.lines[second]) is not None

    def _indent(self, index: int) -> int:
        return len(self.lines[index]) - len(self.lines[index].lstrip())

    def _blank_declarations(self) -> None:
        """Blank what frontmatter declares rather than says."""
        depth = None
        for index, line in enumerate(self.lines[: max(self._body - 1, 0)]):
            indent = self._indent(index)
            is_inside = depth is not None and (
                not line.strip() or indent > depth or (indent == depth and line[indent] == "-")
            )
            if not is_inside:
                key = re.match(_NOT_PROSE_KEY, line)
                depth = len(key[1]) if key else None
            # The quotes round a YAML value are no quotation.
            quoted = re.match(r"""( *+[\w-]++: ++)(["'])(.*)\2\s*+$""", line)
            unquoted = quoted[1] + quoted[3] if quoted else line
            self.lines[index] = unquoted if depth is None and not line.startswith("name:") else ""


def _lines_before_body(text: str) -> int:
    if not text.lstrip("\ufeff").lstrip().startswith("---"):
        return 0
    # PyYAML is slow to import, and a final message has no frontmatter.
    from scanner.text import frontmatter

    return frontmatter.lines_before_body(text)


def _outline(lines: list[str]) -> list[str]:
    """``lines`` with blanks for those that can't begin or end a heading or a code block."""
    outline = [""] * len(lines)
    paragraph = 0
    for index, line in enumerate(lines):
        if not line.strip():
            paragraph = index + 1
        elif re.match(_UNDERLINE, line):
            outline[paragraph : index + 1] = lines[paragraph : index + 1]
            paragraph = index + 1
        elif line.startswith(_FENCE_MARKS) or ("#" in line and re.match(_HEADING, line)):
            outline[index] = line
        elif ("```" in line or "~~~" in line) and re.match(_NESTED_FENCE, line):
            # A block in a list or quotation ends with it, so every line matters.
            return lines
    return outline
