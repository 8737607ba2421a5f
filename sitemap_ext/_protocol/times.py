"""Parse dates as people write them, and format them as sitemaps need them."""

import os
import re
from datetime import UTC, date, datetime, time, timedelta

from sitemap_ext._messages import SitemapError

ACCEPTED = "a day such as 2024-03-04 or a time such as 2024-03-04T10:30:00+01:00"
#: Python's own names follow the machine's language.
ENGLISH_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)

_WRITTEN = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:(?:T|\s+)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s*(?:Z|UTC|GMT|([+-]\d\d(?::?\d\d)?))?)?",
    re.I | re.A,
)


def parse_time(value: object) -> date:
    """Return a plain day, or a time in UTC. A time without a zone is taken as UTC."""
    try:
        if isinstance(value, str) and (
            match := _WRITTEN.fullmatch(value.strip(" \t\r\n'\"“”\u2018\u2019"))
        ):
            year, month, day, hour, rest, zone = match.groups("")
            value = date(int(year), int(month), int(day))
            if hour:
                value = datetime.fromisoformat(f"{value}T{hour:0>2}{rest}{zone}")
        if isinstance(value, datetime):
            return instant(value).replace(microsecond=0)
    except (ValueError, OverflowError):
        raise ValueError(f"is not in the calendar; use {ACCEPTED}") from None
    if isinstance(value, date):
        return value
    raise ValueError(f"is not accepted; use {ACCEPTED}")


def instant(value: date) -> datetime:
    """Return the moment in UTC at which a day starts, or that a time names."""
    if not isinstance(value, datetime):
        return datetime.combine(value, time(), UTC)
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def implausible_date(value: date) -> str | None:
    """Say why no page can have changed on this date, in words that follow it. None if one can."""
    # 1970-01-01 is what many programs write for "no date".
    if instant(value) < datetime(1970, 1, 2, tzinfo=UTC):
        return "is older than any web page"
    # A day's margin covers every time zone.
    return "is in the future" if instant(value) > datetime.now(UTC) + timedelta(days=1) else None


def format_time(value: object, form: str = "datetime") -> str:
    """Format a date for a sitemap. These texts sort in order of time."""
    text = parse_time(value).isoformat().replace("+00:00", "Z")
    return text[:10] if form == "date" else text


def build_clock() -> datetime:
    """Return the current time, or the one that SOURCE_DATE_EPOCH fixes."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    try:
        return datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise SitemapError(
            f"SOURCE_DATE_EPOCH is {fixed!r}; use a whole number of seconds since 1970.",
            "bad-option",
        ) from None
