"""Reading sitemaps as they are found in the wild."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_ext._deploy.check.file import file_problems, item_problems
from sitemap_ext._deploy.read.reader import MAX_READ, Unreadable, parse_sitemap
from tests.support.output import NS, URL
from tests.support.sitemaps import dated, urlset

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
        gzip.compress(gzip.compress(CLEAN)),
        f"\ufeff{URL}a \r\n\r\n\t{URL}b".encode(),
        f"{URL}a\r{URL}b\r".encode(),
    ],
)
def test_every_form_gives_the_same_addresses(data):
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
