"""On Read the Docs, the generated robots.txt names `sitemap.xml` and no other file."""

import pytest

from tests.support.output import URL, locs
from tests.support.project import cli, html, write
from tests.support.sitemaps import urlset

SITE = f"{URL}en/latest/"
ENV = {"READTHEDOCS": "True", "SOURCE_DATE_EPOCH": "1773144000"}
NEWS = {"name": "N", "language": "en"}
LINE = f"Sitemap: {SITE}sitemap-index.xml"


def reachable(site, name="sitemap.xml"):
    """Follow a sitemap as a crawler does. Return each file that has entries, with its links."""
    links = [loc.removeprefix(SITE) for loc in locs(site / name)]
    if not links[0].endswith(".xml"):
        return {name: links}
    return {child: found for link in links for child, found in reachable(site, link).items()}


@pytest.fixture
def docs(mkdocs):
    mkdocs.url = SITE
    mkdocs.page("post", date="2026-03-10")
    return mkdocs


def test_the_news_can_be_reached_from_sitemap_xml(docs):
    docs.options["news"] = NEWS
    site = docs.build(env=ENV)
    assert reachable(site) == {"sitemap-1.xml": ["", "post/"], "sitemap-news.xml": ["post/"]}
    assert not (site / "robots.txt").exists()
    assert "Sitemap:" not in docs.log
    assert "no problems" in cli("check", docs.out, env=ENV)


def test_another_filename_can_be_reached_from_sitemap_xml(project):
    project.url, project.options["filename"] = SITE, "map.xml"
    for build in (project.build, project.rebuild):
        assert reachable(build(env=ENV)) == {"map.xml": [""]}
        assert "Sitemap:" not in project.log
    assert "no problems" in cli("check", project.out, env=ENV)
    assert not (project.rebuild() / "sitemap.xml").exists()


def test_the_users_own_sitemap_xml_is_kept_and_a_notice_gives_the_line(tmp_path):
    write(tmp_path / "index.html", html())
    write(tmp_path / "sitemap.xml", urlset("mine"))
    log = cli("build", tmp_path, "--site-url", SITE, "--filename", "map.xml", env=ENV)
    assert "[index-not-advertised]" in log
    assert f"Sitemap: {SITE}map-index.xml" in log
    assert (tmp_path / "sitemap.xml").read_text() == urlset("mine")


@pytest.mark.parametrize(
    ("options", "extra", "listed"),
    [
        ({"split_by": "section"}, {}, ["", "post/", "quiet/"]),
        ({}, {"version": {"provider": "mike"}}, ["", "post/", "quiet/"]),
        ({"news": NEWS}, {}, ["", "post/"]),
    ],
)
def test_a_notice_gives_the_line_when_the_theme_needs_sitemap_xml(docs, options, extra, listed):
    docs.page("quiet", html='<meta name="robots" content="noindex">')
    docs.page("secret")
    docs.material(features=["navigation.instant"])
    docs.settings["extra"] = extra
    docs.options = {"exclude": ["secret.md"], **options}
    assert reachable(docs.build(env=ENV)) == {"sitemap.xml": listed}
    assert "[index-not-advertised]" in docs.log
    assert LINE in docs.log


def test_a_robots_txt_of_the_users_ends_the_notice(docs):
    docs.options = {"theme_sitemap": "keep", "news": NEWS}
    docs.static("robots.txt", "User-agent: *\n")
    assert LINE in (docs.build(env=ENV) / "robots.txt").read_text()
    assert "index-not-advertised" not in docs.log
