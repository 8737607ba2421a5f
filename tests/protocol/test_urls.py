"""Properties of URL encoding."""

import re
from urllib.parse import unquote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sitemap_ext._protocol.urls import PLAIN_PATH, link_to, normalise, normalise_in_full
from tests.support.output import URL

TRICKY = st.lists(
    st.sampled_from([*"%/.?#&;= aZ~[]é\n", "%2e", "%2F", "%41", "..", ";jsessionid=1", "cfid=2"])
).map("".join)
NAMES = st.lists(
    st.text(st.characters(codec="utf-8", exclude_characters="/\0"), min_size=1).filter(
        lambda name: name not in (".", "..")
    ),
    min_size=1,
).map("/".join)


@given(TRICKY | st.text())
def test_encoding_is_idempotent_and_gives_rfc_3986(rest):
    url = normalise(URL + rest)
    assert normalise(url) == url
    assert re.fullmatch(r"(?:[A-Za-z0-9._~!$&'()*+,;=:@/?-]|%[0-9A-F]{2})+", url)


@given(NAMES)
def test_decoding_once_gives_the_file(path):
    assert unquote(normalise(URL + link_to(path))) == URL + path


@given(st.text("a./~-") | TRICKY)
@example("a/../b")
@example("./b")
@example("a\n")
def test_a_plain_path_is_one_that_needs_no_work(rest):
    is_plain = re.fullmatch(re.escape(URL) + PLAIN_PATH, URL + rest)
    assert not is_plain or normalise_in_full(URL + rest) == URL + rest


@pytest.mark.parametrize(
    ("given_url", "normal"),
    [
        ("HTTPS://Example.COM:443", URL),
        ("http://example.com:8080/a/./b/../c#top", "http://example.com:8080/a/c"),
        (f"{URL}100%/[x]/%e2%82%ac", f"{URL}100%25/%5Bx%5D/%E2%82%AC"),
        (f"{URL}a;JSESSIONID=1?x=1&PHPSESSID=2", f"{URL}a?x=1"),
        ("https://straße.example/", "https://xn--strae-oqa.example/"),
        ("http://[::1]:8000/", "http://[::1]:8000/"),
    ],
)
def test_normal_forms(given_url, normal):
    assert normalise(given_url) == normal
