"""Which pages are listed."""

import gzip
import subprocess
import sys

import pytest

from tests.support.output import URL, locs
from tests.support.project import html

NOINDEX = '<meta name="robots" content="noindex, follow">'


def link_from_home(project, *paths):
    project.page("index", html="".join(f'<a href="{path}">{path}</a>' for path in paths))


def test_noindex_is_left_out_of_the_plain_and_the_gzip_file(project):
    project.options["gzip"] = True
    project.page("hidden", html=NOINDEX)
    project.static("none.html", html("<META CONTENT=NONE NAME=Robots>"))
    project.static("preview.html", html('<meta name="robots" content="max-image-preview: none">'))
    link_from_home(project, "none.html", "preview.html")
    project.page("about-robots", f"Write ``{NOINDEX}`` to hide a page.")
    site = project.build()
    expected = [URL, f"{URL}about-robots/", f"{URL}preview.html"]
    assert locs(site / "sitemap.xml") == locs(site / "sitemap.xml.gz") == expected
    assert "2 noindex" in project.log


def test_mkdocs_own_gzip_file_matches(mkdocs):
    mkdocs.page("hidden", html=NOINDEX)
    for mkdocs.options in ({}, {"split_by": "year"}):
        site = mkdocs.build()
        packed = (site / "sitemap.xml.gz").read_bytes()
        assert gzip.decompress(packed) == (site / "sitemap.xml").read_bytes()
        assert site.links() == [""]


def test_a_site_that_is_all_noindex_advertises_nothing(project):
    project.in_every_head(NOINDEX)
    assert project.build().snapshot() == {}
    assert project.log.count("[no-entries]") == 1


def test_another_filename_takes_the_place_of_mkdocs_own(mkdocs):
    mkdocs.options["filename"] = "pages.xml"
    site = mkdocs.build()
    assert locs(site / "pages-index.xml") == [f"{URL}pages.xml"]
    assert not list(site.folder.glob("sitemap*"))


def test_minified_pages_are_understood(mkdocs):
    mkdocs.plugins = [{"minify": {"minify_html": True}}]
    mkdocs.page("a")
    mkdocs.page("hidden", html="<meta content=noindex name=robots>")
    assert mkdocs.build().links() == ["", "a/"]


def test_mkdocs_redirects_also_over_a_real_page(mkdocs):
    mkdocs.pages("new", "moved")
    mkdocs.plugins = [{"redirects": {"redirect_maps": {"old.md": "new.md", "moved.md": "new.md"}}}]
    assert mkdocs.build().links() == ["", "new/"]
    assert "(2 redirects, " in mkdocs.log


@pytest.mark.parametrize(
    ("extension", "settings"),
    [
        ("sphinx_reredirects", {"redirects": {"old": "../new/", "moved": "../new/"}}),
        ("sphinxext.rediraffe", {"rediraffe_redirects": {"old.rst": "new.rst"}}),
    ],
)
def test_sphinx_redirects_also_over_a_real_page(sphinx, extension, settings):
    sphinx.extensions, sphinx.settings = [extension], settings
    sphinx.pages("new", *["moved"] * ("redirects" in settings))
    assert sphinx.build().links() == ["", "new/"]
    assert sphinx.report()["old/"]["reason"] == "redirect"
    sphinx.builder = "html"
    assert sphinx.report()["old.html"]["reason"] == "redirect"


def test_each_reason_is_reported(project):
    project.static("stub.html", html('<meta http-equiv="Refresh" content="0; URL=/">'))
    project.static("reloads.html", html('<meta http-equiv="refresh" content="30">'))
    project.static("copy.html", html('<link rel="canonical" href="/">'))
    project.static("mirror.html", html('<link rel="canonical" href="https://example.org/">'))
    project.static("twin.html", html('<link rel="canonical" href="/twin/">'))
    project.static("twin/index.html", html())
    project.static("assets/demo.html", html())
    project.static("/".join(["漢" * 80] * 3) + ".html", html())
    project.static("robots.txt", "\ufeffUser-agent: *\nDisallow: /*/private\nAllow: /a/private/ok")
    project.pages("a/private/x", "a/private/ok", "internal/notes")
    project.page("quiet", sitemap=False)
    link_from_home(project, "reloads.html", "twin/")
    project.options["exclude"] = "internal/"
    reasons = {page["path"][:20]: page["reason"] for page in project.report().values()}
    expected = {
        "stub.html": "redirect",
        "reloads.html": None,
        "copy.html": "canonical",
        "mirror.html": "foreign",
        "twin.html": "duplicate",
        "assets/demo.html": "asset",
        "漢" * 20: "length",
        "a/private/x/index.ht": "disallowed",
        "a/private/ok/index.h": None,
        "internal/notes/index": "excluded",
        "quiet/index.html": "opted-out",
    }
    assert {path: reasons[path] for path in expected} == expected


def test_robots_rules_count_only_at_the_root_and_for_all_search_engines(project):
    project.page("a")
    project.static("robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /\n")
    assert project.build().links() == ["", "a/"]
    project.static("robots.txt", "User-agent: *\nDisallow: /\n")
    project.url = f"{URL}docs/"
    assert project.build().links() == ["", "a/"]


