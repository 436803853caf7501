"""The two screens that open over the board: a page to read, and a question."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, Static

from scanner.text.quote import printable


class Page(ModalScreen[bool]):
    DEFAULT_CSS = "Page { background: $background; & VerticalScroll { padding: 0 1; } }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter", "dismiss(False)", "Back")]

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(printable(self._text), markup=False)
        yield Footer()


class Consent(Page):
    """Shows in full what a row had to cut short, before the person agrees to it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)", "Yes")]


class Question(ModalScreen[str | None]):
    DEFAULT_CSS = """
    Question { align: center middle; }
    Question Vertical { width: 70; max-width: 100%; height: auto; border: round $accent; }
    Question Static { padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "Back")]

    def __init__(self, text: str, hint: str) -> None:
        super().__init__()
        self._text, self._hint = text, hint

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(printable(self._text), markup=False)
            yield Input(placeholder=self._hint)
            yield Static("Enter does it. Esc goes back.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())
