"""Edit an agent's settings, which are the user's file and not ours, so that the undo is exact."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from mesh.agents import json_edits
from scanner.errors import BadInput
from scanner.files import write_atomically

Json = dict[str, Any]
Change = Callable[[Json], Json]

_BYTE_ORDER_MARK = "\ufeff"
_LISTS = {"permissions": "allow", "sandbox": "excludedCommands"}


@dataclass(frozen=True, slots=True)
class SettingsFile:
    """A file of plain JSON. Other formats replace `parse`, `spellings` and `comments`."""

    path: Path
    tables: ClassVar[tuple[str, ...]] = ("hooks", "permissions", "sandbox")
    """The ones that we edit."""

    @property
    def backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.before-mesh")

    def parse(self, text: str) -> Any:
        try:
            return json.loads(text.rstrip() or "{}")
        except json.JSONDecodeError as error:
            raise left_alone(f"{self.path}:{error.lineno}: this isn't JSON ({error.msg})") from None

    def spellings(self, settings: Json, old_text: str) -> Iterator[str]:
        """Yield ways to make ``old_text`` say ``settings``, the gentlest first."""
        yield json_edits.edited(old_text, settings)

    def comments(self, text: str) -> list[str]:
        return json_edits.comments_in(text)

    def read(self) -> Json:
        settings = self.parse(self._text().removeprefix(_BYTE_ORDER_MARK))
        if part := self.misshapen(settings):
            raise left_alone(f"{self.path}: {part} has the wrong shape")
        return dict(settings)

    def read_if_valid(self) -> Json:
        """Return the settings, or none if they can't be read.

        An agent ignores a file that it can't parse.
        """
        try:
            return self.read()
        except (BadInput, OSError):
            return {}

    def is_broken_and_holds(self, words: str) -> bool:
        """Say whether the file doesn't parse, yet holds ``words``.

        Our entries are still there when a later edit has broken the file.
        """
        with contextlib.suppress(OSError):
            return words.encode() in self.path.read_bytes() and not self.read_if_valid()
        return False

    def misshapen(self, settings: Any) -> str | None:
        """Name the part that we would have to edit and can't."""
        if not isinstance(settings, dict):
            return "the file"
        for name in self.tables:
            table = settings.get(name, {})
            if not isinstance(table, dict):
                return f"`{name}`"
            if name in _LISTS and not isinstance(table.get(_LISTS[name], []), list):
                return f"`{name}`"
        return None if self.has_sound_hooks(settings.get("hooks", {})) else "`hooks`"

    def has_sound_hooks(self, events: Json) -> bool:
        return all(map(is_hook_groups, events.values()))

    def add(self, with_ours: Change, without_ours: Change) -> bool:
        """Say whether the file changed. Before our first change, keep a backup."""
        settings = self.read()
        wanted = with_ours(settings)
        if wanted == settings:
            return False
        text = self._spelled(wanted)
        if without_ours(settings) == settings:
            self.backup.unlink(missing_ok=True)
            if self.path.exists():
                write_atomically(self.backup, self._text())
        self._write(text)
        return True

    def remove(self, without_ours: Change) -> bool:
        """Take our entries out, and say whether there were any.

        If nothing else has changed since `add`, the file gets its old bytes back.
        """
        settings = self.read()
        remaining = without_ours(settings)
        if remaining == settings:
            return False
        text, backup = self._spelled(remaining), type(self)(self.backup)
        is_same = self._filled(backup.read_if_valid()) == self._filled(remaining)
        if not (is_same and self.comments(backup._text()) == self.comments(text)):
            self._write(text)
        elif self.backup.exists():
            self._write(backup._text())
        else:
            self.path.resolve().unlink()
        self.backup.unlink(missing_ok=True)
        return True

    def _spelled(self, settings: Json) -> str:
        """Keep the file's line ends, and write nothing that doesn't read back as it should."""
        old = self._text().removeprefix(_BYTE_ORDER_MARK)
        line_end = "\r\n" if 0 < old.count("\r\n") == old.count("\n") else "\n"
        for text in self.spellings(settings, old.replace(line_end, "\n")):
            with contextlib.suppress(BadInput):
                if self.parse(text) == settings:
                    return text.replace("\n", line_end)
        raise BadInput(
            f"{self.path} is laid out in a way that we can't edit safely, so it was left alone. "
            f"Write {' and '.join(self.tables)} there as plain tables, and try again."
        )

    def _filled(self, settings: Json) -> Json:
        """Return the settings without empty containers.

        Taking our entries out takes their containers too, even ones that were there, empty.
        """
        tables = {}
        for name in self.tables:
            table = settings.get(name, {})
            tables[name] = {key: value for key, value in table.items() if value not in ([], {})}
        return settings | tables

    def _text(self) -> str:
        try:
            return self.path.read_bytes().decode()
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            message = f"{self.path} isn't UTF-8, so it was left alone. Save it as UTF-8."
            raise BadInput(message) from None

    def _write(self, text: str) -> None:
        """Write through a symlink, as dotfile managers need, and keep the file's mode."""
        target = self.path.resolve()
        mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
        write_atomically(target, text)
        target.chmod(mode)


def left_alone(cause: str) -> BadInput:
    return BadInput(f"{cause}, so it was left alone. Fix it and try again.")


def replaced(table: Json, key: str, value: object) -> Json:
    """Return a copy with ``value`` at ``key``. An empty value takes its key with it."""
    changed = table | {key: value}
    if not value:
        del changed[key]
    return changed


def is_hook_groups(groups: Any) -> bool:
    return _is_tables(groups) and all(_is_tables(group.get("hooks", [])) for group in groups)


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
