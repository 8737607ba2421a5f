"""The values that pass from one stage to the next."""

from sitemap_ext._model.entry import Alternate, ChangeFreq, Entry, News, Priority, Video
from sitemap_ext._model.page import Export, Lastmod, Occasion, Page, PageSettings, Site
from sitemap_ext._model.reasons import Omitted, Undated

__all__ = [
    "Alternate",
    "ChangeFreq",
    "Entry",
    "Export",
    "Lastmod",
    "News",
    "Occasion",
    "Omitted",
    "Page",
    "PageSettings",
    "Priority",
    "Site",
    "Undated",
    "Video",
]
