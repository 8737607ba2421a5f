"""Dates as people write them and as sitemaps hold them."""

import os
import re
from datetime import UTC, date, datetime, time

from sitemap_ext._messages import SitemapError

ACCEPTED = "a day such as 2024-03-04 or a time such as 2024-03-04T10:30:00+01:00"

_WRITTEN = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:(?:T|\s+)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s*(?:Z|UTC|GMT|([+-]\d\d(?::?\d\d)?))?)?",
    re.I | re.A,
)


def parse_time(value: object) -> date:
    """A plain day, or a time in UTC. A time without a zone is taken as UTC."""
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
    """The moment in UTC at which a day starts, or that a time names."""
    if not isinstance(value, datetime):
        return datetime.combine(value, time(), UTC)
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def format_time(value: object, form: str = "datetime") -> str:
    """The text of a date in a sitemap. These texts sort in order of time."""
    text = parse_time(value).isoformat().replace("+00:00", "Z")
    return text[:10] if form == "date" else text


def build_clock() -> datetime:
    """Now, unless a reproducible build fixes the time."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    try:
        return datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise SitemapError(
            f"SOURCE_DATE_EPOCH is {fixed!r}; use a whole number of seconds since 1970.",
            "bad-option",
        ) from None
