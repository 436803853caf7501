"""A prompt, cut to what a search can afford."""

import unicodedata

from recall.terms import terms_of

# Encoding time grows with the text, and a prompt waits for it.
_ENCODED_CHARS = 480
_MATCHED_CHARS = 2000
_MOST_TERMS = 48


def text_to_encode(prompt: str) -> str:
    return _ends(prompt, _ENCODED_CHARS)


def terms_to_match(prompt: str) -> list[str]:
    terms = list(dict.fromkeys(terms_of(_ends(prompt, _MATCHED_CHARS))))
    half = _MOST_TERMS // 2
    return terms if len(terms) <= _MOST_TERMS else terms[:half] + terms[-half:]


def _ends(prompt: str, most: int) -> str:
    """Keep both ends: people ask before or after what they paste."""
    text = prompt.strip()
    if len(text) > most:
        text = f"{text[: most // 2]}\n{text[-most // 2 :]}"
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())
