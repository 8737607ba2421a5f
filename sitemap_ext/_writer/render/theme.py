"""The `sitemap.xml` that lists every page, for themes that read it in the browser."""

from collections.abc import Sequence

from sitemap_ext._model import Entry
from sitemap_ext._options import Options
from sitemap_ext._protocol.times import format_time
from sitemap_ext._record import THEME_COMMENT
from sitemap_ext._writer.render.stylesheet import stylesheet_link
from sitemap_ext._writer.render.xml import Envelope


def render_theme_list(entries: Sequence[Entry], options: Options) -> bytes:
    """Render one flat file, whatever the size limits, because themes follow no index."""
    form = options.lastmod_format
    lastmods = [format_time(entry.lastmod, form) if entry.lastmod else "" for entry in entries]
    envelope = Envelope("urlset", stylesheet_link(options), THEME_COMMENT, indent=options.indent)
    return envelope.whole([entry.loc for entry in entries], lastmods)
