"""Nothing is advertised that the author hid, or never linked to."""

import pytest

from sitemap_ext import Options, Page, generate
from tests.support.output import URL, Output, locs
from tests.support.project import check, cli, html, write

NOINDEX = '<meta name="robots" content="noindex">'


def link(target):
    return f'<a href="{target}">A link</a>'


def listed(directory, home, copied, **options):
    """The copied files that are listed, given the HTML of a rendered home page."""
    write(directory / "index.html", home if "<title" in str(home) else html(body=home))
    for path, content in copied.items():
        write(directory / path, content)
    pages = [Page("index.html", ""), *(Page(path, rendered=False) for path in copied)]
    report = generate(pages, directory, Options(site_url=URL, lastmod=(), **options))
    return {page.path for page in report.pages if page.listed} - {"index.html"}


def test_a_copied_file_that_nothing_links_to_is_left_out(project):
    project.static("share/9f3a7c-offer.html", html())
    project.static("demo.html", html())
    project.static("named.html", html())
    project.page("a", html=link("../demo.html"))
    project.options["include"] = "named.html"
    reasons = {name: page["reason"] for name, page in project.report().items()}
    assert reasons["share/9f3a7c-offer.html"] == "unlinked"
    assert Output(project.out).links() == ["", "a/", "demo.html", "named.html"]
    assert check(project.out, status=0) == {}


@pytest.mark.parametrize(
    ("body", "is_listed"),
    [
        (link("a b/é.html"), True),
        (link("a%20b/%C3%A9.html?x=1#top"), True),
        (link("a b/&eacute;"), True),
        (link("a b/&#233;.html"), True),
        (link(f"{URL}a%20b/é.html"), True),
        ("<A Href=/a%20b/é.html>Minified</A>", True),
        ("<iframe src='a b/é.html'></iframe>", True),
        ("<map><area href='./x/../a b/é.html'></map>", True),
        (html('<base href="/a b/">', link("é.html")), True),
        (html('<link rel="alternate" hreflang="fr" href="a b/é.html">'), True),
        (f"<!-- {link('a b/é.html')} -->", False),
        ('<code>&lt;a href="a b/é.html"&gt;</code>', False),
        (link("https://example.org/a b/é.html"), False),
        (link("é.html"), False),
    ],
)
def test_what_counts_as_a_link(tmp_path, body, is_listed):
    assert bool(listed(tmp_path, body, {"a b/é.html": html()})) == is_listed


def test_links_lead_on_only_from_listed_pages_and_through_redirects(tmp_path):
    def stub(target):
        return html(f'<meta http-equiv="refresh" content="0; url={target}">')

    copied = {
        "one.html": html(body=link("two.html")).encode("utf-16"),
        "two.html": html(body=link("one.html") + link("moved.html")),
        "moved.html": stub("three.html"),
        "three.html": html(),
        "quiet.html": html(NOINDEX, link("secret.html")),
        "internal.html": html(body=link("secret.html")),
        "unlinked-stub.html": stub("secret.html"),
        "secret.html": html(body=link("circle.html")),
        "circle.html": html(body=link("secret.html")),
    }
    home = "".join(map(link, ("one.html", "quiet.html", "internal.html")))
    found = listed(tmp_path, home, copied, exclude=("internal.html",))
    assert found == {"one.html", "two.html", "three.html"}


def test_a_linked_index_admits_its_directory_and_the_home_page_admits_none(tmp_path):
    names = ("api/index.html", "api/deep/Thing.html", "api2/index.html", "top.html")
    found = listed(tmp_path, link("api/"), dict.fromkeys(names, html()))
    assert found == {"api/index.html", "api/deep/Thing.html"}

    pages = [Page(path, rendered=False) for path in ("index.html", "top.html")]
    assert generate(pages, tmp_path, Options(site_url=URL)).listed == 1


def test_a_home_page_that_is_left_out_still_leads_on(tmp_path):
    home = html('<meta http-equiv="refresh" content="0; url=app/">')
    assert listed(tmp_path, home, {"app/index.html": html()}) == {"app/index.html"}


