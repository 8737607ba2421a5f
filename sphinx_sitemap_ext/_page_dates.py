"""The `page_dates` option in Sphinx's templates."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from sphinx.application import Sphinx
from sphinx.locale import _

from sitemap_ext import Message, Options, SitemapError
from sitemap_ext.host import Build, parse_options


def connect(app: Sphinx, build: Build) -> None:
    """Give the templates the placeholders, if `page_dates` is on."""
    if not build.date_variables:
        return
    placeholder = build.theme_date()

    def offer_date(app: Sphinx, name: str, template: str, context: Any, doctree: object) -> None:
        context.update(build.date_variables, last_updated=placeholder)
        if "gitstamp" in context:
            context["gitstamp"] = placeholder

    # Before the themes that copy the value, and again after the extensions that set their own.
    for priority in (100, 900):
        app.connect("html-page-context", offer_date, priority=priority)
    app.connect("env-updated", lambda app, env: _documents_to_write(app, build))


def with_sphinx_format(app: Sphinx, options: Options) -> Options:
    """Let `html_last_updated_fmt` stand in for `page_date_format`, if it is a date's format."""
    form = app.config.html_last_updated_fmt
    if options.page_dates and options.page_date_format is None and form is not None:
        with suppress(SitemapError):
            parsed = parse_options({"page_date_format": form or str(_("%b %d, %Y"))})
            return replace(options, page_date_format=parsed.page_date_format)
    return options


def notices(app: Sphinx, options: Options) -> list[Message]:
    """Give a notice if the pages show a date that is not the sitemap's."""
    if options.page_dates or not options.lastmod or app.config.html_last_updated_fmt is None:
        return []
    text = (
        'With html_last_updated_fmt, pages show a "last updated" date that is not the one in the '
        "sitemap. Set sitemap_page_dates = True to show the sitemap's."
    )
    return [Message("notice", "other-page-date", text)]


def _documents_to_write(app: Sphinx, build: Build) -> list[str]:
    """Return the unchanged documents that must be written again to get their date."""
    builder: Any = app.builder
    names = [app.config.root_doc] if builder.name == "singlehtml" else sorted(app.env.found_docs)
    paths = (Path(builder.get_outfilename(name)).relative_to(app.outdir) for name in names)
    return [
        name for name, path in zip(names, paths, strict=True) if build.must_render(path.as_posix())
    ]
