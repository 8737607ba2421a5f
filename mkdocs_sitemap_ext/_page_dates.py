"""The `page_dates` option in MkDocs' templates."""

import re
from datetime import date

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from sitemap_ext.host import Build

_OTHER_KEY = "git_revision_date_localized"
_OTHER_MARKUP = re.compile(r'<span class="git-revision-date-localized-plugin\b')
_FACT = '<span class="md-source-file__fact"'
#: The core takes both attributes out again.
_HIDDEN = ' style="display:none" data-sitemap-ext-date="hidden"'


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


def hide_empty_date(build: Build, page: Page, html: str) -> str:
    """Hide Material's icon until it has a date, so that a PDF of the page shows no lone icon."""
    if not build.date_variables:
        return html
    # Most themes print no placeholder, and its characters are the quickest to search for.
    placeholder = build.theme_date(page.file.dest_uri)
    if html.rfind(placeholder) < 0 or (start := html.find(_FACT, html.rfind("<aside"))) < 0:
        return html
    end = start + len(_FACT)
    at = html.find(placeholder, end)
    is_in_fact = at > 0 and html.count("</span>", end, at) == 1
    return html[:end] + _HIDDEN + html[end:] if is_in_fact else html


def _offer_date(page: Page, placeholder: str) -> None:
    """Set the metadata that themes read, also where a git date plugin has set it."""
    # A template may call the methods of a real date.
    if not isinstance(page.meta.get("revision_date"), date):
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