def test_a_plain_directory_lists_everything(tmp_path):
    write(tmp_path / "index.html", html())
    write(tmp_path / "unlinked.html", html())
    cli("build", tmp_path, "--site-url", URL)
    assert Output(tmp_path).links() == ["", "unlinked.html"]


def test_a_part_of_another_page_needs_a_link(project):
    project.pages("part", "linked")
    if project.suffix == ".md":
        project.settings = {"nav": ["index.md", "linked.md"], "not_in_nav": "part.md"}
        project.settings["markdown_extensions"] = ["pymdownx.snippets"]
        project.page("index", '--8<-- "docs/part.md"\n\n--8<-- "docs/linked.md"')
    else:
        project.page("index", ".. include:: part.rst\n\n.. include:: linked.rst\n\n:doc:`linked`")
    assert project.build().links() == ["", "linked/"]
    assert "1 unlinked" in project.log


def test_the_print_page_is_in_no_sitemap(mkdocs):
    mkdocs.material(features=["navigation.instant.preview"])
    mkdocs.plugins = ["print-site"]
    site = mkdocs.build()
    assert (site / "print_page/index.html").exists()
    assert locs(site / "sitemap.xml") == [URL]


def test_a_page_that_a_sphinx_hook_writes(sphinx):
    sphinx.code = f"""
        def write(app, error):
            for name in ("api.html", "private.html"):
                (app.outdir / name).write_text({html()!r})
            for page in app.outdir.rglob("*.html"):
                page.write_bytes(page.read_bytes())

        def setup(app):
            app.connect("build-finished", write)
    """
    sphinx.page("index", html=link("api.html") + link("old/"))
    sphinx.page("old")
    assert sphinx.build().links() == ["", "api.html", "old/"]
    assert "1 unlinked" in sphinx.log
    sphinx.source("old").unlink()
    assert sphinx.rebuild().links() == sphinx.rebuild().links() == ["", "api.html"]


def test_sphinx_notfound_page_under_another_name(sphinx):
    pytest.importorskip("notfound")
    sphinx.extensions, sphinx.settings = ["notfound.extension"], {"notfound_pagename": "missing"}
    site = sphinx.build()
    assert (site / "missing/index.html").exists()
    assert site.links() == [""]


def test_a_subproject_keeps_its_dates_and_what_it_leaves_out(mkdocs):
    sub = mkdocs.at(mkdocs.root / "projects/sub")
    sub.url, sub.options = f"{URL}sub/", {"exclude": "internal.md"}
    sub.material()
    sub.pages("index", "guide", "internal")
    sub.configure()
    mkdocs.plugins = [{"projects": {"concurrency": 1, "cache": False}}]
    mkdocs.commit("2020-01-01")
    sub.edit("guide")
    mkdocs.commit("2021-01-01")
    days = mkdocs.build(strict=False).days()
    assert days == {"": "2020-01-01", "sub/": "2020-01-01", "sub/guide/": "2021-01-01"}


@pytest.mark.parametrize("mode", ["auto", "keep"])
def test_the_themes_list_names_no_hidden_page_unless_asked(mkdocs, mode):
    mkdocs.material()
    mkdocs.settings["extra"] = {"version": {"provider": "mike"}}
    mkdocs.options = {"exclude": ["internal/", "/"], "theme_sitemap": mode}
    mkdocs.pages("a", "internal/plan")
    mkdocs.page("internal/noindex", html=NOINDEX)
    mkdocs.page("opted-out", sitemap=False)
    mkdocs.page("noindex", html=NOINDEX)
    site = mkdocs.build()
    hidden = ["internal/noindex/", "internal/plan/", "opted-out/"] if mode == "keep" else []
    assert locs(site / "sitemap.xml") == sorted(URL + e for e in ("", "a/", "noindex/", *hidden))
    assert site.links() == ["a/"]
