"""Something that we could not read or deliver, and the id by which it is dismissed."""

from dataclasses import dataclass
from enum import StrEnum

from scanner.hashing import short_hash

# In format version 1 a problem's id was a hash of its message, and dismissals hold such ids.
# When you reword a message, add the new words here with the ones that they replace.
_FIRST_WORDING: dict[str, str] = {
    "Fix it.": "Mend it.",
    "Fix that line.": "Mend that line.",
    "or fix the id.": "or mend the id.",
}


class Reason(StrEnum):
    FILE = "file"
    """It can't be read at all."""
    FRONTMATTER = "frontmatter"
    CONTRACT = "contract"
    CLAIM = "claim"
    NO_SUCH_DIALOG = "no_such_dialog"
    UNOPENED = "unopened"
    """A note speaks of a contract that none opens."""
    SETTING = "setting"
    UNTRUSTED_SETTING = "untrusted_setting"
    JOURNAL = "journal"
    SYNC = "sync"
    HELD_BACK = "held_back"
    """A note is kept from sync."""


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int | None
    message: str
    reason: Reason = Reason.FILE
    subject: str = ""
    """What sets it apart from the file's other problems of that reason, such as a name."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}"

    @property
    def id(self) -> str:
        """Its id, which survives a rewording of the message and the lines above it moving."""
        return f"prb_{short_hash(self.file, self.reason, self.subject)}"

    @property
    def first_id(self) -> str:
        """The id that it had in format version 1."""
        message = self.message.partition(" Nearest:")[0]
        for now, then in _FIRST_WORDING.items():
            message = message.replace(now, then)
        return f"prb_{short_hash(self.file, message)}"


class Unreadable(Exception):
    """Raised inside a reader. The caller knows the file, and makes it a `Problem`."""

    def __init__(self, line: int | None, message: str) -> None:
        super().__init__(message)
        self.line = line
        self.message = message
