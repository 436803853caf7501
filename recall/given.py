"""Read a file that the user names. Every fault is an error with its file, line and cause."""

import json
from typing import Any

from scanner.errors import BadInput
from scanner.notes.note import read_text
from scanner.problems import Problem, Unreadable
from scanner.settings import Limits


def text_in(file: str, limits: Limits) -> str:
    try:
        text = read_text(file, limits)[0]
    except FileNotFoundError:
        raise BadInput(f"{file}: there is no such file.") from None
    except Unreadable as fault:
        raise BadInput(str(Problem(file, fault.line, fault.message))) from None
    if not text.strip():
        raise BadInput(f"{file}: the file is empty.")
    return text


def json_in(file: str, limits: Limits) -> Any:
    try:
        return json.loads(text_in(file, limits))
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at column {error.colno}"
        raise BadInput(f"{file}:{error.lineno}: this isn't JSON ({cause}).") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{file}: the JSON is nested too deeply, or has a huge number.") from None


def keyed(value: object) -> dict[str, Any]:
    """Return a JSON object with its keys in one spelling, and anything else as an empty one."""
    items = value.items() if isinstance(value, dict) else ()
    return {"_".join(key.lower().replace("-", " ").split()): item for key, item in items}
