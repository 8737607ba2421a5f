"""A sitemap that tells the truth. These names and `sitemap_ext.host` are the public interface."""

from sitemap_ext._api import generate, write_sitemaps
from sitemap_ext._messages import Message, SitemapError
from sitemap_ext._model import Alternate, Entry, News, Page, Video
from sitemap_ext._options import Options
from sitemap_ext._report import PageReport, Report

__all__ = [
    "Alternate",
    "Entry",
    "Message",
    "News",
    "Options",
    "Page",
    "PageReport",
    "Report",
    "SitemapError",
    "Video",
    "generate",
    "write_sitemaps",
]
