"""Reading sitemaps as other tools write them, and refusing what is too large."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_ext._commands.check.file import file_problems, item_problems
from sitemap_ext._protocol.urls import normalise, normalise_in_full
from sitemap_ext._site.sitemaps import xml
from sitemap_ext._site.sitemaps.document import MAX_READ, Unreadable
from sitemap_ext._site.sitemaps.reader import parse_sitemap
from tests.support.output import NS, URL
from tests.support.project import write
from tests.support.sitemaps import capped, dated, url, urlset

CLEAN = urlset(dated("a", "2024-01-01"), "b").encode()
PREFIXED = f"""<s:urlset xmlns:s="{NS["s"]}" xmlns:i="{NS["image"]}">
<s:url><i:image><i:loc>{URL}i</i:loc></i:image><s:loc><![CDATA[{URL}a]]></s:loc></s:url>
<s:url><s:loc>{URL}b</s:loc></s:url></s:urlset>"""


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        b"\xef\xbb\xbf\r\n\r\n  " + CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"<loc>", b"<loc>\n\t ").replace(b"</loc>", b"\n</loc>"),
        PREFIXED.encode(),
        gzip.compress(CLEAN),
        f"\ufeff{URL}a \r\n\r\n\t{URL}b".encode(),
        f"{URL}a\r{URL}b\r".encode(),
    ],
)
def test_every_form_gives_the_same_urls(data):
    assert [item.loc for item in parse_sitemap(data).items] == [f"{URL}a", f"{URL}b"]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"<!DOCTYPE html>\n<html><body><p>Not found<br></body></html>", "html-page"),
        (b"<html><head><title>502</title></head></html>", "html-page"),
        (f"{URL}café".encode("latin-1"), "not-utf8"),
        (URL.encode("utf-16"), "not-utf8"),
        (b'<?xml version="1.0" encoding="gbk"?><urlset/>', "not-utf8"),
        (b'<!DOCTYPE a [<!ENTITY e "x">]><urlset>&e;</urlset>', "entities"),
        (b'<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><urlset>&e;</urlset>', "entities"),
        (b'<!DOCTYPE a SYSTEM "other.dtd"><urlset>&e;</urlset>', "entities"),
        (b'<!DOCTYPE a [<!ATTLIST a b CDATA "x">]><urlset/>', "entities"),
        (CLEAN[:-5], "malformed-xml"),
        (gzip.compress(CLEAN)[:-9], "unreadable"),
        (b"<rss/>", "not-a-sitemap"),
        (b"<urlset>" + b"<a>" * 99, "not-a-sitemap"),
    ],
)
def test_the_cause_is_named(data, code):
    with pytest.raises(Unreadable) as error:
        parse_sitemap(data)
    assert error.value.code == code


def test_a_gzip_bomb_is_refused_at_the_stated_size():
    with pytest.raises(Unreadable, match=f"{MAX_READ:,} bytes"):
        parse_sitemap(gzip.compress(b" " * 2**20) * 20_000)


def test_lines_count_from_the_top_of_the_file():
    assert [item.line for item in parse_sitemap(b"\n\n" + CLEAN).items] == [5, 6]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from([CLEAN, PREFIXED.encode(), gzip.compress(CLEAN, mtime=0)]))
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=6)) + data[start + draw(st.integers(0, 6)) :]


@settings(max_examples=600)
@given(st.binary() | damaged())
def test_any_bytes_give_a_document_or_a_cause(data):
    try:
        document = parse_sitemap(data)
    except Unreadable as error:
        assert error.code and str(error)
    else:
        problems = [
            *file_problems(document),
            *(p for i in document.items for p in item_problems(i)),
        ]
        assert problems or all(item.loc.lower().startswith("http") for item in document.items)


PIECES = [
    dated("a", "2024-01-01"),
    url("b"),
    url("c", "<changefreq>daily</changefreq>\n<priority>0.5</priority>"),
    f"<url>\r\n  <loc>{URL}d</loc>\r\n</url>",
    url("e?x=1&amp;y=é"),
    url("f", f"<image:image><image:loc>{URL}i</image:loc></image:image>"),
    url("g?x=1&y=2"),
    url("]]>"),
    *("\n", "\r", "\r\n", " ", "<!--", "-->", "<![CDATA[", "]]>", "<a>", "</a>", "</urlset>"),
]


def outcome(data, details):
    try:
        items = parse_sitemap(data, details=details).items
    except Unreadable as error:
        return error.code, error.line
    return [(item.loc, item.line, item.lastmod, item.field("priority")) for item in items]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES + PIECES[:6] * 3), max_size=12), st.booleans())
def test_plain_entries_are_read_as_expat_would_read_them(pieces, details):
    data = urlset("<!---->" + "".join(pieces)).encode()
    # A space in the tag sends every entry to expat.
    expected = outcome(data.replace(b"<url>", b"<url >"), details)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml, "_SHORT_CHUNK", 1)
        patch.setattr(xml, "_CHUNK", 400)
        assert outcome(data, details) == expected


@given(st.lists(st.sampled_from([*"aZ./?#%:@é ", "..", "%C3", "%c3", "%41", "%20", "80"])))
def test_the_fast_normal_form_is_the_normal_form(pieces):
    for start in ("https://a", "http://example.com/"):
        loc = start + "".join(pieces)
        fast = full = None
        with suppress(ValueError):
            fast = normalise(loc)
        with suppress(ValueError):
            full = normalise_in_full(loc)
        assert fast == full


RSS = f"""<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel>
<title>News</title><link>{URL}</link>
<item><atom:link href="{URL}other"/><link>{URL}a#more</link>
<pubDate>Tue, 16 Jul 2024 19:20:00 +0100</pubDate></item>
<item><guid>{URL}b</guid></item>
<item><title>No link</title><guid isPermaLink="false">{URL}c</guid></item>
</channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><link href="{URL}"/>

<entry><link rel="edit" href="{URL}edit"/><link href="{URL}a"/>
<published>2020-01-01T00:00:00Z</published><updated>2024-07-16T18:20:00Z</updated></entry>
<entry><source><link href="{URL}source"/></source><link rel="alternate" href="{URL}b"/></entry>
</feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM], ids=["rss", "atom"])
def test_a_feed_gives_its_links_and_dates(feed):
    assert [(i.loc, i.line, i.lastmod) for i in parse_sitemap(feed.encode()).items] == [
        (f"{URL}a", 3, "2024-07-16T18:20:00Z"),
        (f"{URL}b", 5, None),
    ]


BOMBS = {
    "lines": lambda: b"a\n" * 10_000_000,
    "one line": lambda: b"a" * 50_000_000,
    "entries": lambda: b"<urlset>" + b"<url><loc>a</loc></url>" * 4_000_000,
    "one text": lambda: b"<urlset><url><loc>" + b"a" * 50_000_000,
    "one tag": lambda: b'<urlset a="' + b"a" * 50_000_000,
    "elements": lambda: b"<urlset><url>" + b'<a b="" c="" d="" e=""/>' * 4_000_000,
    "names": lambda: b"<urlset>" + b"".join(b"<a%d/>" % n for n in range(200_000)),
}


@pytest.mark.parametrize("name", BOMBS)
def test_input_past_a_limit_is_refused_within_a_gigabyte(tmp_path, name):
    file = write(tmp_path / "sitemap.xml.gz", gzip.compress(BOMBS[name](), 1))
    assert "[too-big]" in capped("check", file, status=1)
