"""What a static host would answer for a URL, judged from a built directory."""

from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from sitemap_ext._html.head import read_page, resolve_head_urls
from sitemap_ext._protocol.urls import is_html, link_to, resolve
from sitemap_ext._record import Kind, Record
from sitemap_ext._site.indexable import why_not_a_page
from sitemap_ext._site.redirects import REDIRECTS_FILE, RedirectRules
from sitemap_ext._site.sitemaps.document import Unreadable
from sitemap_ext._site.sitemaps.walk import Fault
from sitemap_ext._site.sources import Folder, index_names, sitemap_folders

#: Browsers give up after about this many redirects.
_MAX_REDIRECTS = 20


class BuiltPage(Struct, frozen=True, gc=False):
    """What a file's HTML says. A file that is not HTML says nothing."""

    title: str = ""
    noindex: bool = False
    redirect: str | None = None
    canonicals: tuple[str, ...] = ()
    #: False for an HTML file that is not meant for readers, such as an error page or a fragment.
    is_for_readers: bool = True
    #: Why the file cannot be read.
    error: str | None = None


class Destination(NamedTuple):
    """Where a request ends, after all redirects."""

    kind: Literal["page", "elsewhere", "missing", "loop"]
    url: str
    #: True if a stub or a rule led there.
    redirected: bool = False
    #: The file that is served. A page that `extra_urls` declares has none.
    path: str | None = None


class BuiltSite:
    """The pages and redirects of a directory. Each file is read once, when it is needed.

    `other_url` is a second site URL under which redirects may name the same pages.
    """

    def __init__(self, folder: Folder, other_url: str | None = None) -> None:
        self.folder = folder
        self._other_url = other_url
        self._pages: dict[str, BuiltPage] = {}

    @cached_property
    def rules(self) -> RedirectRules:
        try:
            data = self.folder.read_path(REDIRECTS_FILE)
        except Unreadable as problem:
            raise Fault(str(self.folder.directory / REDIRECTS_FILE), problem).as_error() from None
        return RedirectRules(data or b"", self.folder.site_url)

    @cached_property
    def parts(self) -> list[str]:
        """The subdirectories that have a sitemap of their own."""
        return sitemap_folders(self.folder.directory)

    @cached_property
    def _records(self) -> list[tuple[str, Record]]:
        directory = self.folder.directory
        return [
            (prefix, record)
            for prefix in ("", *self.parts)
            for name in index_names(directory / prefix)
            if (record := Record.read(directory / prefix / name))
        ]

    def is_recorded(self, kind: Kind, path: str) -> bool:
        """Tell whether the run that made this part of the site put the path into its record."""
        return any(
            path.startswith(prefix) and record.has(kind, path[len(prefix) :])
            for prefix, record in self._records
        )

    def link(self, url: str) -> str:
        """Return the part of a URL below the site's URL."""
        return url.removeprefix(self.folder.site_url)

    def url_of(self, path: str) -> str:
        return self.folder.site_url + link_to(path)

    def page(self, path: str) -> BuiltPage:
        """Read the file at a path below the directory."""
        if path not in self._pages:
            self._pages[path] = self._read(path) if is_html(path) else BuiltPage()
        return self._pages[path]

    def _read(self, path: str) -> BuiltPage:
        try:
            head, _ = read_page(self.folder.directory / path)
        except OSError as error:
            return BuiltPage(error=error.strerror or str(error))
        urls = resolve_head_urls(head, self.url_of(path))
        is_for_readers = not why_not_a_page(path, head)
        return BuiltPage(head.title, head.noindex, urls.redirect, urls.canonicals, is_for_readers)

    def follow(self, url: str) -> Destination:
        """Follow redirect stubs and the rules in `_redirects`, starting at a URL."""
        for hops in range(_MAX_REDIRECTS):
            url = self._under_own_url(url)
            is_inside = self.folder.covers(url)
            path = self.folder.page_file(self.link(url)) if is_inside else None
            rule = self.rules.match(url, has_file=path is not None)
            target = rule and (resolve(url, rule.target) or rule.target)
            if rule and target and rule.is_redirect:
                url = target
                continue
            if not is_inside:
                return Destination("elsewhere", url, hops > 0)
            if rule and target and rule.is_rewrite:
                if not self.folder.covers(target):
                    return Destination("page", url, hops > 0)
                path = self.folder.page_file(self.link(target))
            elif rule and rule.status >= 400:
                path = None
            if path is None:
                is_extra = self.is_recorded("extra", self.link(url))
                return Destination("page" if is_extra else "missing", url, hops > 0)
            if (redirect := self.page(path).redirect) is None:
                return Destination("page", url, hops > 0, path)
            url = redirect
        return Destination("loop", url, True)

    def _under_own_url(self, url: str) -> str:
        # One of the two site URLs may lie below the other, so the longer is tried first.
        for base in sorted(filter(None, (self.folder.site_url, self._other_url)), key=len)[::-1]:
            # Every host serves /docs/ for /docs.
            if f"{url}/".startswith(base):
                return self.folder.site_url + url[len(base) :]
        return url
