import contextlib
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scanner.contracts.deadlines import describe_deadline, parse_time, parse_when
from scanner.errors import BadInput

NOW = datetime(2026, 5, 17, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2026-05-17T22:00+0800", "2026-05-17T22:00+08:00"),
        ("2026-05-17 22:00 +0800", "2026-05-17T22:00+08:00"),
        ("2026-05-17T22:00Z", "2026-05-17T22:00Z"),
        ("2026-05-17t22:00:00.250z", "2026-05-17T22:00Z"),
        ("2026-05-17 22:00:00+08:00", "2026-05-17T22:00+08:00"),
        ("20260517T220000Z", "2026-05-17T22:00Z"),
        ("2026-05-17T22:00", "2026-05-17T22:00-04:00"),
        ("2026-01-17 22:00", "2026-01-17T22:00-05:00"),
        ("2026-05-17", "2026-05-17T23:59:59-04:00"),
        ("2026-03-08", "2026-03-08T23:59:59-04:00"),
        ("2026-11-01", "2026-11-01T23:59:59-05:00"),
        ("2026-05-17 24:00", "2026-05-18T00:00-04:00"),
        ("2026-06-05 18:00 PDT", "2026-06-05T18:00-07:00"),
        ("2026-06-05 18:00 (UTC+9)", "2026-06-05T18:00+09:00"),
        ("2026-06-05 18:00 Asia/Seoul", "2026-06-05T18:00+09:00"),
        (" 2026/6/5  6pm KST ", "2026-06-05T18:00+09:00"),
        ("2026–06–05 12:30 AM UTC", "2026-06-05T00:30Z"),
        ("Fri, June 5th, 2026 at 6:00 p.m.", "2026-06-05T18:00-04:00"),
        ("5-Jun-2026 18:00", "2026-06-05T18:00-04:00"),
        ("25.06.2026 18:00", "2026-06-25T18:00-04:00"),
        ("6/25/2026 18:00", "2026-06-25T18:00-04:00"),
        ("2026년 6월 5일 18:00", "2026-06-05T18:00-04:00"),
        ("２０２６年６月５日", "2026-06-05T23:59:59-04:00"),
    ],
)
def test_a_deadline_means_what_its_writer_meant(text, meant):
    assert parse_time(text) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("next friday", "Write it like"),
        ("5/30", "no year"),
        ("2026-02-30", "day"),
        ("01/02/2027", "either way round"),
        ("2026-06-05 18:00 CST", "not one time zone"),
        ("2026-06-05 25:00", "hour"),
        ("2026-06-05 or so", "or so"),
    ],
)
def test_a_deadline_that_could_be_misread_is_refused_with_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_time(text)


@pytest.mark.parametrize(("text", "hours"), [("2h", 2), ("3D", 72), ("1d12h", 36), ("90 min", 1.5)])
def test_a_span_counts_from_now(text, hours):
    assert parse_when(text, NOW) == NOW + timedelta(hours=hours)


def test_a_day_is_24_hours_across_a_change_of_daylight_saving():
    before = parse_time("2026-03-07 12:00")

    assert parse_when("1d", before) == datetime.fromisoformat("2026-03-08T13:00-04:00")


def test_a_deadline_is_described_by_how_far_off_it_is():
    assert describe_deadline(NOW + timedelta(hours=26, minutes=5), NOW) == "due in 1d 2h"
    assert describe_deadline(NOW - timedelta(minutes=5), NOW) == "overdue by 5m"


@given(
    st.text("0123456789-+:/. TZapmJun")
    | st.from_regex(r"\d{4}-\d\d-\d\d[T ][\d:+-]*", fullmatch=True)
)
def test_any_text_gives_a_time_with_a_zone_or_a_clear_refusal(text):
    with contextlib.suppress(BadInput):
        assert parse_when(text, NOW).utcoffset() is not None
