"""What a run has to tell its user: notices, warnings and errors, each with a stable code."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from sitemap_ext._text import printable

Level = Literal["notice", "warning"]


class SitemapError(Exception):
    """The work could not be done. The text gives the cause and the remedy."""

    def __init__(self, text: str, code: str = "error") -> None:
        super().__init__(text)
        self.code = code

    @property
    def line(self) -> str:
        """The error as it is logged."""
        return printable(f"sitemap-ext: [{self.code}] {self}")


class Message(Struct, frozen=True):
    """A notice concerns the surroundings; a warning, something that the author can fix."""

    level: Level
    code: str
    text: str

    def __str__(self) -> str:
        return printable(f"sitemap-ext: [{self.code}] {self.text}")


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(lines: Sequence[str], most: int = 20) -> str:
    """Indented lines to follow a message, so that many pages still make one message."""
    shown = list(lines[:most])
    if len(lines) > most:
        shown.append(f"and {len(lines) - most:,} more")
    return "".join(f"\n  {line}" for line in shown)
