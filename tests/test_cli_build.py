"""`sitemap-ext build`, and the command line in general."""

import os
import shutil
import subprocess
import sys

import pytest

from sitemap_ext import Options
from tests.support.output import URL, Output, texts
from tests.support.project import check, cli, html, write


@pytest.mark.parametrize("folders", [True, False])
def test_a_plain_build_gives_the_plugins_entries(project, folders):
    project.builder = "dirhtml" if folders else "html"
    project.settings["use_directory_urls"] = folders
    if project.suffix == ".md":
        project.settings["theme"], project.plugins = "readthedocs", ["search"]
    project.pages("guide/index", "a b", "404", "errors/404")
    project.page("quiet", sitemap=False)
    project.page("pinned", sitemap={"lastmod": "2019-01-01", "priority": 0.2})
    project.page("hidden", html='<meta name="robots" content="noindex">')
    project.commit("2020-01-01")
    project.page("guide/later")
    project.commit("2021-01-01")
    expected = (project.build() / "sitemap.xml").read_bytes()
    project.settings |= {"plugins": ["search"], "extensions": []}
    if project.suffix == ".md":
        del project.settings["extensions"]
    site = project.build()
    for _ in range(2):
        cli("build", "site", "--site-url", URL, "--source", "docs", cwd=project.root)
        assert (site / "sitemap.xml").read_bytes() == expected
    # Left to itself, dirhtml up to Sphinx 8.0 writes canonicals that are dead.
    dead = folders and f"{URL}quiet.html" in (site / "quiet/index.html").read_text()
    assert set(check(site.folder, status=int(dead))) == ({"dead-canonical"} if dead else set())


@pytest.fixture
def folder(tmp_path):
    for path in ("index.html", "a/index.html", "b.html", "drafts/c.html", ".hidden/d.html"):
        write(tmp_path / "site" / path, html())
    return tmp_path / "site"


def test_every_kind_of_flag(folder):
    cli(
        *("build", folder, "--site-url", URL, "--exclude", "drafts/", "--exclude", "/", "--gzip"),
        *("--formats", "xml,txt", "--no-robots", "--stylesheet", "--url-style", "bare"),
        *("--rules", "{match: a/, priority: 0.3}", "--rules", "match=b,changefreq=daily"),
        *("--lastmod", "none", "--report", "report.json"),
        cwd=folder.parent,
    )
    site = Output(folder)
    hints = {link: texts(e, "s:priority|s:changefreq") for link, e in site.entries().items()}
    assert hints == {"a/": ["0.3"], "b": ["daily"]}
    assert {"sitemap.txt.gz", "sitemap.css"} <= set(site.snapshot())
    assert not (folder / "robots.txt").exists()
    assert (folder.parent / "report.json").exists()


def test_languages_on_the_command_line(folder):
    languages = ("--languages", f"en={URL}", "--languages", "de=https://example.de/")
    cli("build", folder, "--site-url", URL, *languages)
    assert Output(folder).alternates()["a/"] == {"en": f"{URL}a/", "de": "https://example.de/a/"}


def test_without_sources_there_are_no_dates_and_no_notice(folder):
    assert (
        cli("build", folder, "--site-url", URL)
        == "sitemap-ext: 4 pages in sitemap.xml, 0 dated, 4 undated (4 without a source)\n"
    )


def test_front_matter_as_windows_saves_it(folder, tmp_path):
    write(tmp_path / "docs/a.md", b"\xef\xbb\xbf---\r\nSitemap: False\r\n---\r\n")
    write(tmp_path / "docs/README.md", "---\nlastmod: soon\n---\n")
    log = cli("build", folder, "--site-url", URL, "--source", tmp_path / "docs", status=1)
    assert "README.md: lastmod: 'soon' is not accepted" in log
    assert "a/" not in Output(folder).links()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Give --site-url"),
        (["--site-url", "example.com"], "--site-url: 'example.com' has no scheme"),
        (["--site-url", URL, "--max-urls", "0"], "--max-urls: '0' is not accepted"),
        (["--site-url", URL, "--rules", "api"], "write it like"),
        (["--site-url", URL, "--require-lastmod"], "needs --source"),
    ],
)
def test_it_could_not_run(folder, flags, words):
    assert words in cli("build", folder, *flags, status=2)


@pytest.mark.parametrize(
    "command",
    ["build", "check", "index", "diff", "submit indexnow", "submit baidu", "submit google"],
)
def test_help_has_an_example(command):
    assert f"  sitemap-ext {command} " in cli(*command.split(), "--help").partition("Example")[2]


def test_every_option_is_a_flag():
    text = cli("build", "--help")
    assert [n for n in Options.__struct_fields__ if f"--{n.replace('_', '-')} " not in text] == []


def test_a_terminal_gets_a_progress_bar(folder):
    pty = pytest.importorskip("pty")
    for number in range(300):
        shutil.copy(folder / "b.html", folder / f"{number}.html")
    assert "Reading pages" not in cli("build", folder, "--site-url", URL)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "sitemap_ext", "build", folder, "--site-url", URL]
    with subprocess.Popen(command, stderr=theirs) as process:
        shown = b""
        while b"100%" not in shown:
            shown += os.read(ours, 4096)
    assert process.returncode == 0
    assert b"Reading pages" in shown


def test_mtime_without_sources_is_that_of_the_html(folder):
    os.utime(folder / "b.html", (1_600_000_000, 1_600_000_000))
    cli("build", folder, "--site-url", URL, "--lastmod", "mtime")
    assert Output(folder).days()["b.html"] == "2020-09-13"
