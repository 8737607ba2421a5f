"""Validate the format and the time zone in which pages show their date."""

import re
from contextlib import suppress

from sitemap_ext._options.convert import closest

DATE_FORMATS = "short, medium, long, full, iso, or a strftime pattern such as %d.%m.%Y"
TIME_ZONES = "an IANA name such as Europe/Berlin"


def parse_date_format(text: str) -> str:
    """Return a style's name in lower case, or a valid pattern. Raise ValueError otherwise."""
    if text.lower() in ("short", "medium", "long", "full", "iso"):
        return text.lower()
    codes = re.findall(r"%-?.?", text, re.DOTALL)
    for code in codes:
        if not re.fullmatch(r"%%|%-?[aAbBcCdDeFGhHIjmMpRSTuUVwWxXyYzZ]", code):
            raise ValueError(f"has {code}, which is no strftime code; write %% for a percent sign")
    if set(codes) <= {"%%"}:
        raise ValueError(f"is not accepted; use {DATE_FORMATS}")
    return text


def parse_time_zone(name: str) -> str:
    """Return a zone's name as IANA spells it. Raise ValueError for an unknown one."""
    import zoneinfo

    # On some systems, "localtime" is the zone of the machine.
    if name.lower() != "localtime":
        with suppress(KeyError, ValueError, OSError):
            return zoneinfo.ZoneInfo(name).key
    known = {each.lower(): each for each in zoneinfo.available_timezones() - {"localtime"}}
    if (typed := name.lower().replace(" ", "_")) in known:
        return known[typed]
    guess = next((each for each in sorted(known) if each.endswith(f"/{typed}")), None)
    guess = guess or closest(typed, known, 0.8)
    hint = f"did you mean {known[guess]}" if guess else f"use {TIME_ZONES}"
    raise ValueError(f"is not a known time zone ({hint}{'?' if guess else ''})")
