"""Material reads sitemap.xml in the browser, and must keep working."""

import pytest

from tests.support.mike import check_out, deploy
from tests.support.output import URL, Output, locs, parse, texts
from tests.support.project import cli, run

NOINDEX = '<meta name="robots" content="noindex">'
LANGUAGE_SITES = [("en", "/"), ("de", "/de/")]


@pytest.fixture
def material(mkdocs):
    mkdocs.material(features=["navigation.instant"])
    mkdocs.pages("a", "b")
    mkdocs.commit("2020-01-01")
    return mkdocs


EVERY_PAGE = [URL, f"{URL}a/", f"{URL}b/"]


def test_one_file_with_the_home_page_serves_theme_and_crawlers(material):
    material.page("b", html=NOINDEX)
    site = material.build()
    assert list(site.index()) == ["sitemap.xml"]
    assert locs(site / "sitemap.xml.gz") == EVERY_PAGE[:2]


@pytest.mark.parametrize(
    "options",
    [{"max_urls": 2}, {"split_by": "year"}, {"exclude": "/"}, {"theme_sitemap": "keep"}],
)
def test_otherwise_the_theme_keeps_its_full_list_with_true_dates(material, options):
    material.options = options
    site = material.build()
    assert locs(site / "sitemap.xml") == locs(site / "sitemap.xml.gz") == EVERY_PAGE
    assert set(texts(parse(site / "sitemap.xml"), "*/s:lastmod")) == {"2020-01-01T12:00:00Z"}
    assert "sitemap.xml" not in site.index()
    assert len(site.links()) == 3 - ("exclude" in options)


def test_with_url_style_the_theme_keeps_the_urls_that_it_links_to(material):
    material.settings["use_directory_urls"] = False
    material.options["url_style"] = "bare"
    site = material.build()
    assert locs(site / "sitemap.xml") == [f"{URL}index.html", f"{URL}a.html", f"{URL}b.html"]
    assert site.links() == ["", "a", "b"]


def test_replace_never_keeps_it(material):
    material.options = {"max_urls": 2, "theme_sitemap": "replace"}
    site = material.build()
    assert (site / "sitemap.xml").read_bytes() == (site / "sitemap-index.xml").read_bytes()


def test_with_no_entries_only_the_themes_list_stays(material):
    material.options["exclude"] = "*"
    assert sorted(material.build().snapshot()) == ["sitemap.xml", "sitemap.xml.gz"]


def follows_instantly(browser, start, link):
    """Whether a click reached the page without loading a new document."""
    browser.goto(start, wait_until="networkidle")
    browser.evaluate("window.unbroken = true")
    browser.locator(f".md-sidebar--primary a[href$='{link}']:visible").first.click()
    browser.wait_for_selector(f"h1:has-text('{link.strip('/')}')")
    assert browser.url == start + link
    return browser.evaluate("window.unbroken === true")


@pytest.mark.parametrize(
    ("options", "noindex", "instant"),
    [
        ({"max_urls": 1}, None, True),
        ({}, "index", True),
        ({}, "a", True),
        ({"theme_sitemap": "keep"}, "target", True),
        ({"max_urls": 1, "theme_sitemap": "replace"}, None, False),
    ],
)
def test_instant_navigation(material, serve, browser, options, noindex, instant):
    material.url, material.options = serve(material.out).url, options
    material.page("target")
    if noindex:
        material.page(noindex, html=NOINDEX)
    material.build()
    assert follows_instantly(browser, material.url, "target/") == instant


@pytest.mark.parametrize(
    ("canonical", "old_version"),
    [(None, "split"), (None, "all noindex"), ("latest", "one noindex page")],
)
def test_the_version_switch_stays_on_the_page(
    material, serve, browser, tmp_path, canonical, old_version
):
    material.url = serve(tmp_path / "public").url
    material.settings["extra"] = {"version": {"provider": "mike"}}
    material.plugins = [{"mike": {"canonical_version": canonical}}]
    material.options["max_urls"] = 1 if old_version == "split" else 100
    for name in {"split": [], "one noindex page": ["a"]}.get(old_version, ["index", "a", "b"]):
        material.page(name, html=NOINDEX)
    deploy(material, "1.0")
    material.pages("index", "a", "b")
    deploy(material, "2.0", "latest")
    public = check_out(material, tmp_path / "public", "latest")
    listed = Output(public / "2.0", f"{material.url}{canonical or '2.0'}/")
    assert listed.links() == ["", "a/", "b/"]

    browser.goto(f"{material.url}2.0/a/", wait_until="networkidle")
    browser.hover(".md-version__current", force=True)
    browser.click(".md-version__link[href*='1.0']")
    browser.wait_for_url("**/1.0/**")
    assert browser.url == f"{material.url}1.0/a/"


def test_zensical_keeps_its_navigation(material, serve, browser):
    material.url = serve(material.out).url
    material.page("target")
    material.page("hidden", sitemap=False)
    material.commit("2021-01-01")
    run("zensical", "build", cwd=material.root)
    cli(
        "build",
        "site",
        "--site-url",
        material.url,
        "--source=docs",
        "--max-urls=2",
        cwd=material.root,
    )
    expected = {"": "2020-01-01", "a/": "2020-01-01", "b/": "2020-01-01", "target/": "2021-01-01"}
    assert Output(material.out, material.url).days() == expected
    assert follows_instantly(browser, material.url, "target/")
    assert "no problems" in cli("check", material.out, "--site-url", material.url)


@pytest.mark.parametrize("feature", ["language switch", "one preview", "all previews"])
def test_a_noindex_page_stays_for_features_that_need_every_page(material, feature):
    material.page("a", html=NOINDEX)
    if feature == "language switch":
        sites = [{"name": tag, "link": link, "lang": tag} for tag, link in LANGUAGE_SITES]
        material.settings["extra"] = {"alternate": sites}
    elif feature == "one preview":
        material.settings["markdown_extensions"] = ["attr_list"]
        material.page("b", "[a](a.md){ data-preview }")
    else:
        material.material(features=["navigation.instant.preview"])
    site = material.build()
    assert locs(site / "sitemap.xml") == EVERY_PAGE
    assert site.links() == ["", "b/"]


def test_a_preview_of_a_noindex_page_shows_in_the_browser(material, serve, browser):
    material.url = serve(material.out).url
    material.settings["markdown_extensions"] = ["attr_list"]
    material.page("a", "The text of the preview.", html=NOINDEX)
    material.page("index", "[Look](a.md){ data-preview }")
    material.build()
    browser.goto(material.url, wait_until="networkidle")
    browser.hover("article a[data-preview]")
    browser.wait_for_selector(".md-tooltip2:has-text('The text of the preview.')")


def test_sphinx_immaterial_keeps_a_flat_list(sphinx):
    pytest.importorskip("sphinx_immaterial")
    sphinx.pages("a", "guide/b")
    sphinx.extensions.append("sphinx_immaterial")
    sphinx.settings["html_theme"] = "sphinx_immaterial"
    options = {"font": False, "site_url": URL, "features": ["navigation.instant"]}
    sphinx.settings["html_theme_options"] = options
    sphinx.options["split_by"] = "section"
    site = sphinx.build(strict=False)
    assert {URL, f"{URL}a/", f"{URL}guide/b/"} <= set(
        texts(parse(site / "sitemap.xml"), "s:url/s:loc")
    )
    assert list(site.index()) == ["sitemap-root-1.xml", "sitemap-guide-1.xml"]
