"""A sitemap that tells the truth. These names are the whole public interface."""

from sitemap_ext._api import generate
from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Alternate, Entry, News, Page, Video
from sitemap_ext._options import Options
from sitemap_ext._report import Report
from sitemap_ext._stream import write_sitemaps

__all__ = [
    "Alternate",
    "Entry",
    "News",
    "Options",
    "Page",
    "Report",
    "SitemapError",
    "Video",
    "generate",
    "write_sitemaps",
]
