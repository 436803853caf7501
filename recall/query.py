"""A prompt, cut to what a search can afford."""

import unicodedata

from recall.terms import terms_of

# Encoding time grows with the text, and a prompt waits for it. In any script, tokens go by bytes.
_ENCODED_BYTES = 300
_MATCHED_BYTES = 3000
_MOST_TERMS = 48


def text_to_encode(prompt: str) -> str:
    return _ends(prompt, _ENCODED_BYTES)


def terms_to_match(prompt: str) -> list[str]:
    terms = list(dict.fromkeys(terms_of(_ends(prompt, _MATCHED_BYTES))))
    half = _MOST_TERMS // 2
    return terms if len(terms) <= _MOST_TERMS else terms[:half] + terms[-half:]


def _ends(prompt: str, most: int) -> str:
    """Keep both ends: people ask before or after what they paste."""
    data = unicodedata.normalize("NFC", prompt.strip()).encode(errors="replace")
    if len(data) > most:
        data = data[: most // 2] + b"\n" + data[-most // 2 :]
    return data.decode(errors="ignore")
