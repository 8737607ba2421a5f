"""Check a directory's pages against its sitemaps and against each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from sitemap_ext._commands.check.canonicals import CanonicalCheck
from sitemap_ext._commands.check.findings import Findings
from sitemap_ext._commands.check.layout import Layout
from sitemap_ext._commands.check.sitemaps import Listing
from sitemap_ext._generators.output import walk
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._progress import track
from sitemap_ext._protocol.robots import Robots
from sitemap_ext._protocol.urls import is_html, page_key, path_of, restyle, same_page
from sitemap_ext._record import Kind
from sitemap_ext._site.base import UNKNOWN_SITE
from sitemap_ext._site.built import BuiltPage, BuiltSite
from sitemap_ext._site.indexable import why_not_for_readers


class PageCheck:
    def __init__(
        self, site: BuiltSite, layout: Layout, exclude: Patterns, findings: Findings
    ) -> None:
        #: The path and URL of each page that should have an entry and has none.
        self.unlisted: dict[str, str] = {}
        self._site = site
        self._folder = site.folder
        self._layout = layout
        self._exclude = exclude
        self._findings = findings
        self._robots = site.folder.robots or Robots()
        self._is_in_recorded = cache(self._has_recorded_parent)

    def run(self, listed: Mapping[str, Listing]) -> None:
        entries = self._files_of_entries(listed)
        helpers = {path: helper for path, helper in walk(self._folder.directory) if is_html(path)}
        paths = dict.fromkeys((*filter(self._folder.has_file, helpers), *filter(is_html, entries)))
        without_entries = self._layout.without_entries(entries)
        canonicals = CanonicalCheck(self._site, self._findings)
        # For each page that can be indexed, whether `index` has recorded it as an old version.
        indexable: dict[str, bool] = {}
        for path in track(list(paths), "Reading pages"):
            page, listed_as = self._site.page(path), entries.get(path)
            own = self._site.url_of(path)
            url = listed_as or restyle(own, "directory")
            is_helper = not listed_as and (helpers.get(path) or bool(why_not_for_readers(page)))
            for code, message in self._problems(page, url, bool(listed_as), is_helper):
                self._findings.add(code, self._place(path), None, message)
            if page.error or page.redirect or is_helper:
                continue
            is_left_out = not listed_as and self._is_excluded(path, url)
            in_version = self._is_in_recorded("version", path.rpartition("/")[0])
            canonicals.check(path, listed_as, is_left_out=is_left_out, in_version=in_version)
            if is_left_out or page.noindex or self._robots.blocks(url):
                continue
            if all(same_page(canonical, own) for canonical in page.canonicals):
                indexable[path] = in_version
                if not (listed_as or in_version or path.startswith(without_entries)):
                    self.unlisted[path] = url
        canonicals.finish()
        self._check_versions(indexable)

    def _place(self, path: str) -> str:
        return str(self._folder.directory / path)

    def _files_of_entries(self, listed: Mapping[str, Listing]) -> dict[str, str]:
        """Return the URL under which each file is listed, and report entries without a file."""
        site, entries = self._site, dict[str, str]()
        for url, listing in listed.items():
            if not self._folder.covers(url):
                continue
            path = self._folder.page_file(site.link(url))
            rule = site.rules.match(url, has_file=path is not None)
            if path is None and rule and rule.is_rewrite:
                end = site.follow(url)
                if end.kind == "page":
                    entries |= {end.path: entries.get(end.path, url)} if end.path else {}
                    continue
            problem = None
            if rule and rule.is_redirect:
                text = f"{url} is listed, but a rule ({rule.place}) sends it to"
                problem = "redirect-listed", f"{text} {rule.target}"
            elif path is None:
                # `extra_urls` names what the build does not produce.
                if not site.is_recorded("extra", site.link(url)):
                    problem = "dead-entry", f"{url} has no file in the directory"
            elif entries.setdefault(path, url) != url and "?" not in url:
                problem = "duplicate", f"{url} is the same page as {entries[path]}"
            elif path == f"{path_of(site.link(url))}/index.html" and not site.page(path).canonicals:
                problem = (
                    "missing-slash",
                    f"{url} is listed, but static hosts redirect it to {url}/",
                )
            if problem:
                self._findings.add(problem[0], listing.place, listing.line, problem[1])
        return entries

    def _problems(
        self, page: BuiltPage, url: str, is_listed: bool, is_helper: bool
    ) -> Iterator[tuple[str, str]]:
        if page.error:
            yield "unreadable", f"it cannot be read: {page.error}"
        elif page.redirect:
            if is_listed:
                yield "redirect-listed", f"{url} is listed, but redirects to {page.redirect}"
            # Without the site's URL, nobody can tell where a link from the host's root leads.
            if self._folder.site_url != UNKNOWN_SITE:
                yield from self._redirect_problems(url, page.redirect)
        elif page.noindex:
            if is_listed:
                yield "noindex-listed", f"{url} is listed, but has noindex"
            if not is_helper and self._robots.blocks(url):
                yield "noindex-unseen", f"{url} has noindex, but robots.txt keeps crawlers from it"

    def _redirect_problems(self, url: str, target: str) -> Iterator[tuple[str, str]]:
        end = self._site.follow(target)
        if end.kind == "loop":
            yield "dead-redirect", f"{url} redirects to {target}, and from there in a loop"
        elif end.kind == "missing":
            via = f"{target} and then to " if end.redirected else ""
            yield "dead-redirect", f"{url} redirects to {via}{end.url}, which has no file"

    def _is_excluded(self, path: str, url: str) -> bool:
        """Tell whether the build, `index` or the user has said that a page needs no entry."""
        return (
            self._site.is_recorded("omitted", path)
            or self._is_in_recorded("omitted", path.rpartition("/")[0])
            or self._exclude.match_page(self._site.link(url), path)
        )

    def _has_recorded_parent(self, kind: Kind, directory: str) -> bool:
        """Tell whether a record names this directory or one that holds it."""
        return bool(directory) and (
            self._site.is_recorded(kind, f"{directory}/")
            or self._is_in_recorded(kind, directory.rpartition("/")[0])
        )

    def _check_versions(self, indexable: Mapping[str, bool]) -> None:
        """Warn of pages that are their own canonical in more than one version."""
        versions = self._layout.versions
        copies = defaultdict(list)
        for path in indexable if versions else ():
            if version := next((each for each in versions if path.startswith(each)), None):
                copies[versions[version], page_key(path[len(version) - 1 :])].append(path)
        for (parent, _), paths in copies.items():
            # A symlink's pages are those of its target, and may be here under both names.
            files = {(self._folder.directory / path).resolve(): path for path in paths}
            # A page that only old versions have has no current page to point to.
            if len(files) > 1 and not all(indexable[path] for path in paths):
                first, *others = (
                    restyle(self._site.url_of(p), "directory") for p in files.values()
                )
                more = f" and {len(others) - 1} more" if len(others) > 1 else ""
                text = f"{first} competes with {others[0]}{more}, as no canonical picks one"
                self._findings.add(
                    "competing-versions", self._place(paths[0]), None, text, cause=f"/{parent}"
                )

    def why_unusable(self, url: str) -> str | None:
        """Say why the page at a URL cannot be indexed. Return None if it can, or is elsewhere."""
        end = self._site.follow(url)
        page = self._site.page(end.path) if end.path else BuiltPage("")
        if end.redirected:
            return "is a redirect"
        if end.kind == "missing":
            return "has no file in the directory"
        if end.kind == "page" and self._robots.blocks(url):
            return "robots.txt disallows"
        if page.noindex:
            return "has noindex"
        others = (each for each in page.canonicals if not same_page(each, url))
        return next((f"has the canonical {each}" for each in others), None)
