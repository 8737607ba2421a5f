"""The `rules` option: `changefreq` and `priority` by pattern."""

from collections.abc import Sequence

from sitemap_ext._options import Rule
from sitemap_ext._options.patterns import Patterns


class Rules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._last_first = [(Patterns(rule.match), rule) for rule in reversed(rules)]

    def hints(self, link: str, source_name: str | None = None) -> tuple[str | None, float | None]:
        for patterns, rule in self._last_first:
            if patterns.match_page(link, source_name):
                return rule.changefreq, rule.priority
        return None, None
