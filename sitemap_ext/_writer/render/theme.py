"""The `sitemap.xml` that a generator writes, and that some themes read in the browser."""

from collections.abc import Sequence
from typing import NamedTuple

from sitemap_ext._model import Entry
from sitemap_ext._protocol.times import format_time
from sitemap_ext._record import THEME_COMMENT
from sitemap_ext._writer.render.xml import Envelope

HOST_SITEMAP = "sitemap.xml"


class ThemeList(NamedTuple):
    """Every page that the generator made, as its theme links to it."""

    entries: Sequence[Entry]
    #: The theme could not work from the crawlers' entries even if they fitted into one file.
    always: bool


def render_theme_list(theme: ThemeList, lastmod_format: str, indent: int) -> bytes:
    """One flat file whatever the limits, since the theme follows no index."""
    lastmods = [format_time(e.lastmod, lastmod_format) if e.lastmod else "" for e in theme.entries]
    envelope = Envelope(comment=THEME_COMMENT, indent=indent)
    return envelope.whole([entry.loc for entry in theme.entries], lastmods)
