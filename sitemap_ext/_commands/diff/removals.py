"""Find out what became of the URLs that a deploy removes."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from sitemap_ext._generators.output import walk
from sitemap_ext._progress import track
from sitemap_ext._protocol.urls import is_html, page_key, restyle, same_page
from sitemap_ext._site.built import BuiltSite, Destination
from sitemap_ext._site.sources import Folder


class Fate(NamedTuple):
    """What the new site has at an old URL."""

    kind: Literal["redirected", "unlisted", "gone"]
    #: Where the redirect leads, or why the page is unlisted or gone.
    detail: str = ""


class NewSite:
    """The new directory, asked about URLs of the old site.

    With `old_url`, the directory is a preview of the site at that URL. Its redirects may be written
    for either of the two.
    """

    def __init__(self, folder: Folder, old_url: str | None) -> None:
        self.site = BuiltSite(folder, old_url)
        self._views = [self.site]
        if old_url and old_url != folder.site_url:
            self._views.append(BuiltSite(Folder(folder.directory, old_url), folder.site_url))

    def fate(self, url: str) -> Fate:
        fates = [_fate(view, view.follow(url)) for view in self._views]
        return min(fates, key=lambda fate: (fate.kind == "gone", not fate.detail))

    def has_rule(self, url: str) -> bool:
        rules = (view.rules.match(url) for view in self._views)
        return any(rule and (rule.is_redirect or rule.is_rewrite) for rule in rules)


def _fate(site: BuiltSite, end: Destination) -> Fate:
    if end.kind == "loop":
        return Fate("gone", "it redirects in a loop")
    if end.redirected:
        if end.kind == "missing":
            return Fate("gone", f"it redirects to {end.url}, which does not exist")
        return Fate("redirected", f"to {end.url}")
    if end.kind != "page":
        return Fate("gone")
    if end.path is None:
        return Fate("unlisted")
    page = site.page(end.path)
    others = (f"its canonical is {c}" for c in page.canonicals if not same_page(c, end.url))
    return Fate("unlisted", "it has noindex" if page.noindex else next(others, ""))


def dropped_redirects(old: BuiltSite, new: NewSite, known: Collection[str]) -> dict[str, Fate]:
    """Return the redirects that worked in the old site and lead nowhere in the new one.

    The URLs in `known` are left out. A rule with a splat or a placeholder counts as one URL.
    """
    seen, dropped = set(map(page_key, known)), {}
    for url in _redirect_sources(old):
        end = old.follow(url)
        if end.redirected and end.kind in ("page", "elsewhere") and page_key(url) not in seen:
            seen.add(page_key(url))
            if (fate := new.fate(url)).kind == "gone":
                dropped[url] = Fate("gone", fate.detail or f"it used to redirect to {end.url}")
    for rule in old.rules.rules:
        if rule.is_redirect and rule.is_pattern and not new.has_rule(rule.source):
            dropped[rule.source] = Fate("gone", f"it used to redirect to {rule.target}")
    return dropped


def _redirect_sources(site: BuiltSite) -> Iterator[str]:
    paths = [path for path, _ in walk(site.folder.directory) if is_html(path)]
    for path in track(paths, "Looking for old redirects"):
        if site.folder.has_file(path) and site.page(path).redirect:
            yield restyle(site.url_of(path), "directory")
    yield from (rule.source for rule in site.rules.rules if not rule.is_pattern)
