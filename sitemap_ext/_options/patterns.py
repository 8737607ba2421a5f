"""Match gitignore-style patterns against the several names that a page has."""

from collections.abc import Iterable

from sitemap_ext._protocol.urls import path_of

_HOME = "index.html"


class Patterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        # To git a lone slash means nothing; to a site's owner it means the home page.
        home = {"/": f"/{_HOME}", "!/": f"!/{_HOME}"}
        lines = [line.strip() for pattern in patterns for line in pattern.splitlines()]
        self._lines = lines = list(filter(None, lines))
        self._spec = None
        if lines:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(home.get(line, line) for line in lines)

    def match(self, *names: str) -> bool:
        """Tell whether the last pattern to match any of the names is a positive one."""
        return self._last_match(names) is not None

    def match_page(self, link: str, source_name: str | None = None) -> bool:
        """Match a page by its URL below the site URL, encoded or not, or by its source."""
        return self.pattern_for_page(link, source_name) is not None

    def pattern_for_page(self, link: str, source_name: str | None = None) -> str | None:
        """Return the pattern that makes `match_page` true, if there is one."""
        if self._spec is None:
            return None
        link = link or _HOME
        return self._last_match(dict.fromkeys((link, path_of(link), source_name or link)))

    def _last_match(self, names: Iterable[str]) -> str | None:
        if self._spec is None:
            return None
        results = map(self._spec.check_file, names)
        last = max(results, key=lambda each: -1 if each.index is None else each.index)
        return self._lines[last.index] if last.include and last.index is not None else None
