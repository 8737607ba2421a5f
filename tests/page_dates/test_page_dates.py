"""With `page_dates`, a page and the sitemap show one date."""

import shutil

import pytest
from lxml import html as lxml_html

from sitemap_ext import Options, Page, generate
from tests.support.output import URL
from tests.support.project import write

OLD, NEW = "2020-03-04", "2021-05-06"


def stated_times(site):
    """By link: the times in the meta tags of each listed page."""
    query = "/html/head/meta[@property='article:modified_time']/@content"
    return {link: lxml_html.parse(site / link / "index.html").xpath(query) for link in site.links()}


def assert_agreement(site):
    assert stated_times(site) == {link: [t] if t else [] for link, t in site.times().items()}
    for path in site.folder.rglob("*"):
        assert not (path.is_file() and b"sitemap-ext-date" in path.read_bytes()), path


def footer(site, link):
    return " ".join(lxml_html.parse(site / link / "index.html").getroot().text_content().split())


@pytest.fixture
def dated(project):
    """A project whose theme shows dates, with the words that it shows for OLD and NEW."""
    project.options["page_dates"] = True
    if project.suffix == ".md":
        project.material()
        project.words = "March 4, 2020", "May 6, 2021"
    else:
        project.settings["html_theme"] = "classic"
        project.words = "Last updated on Mar 04, 2020.", "Last updated on May 06, 2021."
    project.pages("a", "b")
    project.page("hidden", sitemap=False)
    project.commit(OLD)
    return project


def test_clean_and_incremental_builds_agree_with_the_sitemap(dated, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    old, new = dated.words
    dated.edit("a")
    site = dated.build(env=env)
    assert_agreement(site)
    assert old in footer(site, "b")
    for link in ("a", "hidden"):
        page = (site / link / "index.html").read_text()
        assert "Last update" not in page and "md-source-file" not in page

    # The page is not rendered again, but it has a date now.
    untouched = (site / "b/index.html").stat().st_mtime_ns
    dated.commit(NEW)
    assert_agreement(dated.rebuild(env=env))
    assert new in footer(site, "a")
    assert (site / "b/index.html").stat().st_mtime_ns == untouched

    # Without the cache, every page is rendered again.
    shutil.rmtree(tmp_path / "cache")
    dated.git("commit", "--amend", "--no-edit", day=OLD)
    assert_agreement(dated.rebuild(env=env))
    assert old in footer(site, "a") and new not in footer(site, "a")


def test_a_parallel_build_writes_the_same_pages(sphinx):
    sphinx.options["page_dates"] = True
    sphinx.settings |= {"html_theme": "classic", "html_last_updated_fmt": "%Y-%m-%d %H:%M"}
    sphinx.pages(*(f"p{number}" for number in range(12)))
    sphinx.commit(OLD)
    site = sphinx.build("-j", "2", env={"TZ": "Pacific/Auckland"})
    assert_agreement(site)
    assert all(f"Last updated on {OLD} 12:00." in footer(site, link) for link in site.links())
    assert "Last updated" not in footer(site, "genindex")


def test_a_local_build_shows_no_date(sphinx):
    sphinx.url, sphinx.options = "/", {"page_dates": True}
    sphinx.settings["html_theme"] = "classic"
    page = (sphinx.build() / "index.html").read_text()
    assert "Last updated" not in page and "sitemap-ext-date" not in page


def test_a_template_variable_in_the_main_content_never_dates_the_page(mkdocs):
    content = (
        "{{ super() }}{% if sitemap_lastmod %}<p>Changed: {{ sitemap_lastmod }}</p>{% endif %}"
    )
    template = f'{{% extends "base.html" %}}{{% block content %}}{content}{{% endblock %}}'
    mkdocs.file("overrides/main.html", template)
    mkdocs.settings["theme"] = {"name": "mkdocs", "custom_dir": "overrides", "locale": "fr"}
    mkdocs.options |= {"previous": "site", "lastmod_format": "date"}
    mkdocs.commit(OLD)
    mkdocs.build()
    mkdocs.options["page_dates"] = True
    mkdocs.commit("2020-12-01")
    mkdocs.rebuild()
    mkdocs.commit(NEW)
    site = mkdocs.rebuild()
    assert stated_times(site) == {"": [OLD]}
    assert "Changed: 4 mars 2020" in footer(site, "")


def test_each_translation_shows_the_date_in_its_language_even_when_minified(mkdocs):
    mkdocs.material()
    languages = [{"locale": "en", "name": "E", "default": True}, {"locale": "de", "name": "D"}]
    mkdocs.plugins += [{"i18n": {"languages": languages}}, {"minify": {"minify_html": True}}]
    mkdocs.options["page_dates"] = True
    mkdocs.pages("index.de", "untranslated")
    mkdocs.commit(OLD)
    site = mkdocs.build()
    assert_agreement(site)
    assert "March 4, 2020" in footer(site, "") and "4. März 2020" in footer(site, "de")
    assert "md-source-file" not in (site / "de/untranslated/index.html").read_text()


def test_another_plugins_date_gives_a_notice(mkdocs):
    hook = (
        "def on_page_markdown(text, page, **_): page.meta['git_revision_date_localized'] = 'Then'"
    )
    mkdocs.settings["hooks"] = [str(mkdocs.file("hook.py", hook))]
    mkdocs.options["page_dates"] = True
    mkdocs.commit(OLD)
    assert_agreement(mkdocs.build())
    assert "[other-page-date]" in mkdocs.log


TAG = b'<meta property="article:modified_time" content="2020-03-04">'
EXAMPLE = b"<script>'</head><meta property=article:modified_time>'</script><!-- </head> -->"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"<head><title>\xe9</title>\r\n</HEAD>", b"<head><title>\xe9</title>\r\n%b</HEAD>"),
        (
            b"\xef\xbb\xbf<!doctype html><title>T</title>",
            b"\xef\xbb\xbf<!doctype html>%b<title>T</title>",
        ),
        (b"<head>" + EXAMPLE + b"</head>", b"<head>" + EXAMPLE + b"%b</head>"),
        (b"<head><meta content=2001 property=article:modified_time></head>", b"<head>%b</head>"),
    ],
)
def test_generate_adds_the_meta_tag_and_changes_no_other_byte(tmp_path, before, after):
    page = write(tmp_path / "a.html", before)
    options, codes = Options(site_url=URL, page_dates=True), []
    for _ in range(2):
        report = generate([Page("a.html", meta={"lastmod": OLD})], tmp_path, options)
        codes += [each.code for each in report.messages]
        assert page.read_bytes() == after % TAG
    assert codes == ["replaced-date-tag"] * (b"2001" in before)


