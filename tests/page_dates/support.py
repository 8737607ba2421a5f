"""Read the dates of a built page as a reader and as a crawler would."""

import json
import re

from selectolax.lexbor import LexborHTMLParser

OLD, NEW = "2020-03-04", "2021-05-06"
OLD_WORDS, NEW_WORDS = "March 4, 2020", "May 6, 2021"
#: The first character of a placeholder, in each spelling that a filter can give it.
PLACEHOLDER = re.compile(rb"\xe2\x81\xa4|\\u2064|%E2%81%A4|&#8292;", re.I)


def parsed(file):
    return LexborHTMLParser(file.read_bytes(), encoding=True)


def words(file):
    tree = parsed(file)
    tree.strip_tags(["script", "style"])
    return " ".join(tree.body.text().split())


def stated(file):
    """The times in a page's meta tags, and those in its JSON-LD."""
    tree = parsed(file)
    tags = tree.css("head > meta[property='article:modified_time']")
    data = [json.loads(each.text()) for each in tree.css("script[type='application/ld+json']")]
    in_data = [each["dateModified"] for each in data if "dateModified" in each]
    return [tag.attrs["content"] for tag in tags], in_data


def text_of(site, link):
    return words(site / link / "index.html")


def assert_no_placeholder(folder):
    for path in folder.rglob("*"):
        if path.suffix in (".html", ".json", ".xml", ".txt"):
            assert not PLACEHOLDER.search(path.read_bytes()), path


def assert_agreement(site):
    for link, time in site.times().items():
        assert stated(site / link / "index.html") == ([time] * bool(time),) * 2, link
    assert_no_placeholder(site.folder)


def pages_of(site):
    return {path: path.read_bytes() for path in site.folder.rglob("*.html")}
