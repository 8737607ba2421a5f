"""The `page_dates` option in Sphinx's themes."""

from datetime import UTC, date, datetime, time
from functools import lru_cache
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.locale import _
from sphinx.util import i18n

from sitemap_ext import Message, Page
from sitemap_ext.host import Build

_OTHER_EXTENSIONS = ("sphinx_last_updated_by_git", "sphinx_gitstamp")


def format_date(app: Sphinx, value: date, page: Page) -> str:
    """Format a date as Sphinx formats `last_updated`, but always in UTC."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(), UTC)
    form = app.config.html_last_updated_fmt or str(_("%b %d, %Y"))
    return _formatted(moment, form, app.config.language or "en")


@lru_cache(maxsize=4096)
def _formatted(moment: datetime, form: str, language: str) -> str:
    return i18n.format_date(form, date=moment, language=language)


def documents_to_write(app: Sphinx, build: Build) -> list[str]:
    """Return the unchanged documents that must be written again to get their date."""
    builder: Any = app.builder
    names = [app.config.root_doc] if builder.name == "singlehtml" else sorted(app.env.found_docs)
    paths = (Path(builder.get_outfilename(name)).relative_to(app.outdir) for name in names)
    return [
        name for name, path in zip(names, paths, strict=True) if build.must_render(path.as_posix())
    ]


def messages(app: Sphinx) -> list[Message]:
    """Give a notice if another extension shows a date too."""
    if not (others := [name for name in _OTHER_EXTENSIONS if name in app.extensions]):
        return []
    text = (
        f"{' and '.join(others)} already shows a date on pages, and it may differ from the "
        "sitemap's. Remove it from extensions to let page_dates show the date."
    )
    return [Message("notice", "other-page-date", text)]
