"""Find the answers to alerts in prose: an alert's id with a cue beside it. A bare id is none."""

import re

HOW_TO_ANSWER = "adding `--status fp` if it is wrong"

_ID = r"(?<![0-9a-z])a-[0-9a-f]{8}(?![0-9a-z])"
_REACH = 200
_DENIAL = r"(?:\bnot|n't|\bno)(?: an?)? (?:fp|tp|(?:false|true)[ -](?:positive|alarm))\b"
# Strongest first.
_CUES = {
    "fp": r"(?a)\b(?:fp|false[ -](?:positive|alarm)s?)\b|误报|誤報|誤検知|오탐",
    "tp": r"(?a)\b(?:tp|true[ -]positives?)\b",
    "acknowledged": r"(?a)\b(?:ack(?:ed)?|acknowledg\w*|drift fire|r1 alert)\b",
}


def answers_in(text: str) -> dict[str, str]:
    """Return the status that ``text`` gives each alert id."""
    # Quoting an alert back is no answer to it.
    text = re.sub(rf"`mesh drift ack \S+`, {HOW_TO_ANSWER}", "", text.lower())
    answers = {}
    for match in re.finditer(_ID, text):
        before = text[max(match.start() - _REACH, 0) : match.start()]
        after = text[match.end() : match.end() + _REACH]
        # Its own sentence comes first, since one paragraph may answer several alerts.
        for border in (r"[\n;]|[.!?]\s", r"\n\s*\n"):
            near = f"{re.split(border, before)[-1]} {re.split(border, after)[0]}"
            if status := _status(near):
                answers[match[0]] = status
                break
    return answers


def _status(text: str) -> str | None:
    text = re.sub(_DENIAL, " ack", text)
    return next((status for status, cue in _CUES.items() if re.search(cue, text)), None)
