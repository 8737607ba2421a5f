"""Pages to candidates: everything that is needed from a page's file, read once."""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct

from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Page, Site
from sitemap_ext._options import Options
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.content import Content, read_content
from sitemap_ext._pages.front_matter import FrontMatter, read_settings
from sitemap_ext._pages.head_urls import Claims, claims
from sitemap_ext._pages.html import Head, is_html, read_page
from sitemap_ext._protocol.urls import link_to, normalise


class Candidate(Struct, frozen=True):
    page: Page
    #: The address that the host links to.
    host_url: str
    #: The `include` option names it.
    included: bool
    is_article: bool
    front_matter: FrontMatter
    head: Head
    claims: Claims
    content: Content
    #: It comes from `extra_urls`, and has no file.
    is_extra: bool = False
    #: The address to list, and the key of the reason not to. Selection fills these in.
    url: str = ""
    reason: str | None = None
    detail: str | None = None

    @property
    def name(self) -> str:
        return self.page.source_name or self.page.path


def read_pages(pages: Iterable[Page], site: Site, options: Options) -> Iterator[Candidate]:
    """Skips what was never written, and copied files that are neither HTML nor included."""
    include = Patterns(options.include)
    articles = Patterns(options.news.match if options.news else ())
    seen = set()
    for page in pages:
        link = link_to(page.path) if page.link is None else page.link.removeprefix("./")
        included = include.match_page(link, page.source_name)
        html = page.rendered or is_html(page.path)
        if page.path in seen or not (html or included):
            continue
        file = site.directory / page.path
        if page.omit != "draft" and not os.path.isfile(file):
            continue
        seen.add(page.path)
        host_url = normalise(site.url + link)
        front_matter = read_settings(page.meta)
        is_article = articles.match_page(link, page.source_name)
        whole = options.images or options.videos or is_article or bool(front_matter.settings.videos)
        head, tree = Head(), None
        if html and page.omit != "draft":
            try:
                head, tree = read_page(file, whole=whole)
            except OSError as error:
                text = f"Could not read {file}: {error.strerror}. Check its permissions."
                raise SitemapError(text, "read-failed") from None
        claimed = claims(head, host_url)
        content = read_content(tree, claimed.base) if whole and tree else Content()
        yield Candidate(page, host_url, included, is_article, front_matter, head, claimed, content)
