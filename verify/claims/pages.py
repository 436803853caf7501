"""The layout of a note: which lines are prose, which are code, and what stands over them."""

import re
from bisect import bisect_right

from scanner.notes import frontmatter, markdown
from scanner.notes.markdown import Fence
from verify.claims.markup import is_command, mark
from verify.claims.phrases import phrases_for

_NOT_PROSE_KEY = r"(?i)( *+(?:- )?)[\"']?(?:contracts?|claims|deliverable|check)[\"']? *+:"
_STARTS_BLOCK = r"\s*+(?:[-*+•] |\d++[.)] |[#|>✅❌✔✓]|\*\*|[\w -]{1,24}[:：]|`{3}|~{3}|$)"
_ITEM = r"\s*+(?:[-*+•] |\d++[.)] |\|)"
_LONGEST_WRAP = 4
_FURTHEST_LEAD_IN = 30


class Page:
    """Lines are numbered from 0."""

    def __init__(self, text: str) -> None:
        self._body = frontmatter.lines_before_body(text)
        document = markdown.parse(text, self._body)
        self.lines = document.lines
        self.fences = document.fences
        self._headings = document.headings
        self._blank_declarations()

    def heading_over(self, index: int) -> str:
        """The text of the nearest heading above line ``index``, unless that line is one."""
        before = bisect_right(self._headings, index, key=lambda heading: heading.first)
        if not before or index <= self._headings[before - 1].last:
            return ""
        return self._headings[before - 1].text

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
        heading = f"# {self.heading_over(index)}"
        labels = (mark(label[:200]).text for label in (heading, self._lead_in(index)))
        return any(phrases_for(label).plan.search(label) for label in labels)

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
        commands = {}
        index = fence.first + 1
        body = self.lines[index : min(fence.last, index + 200)]
        for line in re.split(r"(?<!\\)\n", "\n".join(body)):
            code = re.sub(r"^\s*+(?:\([\w.-]+\) )?[$%❯] |\s++#.*$", "", line[:1000]).strip()
            is_output = re.match(r"[>#]|\S*:\s|\S++ \.{3}|\S+\.py [.sxFE]", code)
            if not is_output and is_command(code):
                commands[index] = code
            index += line.count("\n") + 1
        return commands

    def _continues(self, index: int) -> bool:
        if not self._body < index < len(self.lines) or index - 1 in self.fences:
            return False
        before = self.lines[index - 1].rstrip()
        is_wrapped = 40 < len(before) < 200 and before[0] not in "#|" and before[-1] not in ".。!?:"
        return is_wrapped and not re.match(_STARTS_BLOCK, self.lines[index])

    def _lead_in(self, index: int) -> str:
        is_row = self.lines[index].lstrip().startswith("|")
        is_item = re.match(_ITEM, self.lines[index])
        for other in range(index - 1, max(index - _FURTHEST_LEAD_IN, self._body - 1), -1):
            line = self.lines[other].strip()
            if is_row and re.match(r"\|?[ :]*+-{2}", line):
                return self.lines[other - 1]
            is_sibling = (
                is_item and re.match(_ITEM, line) and self._indent(other) >= self._indent(index)
            )
            if not line or is_sibling or (is_item and self._indent(other) > self._indent(index)):
                continue
            is_label = line.rstrip("*").endswith((":", "：")) or re.fullmatch(
                r"\*\*[^*]+\*\*", line
            )
            is_report = re.match(r"(?i)\W*(?:re-?)?ran\b", line)
            return line[-120:].rpartition(". ")[2] if is_label and not is_report else ""
        return ""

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
            unquoted = re.sub(r"""^( *+[\w-]++: ++)(["'])(.*)\2\s*+$""", r"\1\3", line)
            self.lines[index] = unquoted if depth is None and not line.startswith("name:") else ""
