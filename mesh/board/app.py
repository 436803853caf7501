"""The board: four panels, and the keys that act on the selected row."""

import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Footer, Static

from mesh.board import actions
from mesh.board.details import describe, report_page
from mesh.board.panel import Panel
from mesh.board.rows import Row, Snapshot
from mesh.board.screens import Consent, Page, Question
from mesh.board.updates import RESTART, Follower
from mesh.dialogs.caller import Caller, identify
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.upgrades import require_current
from mesh.workspace import Workspace
from scanner.errors import MeshError
from scanner.text.quote import one_line, printable

Work = Callable[[Workspace, Caller, Row], str]

_PANELS = (
    ("needs", "Needs you", "Nothing."),
    ("contracts", "Contracts", "None."),
    ("dialogs", "Dialogs", "None yet. Start a session, or run `mesh join`."),
    ("claims", "Claims", "None."),
)
_ON_A_ROW = ("verify", "extend", "cancel", "dismiss", "approve", "reject")


@dataclass
class Arrival(Message):
    """Carries a thread's result to the thread that draws."""

    apply: Callable[[], object]


class Board(App[None]):
    TITLE = "mesh board"
    ENABLE_COMMAND_PALETTE = False
    CSS = "#headline { height: 1; padding: 0 1; text-style: bold; background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        *(Binding(name[0], f"on_row('{name}')", name.title()) for name in _ON_A_ROW),
        Binding("p", "report", "Report"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._headline = Static("Dialog Mesh · reading…", id="headline", markup=False)
        self._panels = {name: Panel(name, title, empty) for name, title, empty in _PANELS}
        self._follower = Follower(home, partial(self._later, self._show))

    def compose(self) -> ComposeResult:
        yield self._headline
        yield from self._panels.values()
        yield Footer()

    def on_mount(self) -> None:
        self._follower.start()
        for panel in self._panels.values():
            self.set_interval(1, panel.tick)

    def on_unmount(self) -> None:
        self._follower.stop()

    def on_resize(self) -> None:
        self.call_later(self._share_height)

    def on_arrival(self, arrival: Arrival) -> None:
        arrival.apply()

    @property
    def selected(self) -> Row | None:
        return self.focused.selected if isinstance(self.focused, Panel) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Say whether a key applies to the selected row. The footer offers only those that do."""
        row = self.selected
        if action == "on_row":
            return bool(row and parameters[0] in row.actions)
        return action != "open" or row is not None

    def action_open(self) -> None:
        if row := self.selected:
            self._start(describe, row, self._open_page)

    def action_report(self) -> None:
        self._start(report_page, self.selected or Row("", "", ()), self._open_page)

    def action_on_row(self, name: str) -> None:
        if not (row := self.selected):
            return
        title = f"{row.subject}\n{one_line(str(row.cells[-1]), 200)}"
        if name == "verify":
            self._tell(f"Running the command of {row.subject}…")
            self._start(actions.verify, row, self._open_page)
        elif name == "extend":
            self._ask(Question(f"Extend {title}", "2h, 3d or a date"), actions.extend, row)
        elif name == "cancel":
            self._ask(Question(f"Cancel {title}", "Why (optional)"), actions.cancel, row)
        elif name == "approve":
            self._start(describe, row, partial(self._seek_approval, row))
        else:
            self._start(actions.dismiss if name == "dismiss" else actions.reject, row, self._tell)

    def _show(self, news: Snapshot | str) -> None:
        if isinstance(news, str):
            self._headline.update(f"Dialog Mesh · not up to date: {one_line(news)}")
            return
        hint = "paused until `mesh resume`" if news.paused else "Tab moves between panels"
        self._headline.update(f"Dialog Mesh · {hint}")
        for name, panel in self._panels.items():
            panel.show(news.panels[name])
        self._share_height()

    def _share_height(self) -> None:
        """Divide the screen among the panels.

        A short panel takes the lines that it needs, and the long ones share the rest.
        """
        room, panels = self.size.height - 2, self._panels.values()
        for done, panel in enumerate(sorted(panels, key=lambda panel: len(panel.rows))):
            height = max(min(len(panel.rows) + 1, room // (len(panels) - done)), 2)
            panel.styles.height = height
            room -= height

    def _ask(
        self, question: Question, work: Callable[[Workspace, Caller, Row, str], str], row: Row
    ) -> None:
        def answered(answer: str | None) -> None:
            if answer is not None:
                self._start(
                    lambda workspace, caller, _: work(workspace, caller, row, answer),
                    row,
                    self._tell,
                )

        self.push_screen(question, answered)

    def _seek_approval(self, row: Row, text: str) -> None:
        def answered(agrees: bool | None) -> None:
            if agrees:
                self._start(actions.approve, row, self._tell)

        what = "work" if row.kind == "contract" else "memory"
        self.push_screen(Consent(f"Approve this {what}?\n\n{text}"), answered)

    def _open_page(self, text: str) -> None:
        self.push_screen(Page(text))

    def _tell(self, text: str) -> None:
        self.notify(printable(text), markup=False)

    def _warn(self, text: str) -> None:
        self.notify(printable(text), severity="error", timeout=10, markup=False)

    def _later(self, receive: Callable[..., object], value: object) -> None:
        with contextlib.suppress(RuntimeError):
            self.post_message(Arrival(partial(receive, value)))

    def _start(self, work: Work, row: Row, receive: Callable[[str], None]) -> None:
        def run() -> None:
            try:
                require_current(RESTART)
                workspace = Workspace(self._home)
                with contextlib.closing(workspace.catalog):
                    self._later(receive, work(workspace, identify(workspace), row))
            except Exception as error:
                if not isinstance(error, MeshError | OSError):
                    log_failure(self._home, "board")
                self._later(self._warn, str(error))
            self._follower.nudge()

        # Textual's own workers are joined at exit, and quitting must not wait for a run.
        threading.Thread(target=run, daemon=True).start()
