"""`check` on live sites: robots.txt, the sample of pages, and what the summary claims."""

import pytest

from sitemap_ext._site.sitemaps import document
from tests.support.output import URL
from tests.support.project import check, cli, html, write
from tests.support.sitemaps import NOINDEX, canonical, index, refresh, site, url, urlset


@pytest.fixture
def live(serve):
    """Serve a sitemap that lists the given links, each with its reply, and a robots.txt."""

    def make(pages, robots=True):
        server = serve(lambda request: files.get(request.path[1:], 404))
        files = {**pages, "sitemap.xml": (200, urlset(*(server.url + link for link in pages)))}
        if robots:
            files["robots.txt"] = (200, f"Sitemap: {server.url}sitemap.xml")
        return server

    return make


def test_a_missing_robots_txt_advertises_nothing(live):
    assert list(check(live({"a": (200, html())}, robots=False).url, status=0)) == ["not-advertised"]


def test_listed_pages_that_answer_404(live):
    server = live({"": (200, html())} | {f"{n}/": 404 for n in range(8)})
    log = cli("check", server.url, status=1)
    assert "[dead-entry]" in log and "8 in all" in log
    assert f"9 entries in 1 sitemap for {server.url} (9 pages checked): 1 error" in log


def test_a_large_site_gets_a_few_requests_from_all_over(live):
    server = live({f"{n}/": (200, html()) for n in range(1000)})
    assert "(10 pages checked): no problems" in cli("check", server.url)
    paths = [request.path for request in server.requests if request.path.endswith("/")]
    assert paths == [f"/{n}/" for n in range(0, 1000, 100)]


def test_each_page_of_the_sample_is_judged(live, serve):
    other = serve(lambda request: 200)
    pages = {
        "moved": (301, b"", {"Location": f"{other.url}?token=secret"}),
        "stub": (200, html(refresh("/"))),
        "folder": (301, b"", {"Location": "/folder/"}),
        "hidden": (200, html(NOINDEX)),
        "copy": (200, html(canonical("original"))),
        "private": 403,
        "file.pdf": (200, b"%PDF"),
    }
    found = check(live(pages).url)
    assert {code: len(messages) for code, messages in found.items()} == {
        "redirect-listed": 2,
        "missing-slash": 1,
        "noindex-listed": 1,
        "canonical-mismatch": 1,
        "page-unreadable": 1,
    }
    assert "secret" not in str(found) and other.requests == []


@pytest.mark.parametrize(
    ("header", "is_hidden"),
    [
        ("noindex", True),
        ("nofollow, NONE", True),
        ("Googlebot: noindex", True),
        ("max-snippet: 20, noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("max-image-preview: none", False),
        ("noarchive", False),
    ],
)
def test_noindex_in_a_header(live, header, is_hidden):
    headers = {"X-Robots-Tag": header}
    server = live({"a": (200, html(), headers), "b.pdf": (200, b"%PDF", headers)})
    found = check(server.url, status=int(is_hidden))
    assert len(found.get("noindex-listed", ())) == 2 * is_hidden


def test_a_preview_may_send_noindex_for_every_page(serve):
    files = {"/sitemap.xml": (200, urlset("a")), "/a": (200, html(), {"X-Robots-Tag": "noindex"})}
    server = serve(lambda request: files.get(request.path, 404))
    assert "(1 page checked): 0 errors" in cli("check", server.url)


def test_an_outage_ends_the_sample(live):
    server = live({"a": (200, html()), "b": (503, b"", {"Retry-After": 0}), "c": 404})
    assert "(1 page checked): 0 errors, 1 warning" in cli("check", server.url)


def test_the_summary_for_one_file_claims_no_page(tmp_path):
    log = cli("check", write(tmp_path / "sitemap.xml", urlset("a")))
    assert "(no page checked): no problems" in log


@pytest.mark.parametrize("is_live", [True, False])
def test_robots_txt_vouches_for_an_index_from_every_entry_point(tmp_path, serve, is_live):
    root = serve(tmp_path).url if is_live else URL
    start = root if is_live else f"{tmp_path}/"
    for name in ("24", "22"):
        write(tmp_path / name / "index.html", html())
        write(tmp_path / name / "pages.xml", urlset(url(f"{name}/", base=root)))
    write(tmp_path / "24/sitemapindex.xml", index(f"{root}22/pages.xml", f"{root}24/pages.xml"))
    write(tmp_path / "robots.txt", f"Sitemap: {root}24/sitemapindex.xml")
    for target in ("", "24/", "24/sitemapindex.xml"):
        assert check(start + target, status=0) == {}
    (tmp_path / "22/pages.xml").rename(tmp_path / "away")
    for target in ("", "24/", "24/sitemapindex.xml"):
        assert "missing-sitemap" in check(start + target)
    (tmp_path / "away").rename(tmp_path / "22/pages.xml")
    write(tmp_path / "robots.txt", "")
    found = check(f"{start}24/sitemapindex.xml")
    assert list(found) == (["out-of-scope"] if is_live else ["out-of-scope", "foreign-sitemap"])


def test_a_robots_txt_that_is_too_big_gives_only_the_refusal(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_READ", 1000)
    site(tmp_path, {"index.html": ""})
    write(tmp_path / "map.xml", urlset(""))
    write(tmp_path / "robots.txt", f"Sitemap: {URL}map.xml\n" + "#" * 1000)
    assert list(check(tmp_path, "--site-url", URL)) == ["too-big"]
