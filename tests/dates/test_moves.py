"""A page that moves, or that leaves the sitemap and comes back, keeps its date."""

import json
import shutil

import pytest

from tests.support.deploys import Deploys
from tests.support.project import cli

OLD, NEW = "2020-01-01", "2021-01-01"


@pytest.fixture
def site(tmp_path):
    site = Deploys(tmp_path / "project")
    site.page("home", '<p>Home of <a href="old#part">it</a></p>', source='see "old"')
    site.page("old", '<p>Text, with <a href="#part">a part</a> and <a href="/home">home</a></p>')
    site.deploy(OLD)
    return site


def hide(site, *names):
    for name in names:
        markup, fields = site.pages[name]
        noindex = '<head><meta name="robots" content="noindex">'
        site.pages[name] = markup.replace("<head>", noindex), fields


def test_a_rename_dates_neither_the_page_nor_those_that_link_to_it(site):
    site.remove("old")
    site.page("a/new", '<p>Text, with <a href="#part">a part</a> and <a href="../home">home</a>')
    site.page("home", '<p>Home of <a href="a/new#part">it</a></p>', source='see "a/new"')
    for day in (NEW, "2022-01-01"):
        assert site.deploy(day) == {"home": OLD, "a/new": OLD}
        # Crawlers must still learn that the sitemap has a new URL.
        assert f"<lastmod>{NEW}" in (site.out / "sitemap-index.xml").read_text()


def test_diff_agrees_that_a_link_which_follows_a_move_is_no_change(site):
    live = shutil.copytree(site.out, site.out.with_name("live"))
    site.pages["new"] = site.pages.pop("old")
    site.page("home", '<p>Home of <a href="new#part">it</a></p>', source='see "new"')
    site.deploy(NEW)
    assert json.loads(cli("diff", live, site.out, "--format=json"))["changed"] == []


def test_a_page_that_is_edited_as_it_moves_is_new(site):
    site.remove("old")
    site.page("new", '<p>Text, with <a href="#part">a part</a> and <a href="other">home</a></p>')
    assert site.deploy(NEW)["new"] == NEW


def test_words_that_two_pages_had_give_neither_date(site):
    site.page("twin", "Same")
    site.page("other-twin", "Same")
    site.deploy("2020-06-01")
    site.remove("twin")
    site.remove("other-twin")
    site.page("new", "Same")
    assert site.deploy(NEW)["new"] == NEW


def test_one_deploy_that_hides_every_page_dates_none(site):
    site.page("twin", "Same")
    site.page("other-twin", "Same")
    days, pages = site.deploy("2020-06-01"), dict(site.pages)
    hide(site, *pages)
    site.commit("2020-07-01")
    site.build()
    assert site.manifest["pages"] == {}
    assert "twin" not in (site.out / "sitemap-manifest.json").read_text()
    site.pages = pages
    assert site.deploy(NEW) == days


@pytest.mark.parametrize(("deploys", "day"), [(5, OLD), (6, NEW)])
def test_a_page_is_remembered_for_a_few_deploys(site, deploys, day):
    site.options["exclude"] = ("old",)
    for month in range(deploys):
        site.deploy(f"2020-0{month + 2}-01")
        site.deploy()
    del site.options["exclude"]
    assert site.deploy(NEW) == {"home": OLD, "old": day}
    assert site.manifest["former"] == []


def test_a_page_that_changed_while_it_was_away_gets_a_new_date(site):
    hide(site, "old")
    site.deploy("2020-06-01")
    site.page("old", "Other", source="other")
    assert site.deploy(NEW)["old"] == NEW


@pytest.mark.parametrize("is_format_1", [False, True])
@pytest.mark.parametrize("style", ["old.html", "old/", "old/index.html"])
def test_a_page_keeps_its_date_in_another_style_of_url(site, style, is_format_1):
    if is_format_1:
        site.store_format_1()
    site.links = {"old": style}
    assert site.deploy(NEW)[style] == OLD
