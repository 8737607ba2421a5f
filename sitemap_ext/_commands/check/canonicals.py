"""Check the canonical tags of a directory's pages."""

from collections import defaultdict
from collections.abc import Iterator

from sitemap_ext._commands.check.findings import Findings
from sitemap_ext._commands.index.versions import looks_like_version
from sitemap_ext._protocol.urls import origin_of, page_key, restyle, same_page
from sitemap_ext._site.base import UNKNOWN_SITE
from sitemap_ext._site.built import BuiltSite

_MAX_CHAIN = 20


class CanonicalCheck:
    def __init__(self, site: BuiltSite, findings: Findings) -> None:
        self._site = site
        self._folder = site.folder
        self._findings = findings
        self._pages = 0
        #: For each canonical, the titles of the other pages that name it.
        self._titles: dict[str, list[str]] = defaultdict(list)

    def check(
        self, path: str, listed_as: str | None, *, is_left_out: bool, in_version: bool
    ) -> None:
        """Check one page that is not a redirect.

        `is_left_out` says that it needs no entry, and `in_version` that `index` has seen to it.
        """
        page, own = self._site.page(path), self._site.url_of(path)
        counts = not (is_left_out or page.noindex)
        self._pages += counts
        for canonical in dict.fromkeys(page.canonicals):
            is_own = same_page(canonical, own)
            # The versions and aliases of one page rightly share its canonical.
            if counts and not (is_own or in_version or self._is_same_path(path, canonical)):
                self._titles[canonical].append(page.title)
            problems = list(self._entry_problems(listed_as, canonical)) if listed_as else []
            cause = None
            if self._folder.covers(canonical):
                if not page.noindex:
                    check_target = counts and not (is_own or listed_as or in_version)
                    problems += self._target_problems(path, canonical, check_target)
            elif counts and not listed_as and self._is_on_other_host(canonical):
                cause = origin_of(canonical)
                text = f"its canonical, {canonical}, is not on {origin_of(own)}"
                problems.append(("foreign-canonical", text))
            for code, message in problems:
                self._findings.add(code, str(self._folder.directory / path), None, message, cause)

    def _is_on_other_host(self, url: str) -> bool:
        site_url = self._folder.site_url
        return site_url != UNKNOWN_SITE and origin_of(url) != origin_of(site_url)

    def _is_same_path(self, path: str, canonical: str) -> bool:
        """Tell whether a canonical names a page of the same name in another directory."""
        name = page_key(f"/{path}").rpartition("/")[2]
        return page_key(canonical).rpartition("/")[2] == name or looks_like_version(name)

    def _entry_problems(self, url: str, canonical: str) -> Iterator[tuple[str, str]]:
        if canonical != url:
            # `build --url-style` shortens the entries and edits no page.
            is_shortened = url in (restyle(canonical, "directory"), restyle(canonical, "bare"))
            # Some Sphinx releases name a.html in the page that is served at a/.
            is_shortened |= canonical == f"{url.removesuffix('/')}.html"
            code = "canonical-style" if is_shortened else "canonical-mismatch"
            yield code, f"{url} is listed, but its canonical is {canonical}"

    def _target_problems(self, path: str, canonical: str, deep: bool) -> Iterator[tuple[str, str]]:
        has_file = self._folder.page_file(self._site.link(canonical))
        if not has_file and self._site.follow(canonical).kind in ("missing", "loop"):
            yield "dead-canonical", f"its canonical, {canonical}, has no file in the directory"
        elif deep and (reason := self._why_unindexable(path, canonical)):
            yield "unindexable-canonical", f"its canonical, {canonical}, {reason}"

    def _why_unindexable(self, path: str, canonical: str) -> str | None:
        """Follow redirects and canonicals from a page's canonical, and say where that ends."""
        url, first_step, visited = canonical, None, {path}
        for _ in range(_MAX_CHAIN):
            end = self._site.follow(url)
            if end.redirected:
                first_step = first_step or "is a redirect"
            if end.kind in ("missing", "loop"):
                return f"{first_step} and leads to no page"
            if end.path is None:
                break
            page = self._site.page(end.path)
            if end.path in visited:
                # A file that is served under two URLs, as through a rewrite, is no loop.
                return first_step and f"{first_step} and leads back in a loop"
            if page.noindex:
                return (
                    f"{first_step} and leads to noindex at {end.url}"
                    if first_step
                    else "has noindex"
                )
            visited.add(end.path)
            onward = [each for each in page.canonicals if not same_page(each, end.url)]
            if not onward:
                break
            url, first_step = onward[0], first_step or "has another canonical"
        return first_step and f"{first_step}; the final target is {end.url}"

    def finish(self) -> None:
        """Warn if most pages name one URL, which hides all of them but one from search engines."""
        url, titles = max(self._titles.items(), key=lambda pair: len(pair[1]), default=("", []))
        others = self._pages - (self._site.follow(url).kind == "page")
        # True copies of one page have its title.
        if 2 * len(titles) > others and len(set(titles)) > 1:
            text = f"{len(titles):,} of {self._pages:,} pages name {url} as their canonical"
            self._findings.add("shared-canonical", str(self._folder.directory), None, text)
