"""The account of every page."""

from datetime import date, timedelta

from tests.support.output import URL
from tests.support.project import html


def test_json_gives_the_reason_for_everything(project):
    project.page("a", sitemap={"depends_on": "/data.csv"})
    project.page("quiet", sitemap=False)
    project.commit("2020-01-01")
    project.file("data.csv", "1")
    commit = project.commit("2021-01-01")
    project.page("new")
    pages = project.report()
    assert pages["a/"] == {
        "path": "a/index.html",
        "source": f"a{project.suffix}",
        "url": f"{URL}a/",
        "listed": True,
        "reason": None,
        "detail": None,
        "lastmod": "2021-01-01T12:00:00Z",
        "date_from": "git",
        "date_file": "data.csv",
        "date_commit": commit,
        "no_date_reason": None,
        "notes": [],
    }
    assert (pages["quiet/"]["listed"], pages["quiet/"]["reason"]) == (False, "opted-out")
    assert pages["new/"]["no_date_reason"] == "its source is not committed"


def test_the_path_is_relative_to_the_configuration_file(project):
    project.options["report"] = "reports/pages.HTML"
    project.build()
    folder = project.root if project.suffix == ".md" else project.docs
    assert (folder / "reports/pages.HTML").read_text().startswith("<!doctype html>")


def test_the_page_sorts_filters_and_treats_names_as_text(mkdocs, browser):
    hostile = "<img src=x onerror=alert(1)><!--<script>"
    mkdocs.page("fresh", sitemap={"lastmod": date.today() - timedelta(2)})
    mkdocs.page("quiet", sitemap=False)
    mkdocs.static(
        f"{hostile}.html", html('<meta http-equiv=refresh content="0;javascript:</script>">')
    )
    mkdocs.options["report"] = "report.html"
    mkdocs.commit("2020-01-01")
    mkdocs.build()
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto((mkdocs.root / "report.html").as_uri())

    def shown():
        return browser.locator("tbody a").all_inner_texts()

    assert browser.locator("#totals b").all_inner_texts() == ["2", "2", "0", "3"]
    assert f"/{hostile}.html" in shown()
    browser.click("#totals button:has-text('Listed')")
    assert shown() == ["/", "/fresh/"]
    browser.click("th:has-text('Last change') button", click_count=2)
    assert shown() == ["/fresh/", "/"]
    browser.click("#chart button:has-text('Under a week')")
    assert shown() == ["/fresh/"]
    browser.select_option("#show", "All pages")
    browser.fill("#search", "sitemap: FALSE")
    assert shown() == ["/quiet/"]
    assert len(requests) == 1
