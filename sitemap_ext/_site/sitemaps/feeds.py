"""Read the links and dates of an RSS 2.0 or Atom feed, which search engines take as a sitemap."""

from collections.abc import Callable
from xml.parsers.expat import XMLParserType

from sitemap_ext._protocol.times import format_time
from sitemap_ext._site.sitemaps.document import Item, Unreadable

FEED_ROOTS = ("rss", "feed")

#: An Atom entry may hold a whole article as XHTML.
_MAX_DEPTH = 256
#: The elements that date an entry, best first. `modified` is from Atom 0.3.
_DATES = ("updated", "modified", "published", "pubDate")


class FeedReader:
    """Adds an item for each entry that has a link.

    `root` is the root element's name as expat gives it. `text` collects the pieces of a text.
    """

    def __init__(
        self, root: str, items: list[Item], text: list[str], current_line: Callable[[], int]
    ) -> None:
        self._namespace, _, local = root.rpartition("}")
        self._entry_path = ["channel", "item"] if local == "rss" else ["entry"]
        self._lacks_channel = local == "rss"
        self._items = items
        self._text = text
        self._current_line = current_line
        self._line = 0
        #: The open elements below the root. One from another namespace has an empty name.
        self._path: list[str] = []
        self._fields: dict[str, str] = {}

    def attach(self, parser: XMLParserType) -> None:
        """Take over a parser that has just read the root's start tag."""
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._data

    def finish(self) -> None:
        if self._lacks_channel:
            raise Unreadable("not-a-sitemap", "its <rss> element has no <channel>")

    def _in_field(self) -> bool:
        return self._path[:-1] == self._entry_path and self._path[-1] in ("link", "guid", *_DATES)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, local = name.rpartition("}")
        self._path.append(local if namespace == self._namespace else "")
        self._text.clear()
        if len(self._path) > _MAX_DEPTH:
            raise Unreadable("not-a-sitemap", "its elements nest deeper than any feed's")
        if self._path == ["channel"]:
            self._lacks_channel = False
        elif self._path == self._entry_path:
            self._fields, self._line = {}, self._current_line()
        elif self._in_field():
            if "href" in attributes and attributes.get("rel", "alternate") == "alternate":
                self._fields.setdefault(local, attributes["href"].strip())
            elif attributes.get("isPermaLink", "").lower() == "false":
                self._fields[local] = ""

    def _data(self, text: str) -> None:
        if self._in_field():
            self._text.append(text)

    def _end(self, name: str) -> None:
        fields = self._fields
        if self._path == self._entry_path:
            guid = fields.get("guid", "")
            if link := fields.get("link") or (guid if guid.startswith("http") else ""):
                # A fragment is allowed in a feed's link, and crawlers drop it.
                self._items.append(Item(link.partition("#")[0], self._line, _date(fields)))
        elif self._in_field() and (text := "".join(self._text).strip()):
            fields.setdefault(self._path[-1], text)
        del self._path[-1:]


def _date(fields: dict[str, str]) -> str | None:
    """Return an entry's date in the form of a `lastmod`, or as written if it is not a date."""
    name = next((name for name in _DATES if name in fields), None)
    if name != "pubDate":
        return name and fields[name]
    from email.utils import parsedate_to_datetime

    try:
        return format_time(parsedate_to_datetime(fields[name]))
    except (ValueError, OverflowError):
        return fields[name]
