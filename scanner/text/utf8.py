"""Deal with bytes that aren't UTF-8, which Python hands us as lone surrogates."""

from scanner.errors import BadInput


def as_utf8(text: str) -> str:
    """Return ``text`` with a question mark for each such byte."""
    return text.encode(errors="replace").decode()


def require_utf8(text: str) -> None:
    if (readable := as_utf8(text)) != text:
        raise BadInput(f'"{readable[:80]}" isn\'t UTF-8. Convert it to UTF-8 and try again.')
