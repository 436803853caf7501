"""Keep users' text as text, in a terminal or in a prompt."""

import json
import re

from scanner.text.secrets import mask

# Control characters, those that reorder or hide text, and surrogates from odd file names.
_UNPRINTABLE = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Return ``text`` masked and unable to drive a terminal. Lines and tabs stay."""
    text = mask(text)
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", text)


def one_line(text: str, most: int = 2000) -> str:
    line = printable(" ".join(text[: most * 4 + 200].split()))
    return line if len(line) <= most else line[: most - 1] + "…"


def inert(text: str, most: int = 400) -> str:
    """Return one line that opens no tag, closes no frame and announces no verdict."""
    line = re.sub(r"[<＜](?=\s*[/!?A-Za-z])", "‹", one_line(text, most))
    return re.sub(r"(?i)(verdict)\s*[:：]", r"\1 -", line)


def quoted(text: str, most: int = 400) -> str:
    return json.dumps(inert(text, most), ensure_ascii=False)
