"""A run never replaces or removes someone else's file without saying so."""

import gzip
import json
import os

import pytest

from sitemap_ext import Entry, write_sitemaps
from sitemap_ext._options import Options
from sitemap_ext._writer import WholeSite, own_files
from sitemap_ext._writer import write as write_entries
from tests.support.output import URL, Output
from tests.support.project import cli, html, write
from tests.support.sitemaps import dated, index, urlset

KEY = "abcdefgh12"
ENTRIES = [Entry(URL, "2024-01-02"), Entry(f"{URL}a?b&c='d'", "2023-01-01")]


def replaced(folder, entries=ENTRIES, **options):
    """Write sitemaps, and return the names that the `file-replaced` notice gives."""
    messages = write_sitemaps(entries, folder, URL, **options).messages
    notices = [each for each in messages if each.code == "file-replaced"]
    assert all(each.level == "notice" for each in notices)
    return [line.strip() for each in notices for line in each.text.splitlines()[1:]]


def test_the_users_css_is_kept_and_other_replaced_files_are_named(project):
    project.static("sitemap.css", "url { color: red }")
    project.static("sitemap.txt", f"{URL}mine\n")
    project.static("sitemap-index.xml", index(f"{URL}mine.xml"))
    project.options |= {"stylesheet": True, "formats": ["xml", "txt"]}
    site = project.build()
    notice = project.log.split("[file-replaced] Replaced 2 files")[1]
    assert "filename option" in notice
    assert {"sitemap.txt", "sitemap-index.xml"} <= set(notice.split())
    assert (site / "sitemap.css").read_text() == "url { color: red }"
    assert 'href="sitemap.css"' in (site / "sitemap.xml").read_text()
    assert site.links() == [""]


def test_replacing_the_generators_own_sitemap_needs_no_notice(mkdocs):
    mkdocs.options |= {"stylesheet": True, "formats": ["xml", "txt"], "indexnow_key": KEY}
    for build in (mkdocs.build, mkdocs.rebuild):
        build()
        assert "file-replaced" not in mkdocs.log


def test_the_command_says_that_it_replaces_another_tools_sitemap(tmp_path):
    write(tmp_path / "index.html", html())
    write(tmp_path / "sitemap.xml", urlset(dated("", "2020-01-01")))
    assert "[file-replaced]" in cli("build", tmp_path, "--site-url", URL)
    assert "[file-replaced]" not in cli("build", tmp_path, "--site-url", URL)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"indent": 2, "stylesheet": True, "formats": ["xml", "txt"], "gzip": True},
        {"max_urls": 1, "formats": ["xml", "txt"], "gzip": True, "baidu": True},
        {"split_by": "year", "formats": ["xml", "txt"], "indexnow_key": KEY},
        {"formats": "txt", "filename": "地図.XML"},
    ],
)
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_our_own_files_are_replaced_and_removed_with_no_notice(tmp_path, options, ending):
    assert replaced(tmp_path, **options) == []
    for path in tmp_path.iterdir():
        if path.suffix != ".gz":
            path.write_bytes(path.read_bytes().replace(b"\n", ending))
    assert replaced(tmp_path, [*ENTRIES, Entry(f"{URL}new", "2025-01-01")], **options) == []
    assert replaced(tmp_path, [], **options) == []
    assert os.listdir(tmp_path) == []


def rewrite(path, change):
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))
    else:
        path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("sitemap.xml", lambda _: urlset("mine").encode()),
        ("sitemap.xml", lambda data: data.replace(b"2024-01-02", b"2019-01-01")),
        ("sitemap.xml.gz", lambda _: urlset("mine").encode()),
        ("sitemap.txt", lambda _: f"{URL}mine\n".encode()),
        (f"{KEY}.txt", lambda _: b"My notes"),
    ],
)
def test_a_file_that_was_rewritten_under_a_recorded_name_is_not_ours(tmp_path, name, change):
    options = {"formats": ["xml", "txt"], "gzip": True, "indexnow_key": KEY}
    replaced(tmp_path, **options)
    rewrite(tmp_path / name, change)
    assert replaced(tmp_path, **options) == [name.replace(KEY, "<key>")]
    rewrite(tmp_path / name, change)
    replaced(tmp_path, [])
    assert os.listdir(tmp_path) == [name]


def test_css_that_the_user_edited_outlives_the_option(tmp_path):
    replaced(tmp_path, stylesheet=True)
    rewrite(tmp_path / "sitemap.css", lambda data: data + b"loc { color: red }")
    for stylesheet in (True, False):
        assert replaced(tmp_path, stylesheet=stylesheet) == []
        assert (tmp_path / "sitemap.css").read_bytes().endswith(b"red }")


def test_a_key_file_that_the_user_wrote_is_never_removed(tmp_path):
    write(tmp_path / f"{KEY}.txt", f"{KEY}\r\n".encode())
    for key in (KEY, "another-key"):
        assert replaced(tmp_path, indexnow_key=key) == []
        assert (tmp_path / f"{KEY}.txt").read_bytes() == f"{KEY}\r\n".encode()


def test_a_key_file_from_a_run_with_another_filename_is_ours(tmp_path):
    replaced(tmp_path, filename="shop.xml", indexnow_key=KEY)
    replaced(tmp_path, indexnow_key=KEY)
    replaced(tmp_path, indexnow_key="another-key")
    assert not (tmp_path / f"{KEY}.txt").exists()


def test_the_old_key_file_does_not_survive_a_run_with_no_pages(tmp_path):
    noindex = '<meta name="robots" content="noindex">'
    for head, key in (("", KEY), (noindex, KEY), ("", "another-key")):
        write(tmp_path / "index.html", html(head))
        cli("build", tmp_path, "--site-url", URL, "--indexnow-key", key)
    assert {path.name for path in tmp_path.glob("*.txt")} == {"another-key.txt", "robots.txt"}


def test_the_manifest_is_published_but_never_advertised_or_removed(tmp_path):
    name = "sitemap-manifest.json"
    for run, entries in enumerate([[], ENTRIES]):
        build = WholeSite(manifest=(name, str(run).encode()))
        assert write_entries(entries, tmp_path, URL, Options(), build).messages == ()
        assert json.loads((tmp_path / name).read_text()) == run
    assert list(Output(tmp_path).index()) == ["sitemap.xml"]
    assert "manifest" not in (tmp_path / "robots.txt").read_text()
    write_entries([], tmp_path, URL, Options(), WholeSite())
    assert os.listdir(tmp_path) == [name]


def test_own_files_names_what_was_written_and_what_will_be(tmp_path):
    replaced(tmp_path, filename="old.xml", max_urls=1, gzip=True, indexnow_key=KEY)
    written = set(os.listdir(tmp_path))
    for name in ("notes.txt", "sitemap-notes.txt", "feed.xml", "sitemap.txt"):
        write(tmp_path / name, "Mine")
    names = own_files(tmp_path, Options(formats=("xml", "txt"), indexnow_key="another-key"))
    assert names >= written | {"another-key.txt", "sitemap-manifest.json", "sitemap.xml"}
    assert set(os.listdir(tmp_path)) - names == {"notes.txt", "sitemap-notes.txt", "feed.xml"}