def shown_in_browser(browser, serve, site, words):
    browser.goto(serve(site.folder).url, wait_until="domcontentloaded")
    assert words in " ".join(browser.locator("body").inner_text().split())
    stated = browser.locator("head meta[property='article:modified_time']").get_attribute("content")
    assert stated == site.times()[""]


@pytest.mark.parametrize(("language", "words"), [("en", "March 4, 2020"), ("ja", "2020年3月4日")])
def test_material_in_the_browser(mkdocs, browser, serve, language, words):
    mkdocs.material(language=language)
    mkdocs.options["page_dates"] = True
    mkdocs.commit(OLD)
    shown_in_browser(browser, serve, mkdocs.build(), words)


@pytest.mark.parametrize(
    ("theme", "language", "words"),
    [
        ("furo", "en", "Last updated on Mar 04, 2020"),
        ("pydata_sphinx_theme", "en", "Last updated on Mar 04, 2020"),
        ("sphinx_rtd_theme", "en", "Last updated on Mar 04, 2020"),
        ("classic", "de", "Zuletzt aktualisiert am 04.03.2020"),
    ],
)
def test_sphinx_themes_in_the_browser(sphinx, browser, serve, theme, language, words):
    sphinx.settings |= {"html_theme": theme, "language": language}
    if theme == "pydata_sphinx_theme":
        sphinx.settings["html_theme_options"] = {"footer_center": ["last-updated"]}
    sphinx.options["page_dates"] = True
    sphinx.commit(OLD)
    sphinx.page("undated")
    site = sphinx.build()
    shown_in_browser(browser, serve, site, words)
    assert_agreement(site)
    assert words.split()[0] not in footer(site, "undated")
