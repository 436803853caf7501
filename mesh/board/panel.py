"""A list of rows that draws only the lines on screen, so its length costs nothing."""

from datetime import datetime
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mesh.board.rows import Cell, Row
from mesh.workspace import now
from scanner.contracts.deadlines import describe_deadline

_COUNTDOWN_WIDTH = len("overdue by 23h 59m")
_TONES = {
    "success": ("verified", "done", "live"),
    "error": ("refuted", "overdue"),
    "warning": ("stale", "unverifiable", "untrusted", "problem", "cycle", "attempt", "approval"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}


class Panel(ScrollView, can_focus=True):
    """Cells become segments directly, so no text is ever read as markup."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"cursor", "muted", *_TONES}
    DEFAULT_CSS = """
    Panel {
        border-top: solid $foreground 30%; border-title-color: $foreground;
        border-title-style: bold; overflow-x: hidden; scrollbar-size-vertical: 1;
        &:focus { border-top: solid $accent; border-title-color: $accent; }
        & > .cursor { background: $primary 30%; text-style: bold; }
        & > .muted { color: $foreground 60%; }
        & > .success { color: $text-success; }
        & > .error { color: $text-error; }
        & > .warning { color: $text-warning; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "move(-1000000000)", show=False),
        Binding("end", "move(1000000000)", show=False),
    ]

    def __init__(self, name: str, title: str, empty: str) -> None:
        super().__init__(id=name)
        self.rows: tuple[Row, ...] = ()
        self.border_title = self._title = title
        self._empty, self._cursor = empty, 0
        self._widths: list[int] = []
        self._countdowns: list[str] = []

    @property
    def selected(self) -> Row | None:
        return self.rows[self._cursor] if self.rows else None

    def show(self, rows: tuple[Row, ...]) -> None:
        """Replace the rows.

        The cursor stays on its subject, so that a key never lands on a row that moved in.
        """
        if rows == self.rows:
            return
        before, self.rows = self.selected, rows
        same = [at for at, row in enumerate(rows) if before and row.key == before.key]
        self._widths = [
            max(map(_width, c)) for c in zip(*(r.cells[:-1] for r in rows), strict=True)
        ]
        count = sum(not row.is_closed for row in rows)
        self.border_title = f"{self._title} ({count:,})" if count else self._title
        self.virtual_size = Size(0, len(rows))
        target = min(same, key=lambda at: abs(at - self._cursor), default=self._cursor)
        self._select(target, reveal=self.has_focus and target != self._cursor)

    def tick(self) -> None:
        """Redraw if a countdown on screen has moved on."""
        top = self.scroll_offset.y
        cells = (cell for row in self.rows[top : top + self.size.height] for cell in row.cells)
        countdowns = [_spelled(cell) for cell in cells if isinstance(cell, datetime)]
        if countdowns != self._countdowns:
            self._countdowns = countdowns
            self.refresh()

    def action_move(self, lines: int) -> None:
        self._select(self._cursor + lines)

    def action_turn(self, pages: int) -> None:
        self._select(self._cursor + pages * self.size.height)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self._select(self.scroll_offset.y + offset.y)

    def on_focus(self) -> None:
        self._select(self._cursor)

    def render_line(self, y: int) -> Strip:
        at, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        if at >= len(self.rows):
            text = set_cell_size(f"  {self._empty}" if at == 0 else "", width)
            return Strip([Segment(text, self.get_component_rich_style("muted"))], width)
        row, is_cursor = self.rows[at], self.has_focus and at == self._cursor
        base = self.get_component_rich_style("cursor") if is_cursor else self.rich_style
        # The mark shows the cursor under NO_COLOR too.
        segments, room = [Segment("❯ " if is_cursor else "  ", base)], width - 2
        for cell, natural in zip(row.cells, self._widths, strict=False):
            text, size = _spelled(cell), min(natural, max(width // 4, _COUNTDOWN_WIDTH))
            tone = _TONE_OF.get(text.partition(" ")[0], "muted" if row.is_closed else None)
            segments.append(Segment(_fitted(text, size) + "  ", self._toned(base, tone)))
            room -= size + 2
        last = _fitted(_spelled(row.cells[-1]), max(room, 1))
        segments.append(Segment(last, self._toned(base, "muted" if row.is_closed else None)))
        return Strip(segments).crop_extend(0, width, base)

    def _toned(self, base: Style, tone: str | None) -> Style:
        return base + Style(color=self.get_component_rich_style(tone).color) if tone else base

    def _select(self, index: int, reveal: bool = True) -> None:
        self._cursor = max(min(index, len(self.rows) - 1), 0)
        if reveal:
            self.scroll_to_region(Region(0, self._cursor, 1, 1), animate=False, immediate=True)
        self.refresh()
        self.refresh_bindings()


def _spelled(cell: Cell) -> str:
    return describe_deadline(cell, now()) if isinstance(cell, datetime) else cell


def _width(cell: Cell) -> int:
    return _COUNTDOWN_WIDTH if isinstance(cell, datetime) else cell_len(cell)


def _fitted(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"
