"""Recognise a heading, lead-in or column under which nothing is reported as done."""

import re
from functools import lru_cache

from verify.claims.markup import mark
from verify.claims.phrases import phrases_for
from verify.claims.sentences import without_brackets

# These words also turn up in the titles of finished work: "Rules dashboard", "Plan 2 completed".
_ALSO_A_TOPIC = (
    r"plan|to[- ]?do|goal|objective|next|remaining|workflow|rule|template|example|requirement"
    r"|constraint|procedure|condition|instruction|acceptance|[^\x00-\x7f]"
)
_REPORTS = (
    r"\b(?:results?|completed?|shipped|implemented|verified|passed|evidence|notes?|state|status"
    r"|summary|hand-?off)\b|已完成|[结結]果"
)
_SHORT_TITLE = 4
"""In words."""


def reports_progress(line: str, heading: str) -> bool:
    """Notes keep the last run's figures under "Current objective", beside the aim itself."""
    is_current = re.fullmatch(r"(?i)current (?:objective|goal)", heading)
    return bool(is_current and re.search(r"\d passed\b", line))


@lru_cache(maxsize=64)
def announces_a_plan(label: str) -> bool:
    text = mark(label[:200]).text
    if re.match(r"\W*+(?:re-?)?ran\b", text):
        return False
    plan = phrases_for(text).plan
    words = [found[0] for found in plan.finditer(text)]
    if any(not re.match(_ALSO_A_TOPIC, word) for word in words):
        return True
    if not words or re.search(_REPORTS, text):
        return False
    title = without_brackets(text).strip(" :")
    if title.startswith("|"):
        return True
    opening = re.sub(r"^[\W\d]++", "", title)
    first = re.split(r" [—–-] |:", opening)[0]
    is_short = len(re.findall(r"[a-z]++|[^\x00-\x7f]{1,3}", first)) <= _SHORT_TITLE
    if plan.match(opening) or (is_short and plan.search(first)):
        return True
    return any(found.end() >= len(title) - 1 for found in plan.finditer(title))
