"""Read deadlines as people spell them, and say how far off they are."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from scanner.errors import BadInput

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DATES = (
    r"(?P<y>\d{4}) ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?(?P<d>\d\d?)(?: ?[日일.])?",
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
    r"(?P<m>[a-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
    r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<m>[a-z]{3,9})\.?,?[ -](?P<y>\d{4})",
    r"(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<y>\d{4})",
)
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? "
_TIME = (
    r"(?:t|,? (?:at )?)(?P<h>\d\d?)(?:[:.]?(?P<m>\d\d)(?::?(?P<s>\d\d)(?:[.,]\d+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
_OFFSET = r"(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?"
# CST, IST and BST each name several zones, so they are left out and become a problem.
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "pst": -8, "pdt": -7, "mst": -7, "mdt": -6, "cdt": -5, "est": -5,
    "edt": -4, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "hkt": 8, "sgt": 8, "kst": 9,
    "jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
}  # fmt: skip
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SPAN = r"(\d{1,6}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?"


def parse_time(text: str, what: str = "deadline") -> datetime:
    """Read a date or time. Without a zone it is local; a bare date is that day's end."""
    spelled = " ".join(unicodedata.normalize("NFKC", text[:100]).split())
    try:
        return _parse(re.sub("[\u2010-\u2015\u2212]", "-", spelled))
    except (ValueError, OverflowError, OSError) as error:
        cause = f" ({error})" if str(error) else ""
        raise BadInput(
            f'can\'t read the {what} "{spelled}"{cause}. Write it like 2027-01-08T18:00+09:00.'
        ) from None


def parse_when(text: str, now: datetime) -> datetime:
    """Read what follows ``--due``: a span such as ``2h`` or ``1d12h``, or a date."""
    span = _span(text.strip().lower().removeprefix("in ").removeprefix("+"))
    if span is None:
        return _time_instead_of_span(text)
    return (now + span).astimezone().replace(microsecond=0)


def parse_since(text: str, now: datetime) -> datetime:
    """Read what follows ``--since``: a span back from now, a time, or a day from its start."""
    span = _span(text.strip().lower().removesuffix(" ago"))
    if span is not None:
        return now - span
    moment = _time_instead_of_span(text)
    is_whole_day = moment.time() == time(23, 59, 59)
    return moment.replace(hour=0, minute=0, second=0) if is_whole_day else moment


def _span(text: str) -> timedelta | None:
    if len(text) >= 40 or not re.fullmatch(f"(?:{_SPAN})+", text):
        return None
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_SPAN, text))
    return timedelta(seconds=seconds) if seconds < 1000 * 365 * _UNITS["d"] else None


def _time_instead_of_span(text: str) -> datetime:
    try:
        return parse_time(text, "time")
    except BadInput as error:
        raise BadInput(f"{error} A span such as 2h or 3d works too.") from None


def describe_span(span: timedelta) -> str:
    """Spell a span with its two largest units: ``2d 3h``, ``45m``."""
    seconds = abs(round(span.total_seconds()))
    if seconds < 60:
        return f"{seconds}s"
    hours, minutes = divmod(round(seconds / 60), 60)
    days, hours = divmod(hours, 24)
    parts = ((days, "d"), (hours, "h")) if days else ((hours, "h"), (minutes, "m"))
    return " ".join(f"{count}{unit}" for count, unit in parts if count)


def describe_deadline(deadline: datetime | None, now: datetime) -> str:
    if deadline is None:
        return "no deadline"
    span = describe_span(deadline - now)
    return f"overdue by {span}" if deadline < now else f"due in {span}"


def _parse(text: str) -> datetime:
    text = re.sub(_WEEKDAY, "", text, flags=re.I)
    found = next((match for form in _DATES if (match := re.match(form, text, re.I))), None)
    if not found:
        raise ValueError("it has no year" if re.fullmatch(r"\d\d?[/-]\d\d?", text) else "")
    rest = text[found.end() :]
    clock = re.match(_TIME, rest, re.I)
    moment = datetime.combine(_date(found.groupdict()), time())
    moment += _time_of_day(clock) if clock else timedelta(days=1, seconds=-1)
    zone = _zone(rest[clock.end() if clock else 0 :].strip(" ()[]"))
    moment = moment.replace(tzinfo=zone) if zone else moment.astimezone()
    moment.astimezone(UTC)  # Raises for a moment at the very edge of the calendar.
    return moment


def _date(parts: dict[str, str]) -> date:
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if month != day and day <= 12:
            raise ValueError("day and month could be either way round")
        return date(int(parts["y"]), month, day)
    name = parts["m"].lower()
    months = [number for number, full in enumerate(_MONTHS, 1) if full.startswith(name)]
    if not months and not name.isdigit():
        raise ValueError(f"{parts['m']} is no month")
    return date(int(parts["y"]), months[0] if months else int(name), int(parts["d"]))


def _time_of_day(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[name] or 0) for name in "hms")
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    if (hour, minute, second) != (24, 0, 0):
        time(hour, minute, second)
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _zone(name: str) -> tzinfo | None:
    if not name:
        return None
    if name.lower() in _ZONES:
        return timezone(timedelta(hours=_ZONES[name.lower()]))
    if offset := re.fullmatch(_OFFSET, name, re.I):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", name):
            return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        pass
    raise ValueError(f'"{name}" is not one time zone')
