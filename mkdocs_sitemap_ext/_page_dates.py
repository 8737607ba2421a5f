"""The `page_dates` option in MkDocs' templates."""

import re

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from sitemap_ext.host import Build

_OTHER_KEY = "git_revision_date_localized"
_OTHER_MARKUP = re.compile(r'<span class="git-revision-date-localized-plugin\b')


def site_language(config: MkDocsConfig) -> str:
    return str(config.theme.get("language") or config.theme.get("locale") or "en")


def render_pages_that_need_it(build: Build, files: Files) -> None:
    """Make `--dirty` render the unchanged pages whose date cannot be changed in place."""
    for file in files.documentation_pages():
        if build.must_render(file.dest_uri):
            file.is_modified = lambda: True  # type: ignore[method-assign]


def offer_dates(build: Build, env: Environment, files: Files) -> None:
    """Give the templates the placeholders, once all pages are read and before any is rendered."""
    env.globals.update(build.date_variables)
    for file in files.documentation_pages() if build.date_variables else ():
        if file.page:
            _offer_date(file.page, build.theme_date(file.dest_uri))


def _offer_date(page: Page, placeholder: str) -> None:
    """Set the metadata that themes read, also where a git date plugin has set it."""
    page.meta["revision_date"] = placeholder
    if not (other := page.meta.get(_OTHER_KEY)):
        return
    if _OTHER_MARKUP.match(str(other)):
        # Its element stays, so that the page differs in nothing but the date.
        placeholder = f'<span class="git-revision-date-localized-plugin">{placeholder}</span>'
        # It has put the same markup in place of its tag in the Markdown.
        if page.content and other != page.meta.get("git_creation_date_localized"):
            page.content = page.content.replace(other, placeholder)
    page.meta[_OTHER_KEY] = placeholder


# TEMPORARY: the functions below go once the plugin calls the ones above.
# ruff: noqa
from datetime import date
from functools import lru_cache
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page as MkDocsPage

from sitemap_ext import Message, Page as OurPage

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

    def format(self, value: date, page: OurPage) -> str:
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
