"""The `page_dates` option in MkDocs' themes."""

from datetime import date
from functools import lru_cache
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page as MkDocsPage

from sitemap_ext import Message, Page

#: Material shows the first of these that a page's metadata has.
_MATERIAL_KEYS = ("git_revision_date_localized", "revision_date")


class ThemeDates:
    """Gives themes the placeholder for each page's date, and formats the date that replaces it."""

    def __init__(self, config: MkDocsConfig) -> None:
        # Taken before static-i18n changes it for each language.
        self._language = str(config.theme.get("language") or config.theme.get("locale") or "en")
        self._has_other_date = False

    def offer(self, placeholder: str, page: MkDocsPage, context: Any) -> None:
        context["sitemap_lastmod"] = placeholder
        if any(page.meta.get(key) not in (None, "", placeholder) for key in _MATERIAL_KEYS):
            self._has_other_date = True
        else:
            page.meta["revision_date"] = placeholder

    def format(self, value: date, page: Page) -> str:
        return _long_date(date(value.year, value.month, value.day), page.language or self._language)

    def messages(self) -> list[Message]:
        text = (
            "Another plugin, or revision_date in front matter, already shows a date on pages, and "
            "it may differ from the sitemap's. Remove it to let page_dates show the date."
        )
        return [Message("notice", "other-page-date", text)] if self._has_other_date else []


@lru_cache(maxsize=4096)
def _long_date(day: date, language: str) -> str:
    """Write a day in words, or as 2024-03-04 if Babel is missing or lacks the language."""
    try:
        from babel import UnknownLocaleError
        from babel.dates import format_date
    except ImportError:
        return day.isoformat()
    locale = language.replace("-", "_")
    for name in (locale, locale.partition("_")[0]):
        try:
            return format_date(day, "long", name)
        except (UnknownLocaleError, ValueError):
            continue
    return day.isoformat()
