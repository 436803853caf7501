"""Dates as search terms, so that "8 May 2023", "2023-05-08" and "2023년 5월 8일" match."""

import re
from collections.abc import Iterator
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = (
    rf"(?<!\d){_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"(?<!\d)(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일号])?",
    rf"\b{_DAY} (?:of )?{_NAME}\b(?:,? ?{_YEAR})?",
    rf"\b{_NAME} {_DAY}\b(?:,? ?{_YEAR})?",
    rf"\b{_NAME},? {_YEAR}\b(?P<day>)",
)


def date_terms(text: str) -> list[str]:
    """Return terms for the month, the day and the weeks around each date in lower-case ``text``."""
    terms: list[str] = []
    for year, month, day in dict.fromkeys(_dates(text)):
        if year:
            terms.append(f"0y{year}m{month}")
        if day:
            terms.append(f"0m{month}d{day}")
            # People write of a thing a few days after it happened. Two staggered weeks make
            # nearby days share a term. A leap year, since the year may be unknown.
            ordinal = date(2000, month, 1).timetuple().tm_yday + day
            terms += [f"0w{ordinal // 8}", f"0v{(ordinal + 4) // 8}"]
    return list(dict.fromkeys(terms))


def _dates(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield year, month and day, with 0 for a part that isn't given."""
    # Most lines hold no digit, and finding that out is far cheaper than trying each form.
    near_digits = "\n".join(
        text[max(0, found.start() - 12) : found.end() + 24]
        for found in re.finditer(r"\d(?:[^\d\n]{0,16}\d){0,40}", text)
    )
    for form in _FORMS:
        for found in re.finditer(form, near_digits):
            name, day = found["month"], int(found["day"] or 0)
            month = int(name) if name.isdecimal() else _MONTHS.index(name[:3]) + 1
            if 1 <= month <= 12 and day <= 31:
                yield int(found["year"] or 0), month, day
