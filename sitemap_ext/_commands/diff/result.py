"""The result of `diff`, and the three ways to print it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sitemap_ext._commands.diff.moves import Move
from sitemap_ext._commands.diff.removals import Fate
from sitemap_ext._commands.output import annotation, json_text
from sitemap_ext._messages import Message, count
from sitemap_ext._text import printable

_LISTS = ("added", "changed", "removed")
_FATES = ("redirected", "unlisted", "gone")
_EXPLANATIONS = {
    "added": "is new in the sitemap",
    "changed": "has changed",
    "removed": "is no longer in the sitemap",
    "redirected": "is now a redirect",
    "unlisted": "still exists, but is no longer in the sitemap",
    "gone": "no longer leads to a page",
}


@dataclass
class Difference:
    added: list[str]
    changed: list[str]
    removed: list[str]
    #: How many URLs are on both sides with nothing to compare, so that a change cannot show.
    undated: int
    first_deploy: bool
    #: What became of each removed URL and each dropped redirect, if the new side is a directory.
    fates: dict[str, Fate] = field(default_factory=dict)
    moves: dict[str, Move] = field(default_factory=dict)
    notices: list[Message] = field(default_factory=list)
    #: The old and the new site URL, if paths below them were compared.
    relative_to: tuple[str, str] | None = None

    def urls(self, kind: str) -> list[str]:
        if kind in _FATES:
            return sorted(url for url, fate in self.fates.items() if fate.kind == kind)
        return {"added": self.added, "changed": self.changed, "removed": self.removed}[kind]

    def as_json(self) -> str:
        result: dict[str, object] = {kind: self.urls(kind) for kind in _LISTS}
        result |= {"undated": self.undated, "first_deploy": self.first_deploy}
        return json_text(result | {kind: self.urls(kind) for kind in _FATES})

    def as_text(self) -> str:
        return "\n".join([*(self._line(kind, url) for kind, url in self._rows()), self._summary()])

    def as_github(self, failing: Collection[str]) -> str:
        """Annotate each URL that fails the run or was removed. The others are plain lines."""
        lines, removed = [], set(self.removed)
        for kind, url in self._rows():
            if kind in failing or ("removed" in failing and url in removed):
                level = "error"
            elif kind in ("added", "changed"):
                lines.append(self._line(kind, url))
                continue
            else:
                level = "warning" if kind in ("gone", "removed") else "notice"
            text = f"{url} {_EXPLANATIONS[kind]}{self._detail(url)}."
            if kind == "gone" and url not in self.moves:
                text += " Add a redirect to a page that exists, or restore the page."
            lines.append(annotation(level, kind, [text]))
        return "\n".join([*lines, self._summary()])

    def _rows(self) -> Iterator[tuple[str, str]]:
        for kind in ("added", "changed", *(_FATES if self.fates else ["removed"])):
            yield from ((kind, url) for url in self.urls(kind))

    def _line(self, kind: str, url: str) -> str:
        return f"{kind:<7} {url}{self._detail(url)}"

    def _detail(self, url: str) -> str:
        if url not in self.fates:
            return ""
        notes = [self.fates[url].detail]
        if move := self.moves.get(url):
            notes.append(f"redirect it to {move.target}, which has the same {move.same}")
        text = "; ".join(filter(None, notes))
        return f" ({printable(text)})" if text else ""

    def _summary(self) -> str:
        totals = ", ".join(f"{len(self.urls(kind)):,} {kind}" for kind in _LISTS)
        if self.fates and self.removed:
            kinds = [self.fates[url].kind for url in self.removed]
            parts = (f"{kinds.count(kind):,} {kind}" for kind in _FATES if kind in kinds)
            totals += f" ({', '.join(parts)})"
        if (dropped := len(self.fates) - len(self.removed)) > 0:
            totals += f"; {count(dropped, 'old redirect')} gone"
        if self.first_deploy:
            totals += "; a first deploy, as the old site answers 404"
        if self.undated:
            totals += f"; {self.undated:,} without a date to compare"
        if self.relative_to:
            totals += f"; compared below {' and '.join(self.relative_to)}"
        return f"sitemap-ext: {totals}"