def test_patterns_match_the_url_or_the_source(project):
    project.pages("api/a", "api/keep", "old", "安装", "stay")
    project.options["exclude"] = ["api/*", f"!api/keep{project.suffix}", "/old/", "安装"]
    assert project.build().links() == ["", "api/keep/", "stay/"]


def test_sphinx_helper_pages_and_include(sphinx):
    sphinx.builder = "html"
    sphinx.extensions = ["sphinx.ext.autodoc", "sphinx.ext.viewcode"]
    sphinx.settings |= {"html_use_opensearch": URL[:-1], "templates_path": ["_templates"]}
    sphinx.settings["html_additional_pages"] = {"landing": "landing.html"}
    sphinx.file("docs/_templates/landing.html", '{% extends "layout.html" %}')
    sphinx.code = "import sys, os; sys.path.insert(0, os.path.abspath('..'))"
    sphinx.file("tool.py", "def run():\n    'Runs.'\n")
    sphinx.page("api", ".. automodule:: tool\n   :members:")
    sphinx.page("404")
    assert sphinx.build().links() == ["api.html", "index.html", "landing.html"]
    sphinx.options["include"] = ["*.html"]
    site = sphinx.build()
    assert site.links() == [
        *("404.html", "_modules/index.html", "_modules/tool.html", "api.html", "genindex.html"),
        *("index.html", "landing.html", "py-modindex.html"),
        # Newer releases of Sphinx mark the search page noindex, which `include` never overrules.
        *["search.html"] * ("noindex" not in (site / "search.html").read_text()),
    ]
    clean = site.snapshot()
    assert sphinx.rebuild().snapshot() == clean
    sphinx.edit("index")
    assert sphinx.rebuild().snapshot() == clean


def test_mkdocs_helper_pages_and_include(mkdocs):
    mkdocs.settings["theme"] = "readthedocs"
    mkdocs.plugins = ["search", {"literate-nav": {"nav_file": "NAV.md"}}]
    mkdocs.file("docs/NAV.md", "* [Home](index.md)\n* [Errors](errors/404.md)\n* [S](search.md)\n")
    mkdocs.pages("errors/404", "search", "api/SUMMARY")
    assert mkdocs.build().links() == ["", "errors/404/", "search/"]
    mkdocs.options["include"] = ["404.html", "search.html", "NAV.md", "SUMMARY.md"]
    helpers = {"404.html", "search.html", "NAV/", "api/SUMMARY/"}
    assert set(mkdocs.build().links()) == {"", "errors/404/", "search/", *helpers}


def test_include_adds_other_files_with_their_dates(project):
    project.static("files/The Manual.pdf", b"%PDF")
    project.static("files/data.zip", b"PK")
    project.options["include"] = "*.pdf"
    project.commit("2020-01-01")
    assert project.build().days() == {"": "2020-01-01", "files/The%20Manual.pdf": "2020-01-01"}


def test_hand_written_html_needs_a_title(project):
    frames = '<html><head><title>Old</title></head><frameset><frame src="menu.htm"></frameset>'
    project.static("old/frames.html", frames)
    project.static("old/menu.htm", "<TITLE>Menu</TITLE><p>One")
    project.static("old/wide.html", html().encode("utf-16"))
    project.static("google1234.html", "google-site-verification: google1234.html")
    project.static("icon.html", "<svg><title>Icon</title></svg>")
    link_from_home(project, "old/frames.html", "old/wide.html", "google1234.html", "icon.html")
    assert project.build().links() == ["", "old/frames.html", "old/menu.htm", "old/wide.html"]


def test_drafts_and_excluded_docs(mkdocs):
    mkdocs.pages("draft", "gone")
    mkdocs.settings |= {"draft_docs": "draft.md", "exclude_docs": "gone.md"}
    assert mkdocs.build().links() == [""]
    assert "1 draft" in mkdocs.log


@pytest.mark.parametrize("builder", ["latex", "epub", "json", "linkcheck", "text"])
def test_other_builders_get_nothing(sphinx, builder):
    sphinx.builder, sphinx.url = builder, None
    sphinx.settings |= {"version": "1", "copyright": "Docs"}
    assert sphinx.build().snapshot() == {}
    assert "sitemap-ext" not in sphinx.log


def test_a_failed_build_writes_nothing(sphinx):
    sphinx.code = """
        def setup(app):
            app.connect("html-collect-pages", lambda app: 1 / 0)
    """
    sphinx.configure()
    command = [sys.executable, "-m", *sphinx.command(strict=True, clean=True)]
    assert subprocess.run(command, cwd=sphinx.root, capture_output=True).returncode == 2
    assert not list(sphinx.out.glob("sitemap*"))


def test_include_reaches_sphinx_downloads_and_static_files(sphinx):
    sphinx.settings["html_static_path"] = ["_static"]
    sphinx.file("docs/_static/poster.pdf", b"%PDF")
    sphinx.file("docs/paper.pdf", b"%PDF")
    sphinx.page("index", ":download:`paper.pdf`")
    sphinx.options["include"] = "*.pdf"
    sphinx.commit("2020-01-01")
    days = sphinx.steady_days()
    assert [link.rpartition("/")[2] for link in days] == ["", "paper.pdf", "poster.pdf"]
    assert set(days.values()) == {"2020-01-01"}
