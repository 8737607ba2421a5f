"""Match gitignore-style patterns against the several names that a page has."""

from collections.abc import Iterable

from sitemap_ext._protocol.urls import path_of

_HOME = "index.html"


class Patterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        # To git a lone slash means nothing; to a site's owner it means the home page.
        home = {"/": f"/{_HOME}", "!/": f"!/{_HOME}"}
        lines = [line.strip() for pattern in patterns for line in pattern.splitlines()]
        self._spec = None
        if lines:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(home.get(line, line) for line in lines)

    def match(self, *names: str) -> bool:
        """Tell whether the last pattern to match any of the names is a positive one."""
        if self._spec is None:
            return False
        results = [self._spec.check_file(name) for name in names]
        return bool(max(results, key=lambda r: -1 if r.index is None else r.index).include)

    def match_page(self, link: str, source_name: str | None = None) -> bool:
        """Match a page by its URL below the site URL, encoded or not, or by its source."""
        if self._spec is None:
            return False
        link = link or _HOME
        return self.match(*dict.fromkeys((link, path_of(link), source_name or link)))
