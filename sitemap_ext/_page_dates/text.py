"""Write a date as readers see it: in a format, a time zone and a language."""

import re
from datetime import UTC, date, datetime, time
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_datetime, format_time

from sitemap_ext._page_dates.labels import label
from sitemap_ext._protocol.times import ENGLISH_MONTHS

_CODE = re.compile(r"%(-?)(.)")
#: The strftime codes for names, as Babel's patterns. Python would use the machine's language.
_NAMES = {"a": "EEE", "A": "EEEE", "b": "MMM", "h": "MMM", "B": "MMMM", "p": "a"}
#: How Sphinx and Material spell some languages.
_SPELLINGS = {"ku-IQ": "ckb", "sr@latin": "sr_Latn", "sh": "sr_Latn", "tl": "fil"}


def in_zone(value: date, zone: str | None) -> date:
    """Move a time into a zone. A plain day is the same everywhere."""
    if not (zone and isinstance(value, datetime)):
        return value
    from zoneinfo import ZoneInfo

    return value.astimezone(ZoneInfo(zone))


def date_text(value: date, form: str, language: str) -> str:
    """Apply a value of `page_date_format`. In an unknown language, a named format gives digits."""
    if (form, language) == ("long", "en"):
        # The default needs none of Babel's data, which is slow to load.
        return f"{ENGLISH_MONTHS[value.month - 1]} {value.day}, {value.year}"
    locale = _locale(language)
    if "%" in form:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time(), UTC)
        has_day = bool(re.search(r"%-?[de]", form))
        return _CODE.sub(lambda code: _field(code, moment, locale or Locale("en"), has_day), form)
    day = value.date() if isinstance(value, datetime) else value
    return format_date(day, form, locale) if locale and form != "iso" else day.isoformat()


def label_in(language: str) -> tuple[str, str]:
    """Return "Last updated" in a language, and what goes between that and a date."""
    locale = _locale(language)
    return label(locale.language, locale.script) if locale else ("", "")


def _field(code: re.Match[str], moment: datetime, locale: Locale, has_day: bool) -> str:
    unpadded, letter = code.groups()
    if letter in _NAMES:
        # In many languages, the name of a month has another form when no day goes with it.
        pattern = _NAMES[letter] if has_day else _NAMES[letter].replace("M", "L")
        return format_datetime(moment, pattern, locale=locale)
    if named := {"c": format_datetime, "x": format_date, "X": format_time}.get(letter):
        return str(named(moment, locale=locale))  # type: ignore[operator]
    text = moment.strftime(f"%{letter}")
    return (text.lstrip("0 ") or "0") if unpadded else text


@cache
def _locale(language: str) -> Locale | None:
    name = _SPELLINGS.get(language, language).replace("-", "_")
    for each in (name, re.split(r"[_@.]", name)[0]):
        try:
            return Locale.parse(each)
        except (UnknownLocaleError, ValueError):
            continue
    return None
