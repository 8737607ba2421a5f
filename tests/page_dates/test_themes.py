"""Each common theme shows the date once, in a browser."""

import pytest

from tests.page_dates.support import NEW, NEW_WORDS, OLD, OLD_WORDS, assert_agreement, text_of

META = "head meta[property='article:modified_time']"


def assert_shown_once(browser, words, time):
    assert " ".join(browser.locator("body").inner_text().split()).count(words) == 1
    assert browser.locator("time").is_visible()
    assert browser.locator("time").get_attribute("datetime") == time
    assert browser.locator(META).get_attribute("content") == time
    assert time in browser.locator("script[type='application/ld+json']").text_content()


def check_theme(project, browser, serve, words):
    project.options["page_dates"] = True
    project.commit(OLD)
    project.page("undated")
    site = project.build()
    browser.goto(serve(site.folder).url, wait_until="domcontentloaded")
    assert_shown_once(browser, words, site.times()[""])
    assert_agreement(site)
    assert words.split()[0] not in text_of(site, "undated")


@pytest.mark.parametrize(
    ("theme", "words"),
    [
        ({"name": "mkdocs"}, f"Last updated: {OLD_WORDS}"),
        ({"name": "readthedocs", "locale": "es"}, "Última actualización: 4 de marzo de 2020"),
        ({"name": "material", "font": False, "language": "ja"}, "2020年3月4日"),
    ],
)
def test_mkdocs_themes(mkdocs, browser, serve, theme, words):
    mkdocs.settings["theme"] = theme
    check_theme(mkdocs, browser, serve, words)


@pytest.mark.parametrize(
    ("theme", "language", "words"),
    [
        ("alabaster", "de", "Zuletzt aktualisiert: 4. März 2020"),
        ("furo", "en", f"Last updated on {OLD_WORDS}"),
        ("pydata_sphinx_theme", "en", f"Last updated: {OLD_WORDS}"),
        ("sphinx_rtd_theme", "en", f"Last updated on {OLD_WORDS}"),
    ],
)
def test_sphinx_themes(sphinx, browser, serve, theme, language, words):
    sphinx.settings |= {"html_theme": theme, "language": language}
    check_theme(sphinx, browser, serve, words)


def test_materials_instant_navigation_brings_the_next_pages_date(mkdocs, browser, serve):
    mkdocs.out.mkdir()
    mkdocs.url = serve(mkdocs.out).url
    mkdocs.material(features=["navigation.instant"])
    mkdocs.options["page_dates"] = True
    mkdocs.page("index", "[Go on](next.md)")
    mkdocs.commit(OLD)
    mkdocs.page("next")
    mkdocs.commit(NEW)
    site = mkdocs.build(strict=False, clean=False)
    browser.goto(mkdocs.url, wait_until="networkidle")
    browser.evaluate("window.stayed = true")
    browser.get_by_text("Go on").click()
    browser.get_by_text(NEW_WORDS).wait_for()
    assert browser.evaluate("window.stayed")
    assert_shown_once(browser, NEW_WORDS, site.times()["next/"])
