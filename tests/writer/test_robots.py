"""The Sitemap line in robots.txt."""

import pytest
from usp.tree import sitemap_tree_for_homepage

from sitemap_ext import Entry, write_sitemaps
from tests.support.output import URL

LINE = b"Sitemap: https://example.com/sitemap-index.xml"
OTHER = b"Sitemap: https://example.com/blog/sitemap.xml"


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (b"", LINE + b"\n"),
        (b"User-agent: *\nDisallow: /x", b"\n" + LINE + b"\n"),
        (b"User-agent: *\r\nDisallow: /x\r\n", LINE + b"\r\n"),
        (b"User-agent: *\rDisallow: /x", b"\r" + LINE + b"\r"),
        (b"# caf\xe9\n" + OTHER + b"\n", LINE + b"\n"),
        (b"# " + LINE + b"\n", LINE + b"\n"),
        (b"\xef\xbb\xbf" + LINE, b""),
        (b"  SITEMAP :https://example.com/sitemap-index.xml  # ours\r\n", b""),
    ],
)
def test_every_byte_stays_and_the_line_is_added_once(tmp_path, before, added):
    (tmp_path / "robots.txt").write_bytes(before)
    for _ in range(2):
        write_sitemaps([Entry(URL)], tmp_path, URL)
        assert (tmp_path / "robots.txt").read_bytes() == before + added


def test_a_build_adds_the_line_to_the_copy_and_not_to_the_source(project):
    before = b"User-agent: *\r\nDisallow: /x\r\n" + OTHER
    source = project.static("robots.txt", before)
    for build in (project.build, project.rebuild):
        assert (build() / "robots.txt").read_bytes() == before + b"\r\n" + LINE + b"\r\n"
    assert source.read_bytes() == before


def test_utf16_is_named_and_left_alone(tmp_path):
    before = "User-agent: *\n".encode("utf-16")
    (tmp_path / "robots.txt").write_bytes(before)
    [message] = write_sitemaps([Entry(URL)], tmp_path, URL).messages
    assert (message.level, message.code) == ("warning", "robots-encoding")
    assert (tmp_path / "robots.txt").read_bytes() == before


@pytest.mark.parametrize(
    ("mode", "read_the_docs", "created"),
    [("auto", "", True), ("auto", "True", False), (True, "True", True), (False, "", False)],
)
def test_when_a_missing_file_is_created(tmp_path, monkeypatch, mode, read_the_docs, created):
    monkeypatch.setenv("READTHEDOCS", read_the_docs)
    write_sitemaps([Entry(URL)], tmp_path, URL, robots=mode)
    assert (tmp_path / "robots.txt").exists() == created


def test_the_authors_own_line_is_never_removed(tmp_path):
    (tmp_path / "robots.txt").write_bytes(LINE + b"\n")
    write_sitemaps([Entry(URL)], tmp_path, URL)
    write_sitemaps([], tmp_path, URL)
    assert (tmp_path / "robots.txt").read_bytes() == LINE + b"\n"


@pytest.mark.parametrize("options", [{}, {"max_urls": 2, "gzip": True}, {"formats": "txt"}])
def test_an_independent_parser_finds_every_page_from_robots(project, serve, options):
    project.url, project.options = serve(project.out).url, options
    project.pages("a b", "q&a", "安装")
    project.build()
    found = sitemap_tree_for_homepage(project.url, use_known_paths=False).all_pages()
    links = sorted(page.url.removeprefix(project.url) for page in found)
    assert links == ["", "%E5%AE%89%E8%A3%85/", "a%20b/", "q%26a/"]


@pytest.mark.parametrize(("directory", "is_version"), [("docs/", False), ("v1.2/", True)])
def test_for_a_version_the_notice_points_to_the_index_command(tmp_path, directory, is_version):
    [message] = write_sitemaps([Entry(URL + directory)], tmp_path, URL + directory).messages
    assert (message.level, message.code) == ("notice", "robots-subpath")
    assert ("sitemap-ext index" in message.text) == is_version
    assert (f"Sitemap: {URL}{directory}sitemap-index.xml" in message.text) != is_version


def test_only_a_file_that_crawlers_may_fetch_is_advertised(tmp_path):
    def run(rules):
        (tmp_path / "robots.txt").write_text(f"User-agent: *\n{rules}Disallow: /\n")
        messages = write_sitemaps([Entry(URL)], tmp_path, URL).messages
        return (tmp_path / "robots.txt").read_text().partition("Disallow: /\n")[2], messages

    assert run("Allow: /sitemap.xml\n") == (f"Sitemap: {URL}sitemap.xml\n", ())
    assert run("Allow: /sitemap\n") == (f"Sitemap: {URL}sitemap-index.xml\n", ())
    _, [message] = run("")
    assert (message.level, message.code) == ("notice", "sitemap-blocked")
    assert message.text.endswith("\n  Allow: /sitemap-index.xml\n  Allow: /sitemap.xml")
