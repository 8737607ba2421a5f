"""Read what was written, with a parser that is not the product's."""

import gzip
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

URL = "https://example.com/"
NS = {
    "s": "http://www.sitemaps.org/schemas/sitemap/0.9",
    "xhtml": "http://www.w3.org/1999/xhtml",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
    "mobile": "http://www.google.com/schemas/sitemap-mobile/1.0",
    "baidu": "http://www.baidu.com/schemas/sitemap-mobile/1/",
}
# The published schemas are not ours to distribute. They are used when they lie beside the checkout.
SCHEMAS = Path(__file__).parents[3] / "shared" / "schemas"


@cache
def _schema(name):
    return etree.XMLSchema(etree.parse(SCHEMAS / name))


def parse(path):
    """Every file that a test reads is also validated."""
    data = path.read_bytes()
    root = etree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
    if SCHEMAS.is_dir():
        _schema("all.xsd" if root.tag.endswith("urlset") else "siteindex.xsd").assertValid(root)
    return root


def texts(node, path):
    return [getattr(each, "text", each) for each in node.xpath(path, namespaces=NS)]


def locs(path):
    return texts(parse(path), "*/s:loc")


class Output:
    """A built site, as a crawler sees it: starting from the index."""

    def __init__(self, folder, url=URL, index="sitemap-index.xml"):
        self.folder, self.url, self._index = folder, url, index

    def __truediv__(self, name):
        return self.folder / name

    def index(self):
        """File name to date."""
        return {
            unquote(texts(each, "s:loc")[0].removeprefix(self.url)): each.findtext(
                "s:lastmod", None, NS
            )
            for each in parse(self / self._index)
        }

    def entries(self):
        """Map each URL below the site URL to its element."""
        names = [name for name in self.index() if not name.startswith("sitemap-news.")]
        found = [entry for name in names for entry in parse(self / name)]
        by_link = {texts(entry, "s:loc")[0].removeprefix(self.url): entry for entry in found}
        assert len(by_link) == len(found), "an address is listed twice"
        return by_link

    def links(self):
        return sorted(self.entries())

    def times(self):
        return {link: e.findtext("s:lastmod", None, NS) for link, e in self.entries().items()}

    def days(self):
        return {link: time and time[:10] for link, time in self.times().items()}

    def alternates(self):
        return {
            link: {each.get("hreflang"): each.get("href") for each in e.findall("xhtml:link", NS)}
            for link, e in self.entries().items()
        }

    def snapshot(self):
        paths = [*self.folder.glob("sitemap*"), *self.folder.glob("robots.txt")]
        return {path.name: path.read_bytes() for path in paths}
