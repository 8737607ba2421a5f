"""Which date wins from one deploy to the next, and the guards against decay."""

import shutil
from datetime import UTC, datetime

import pytest

from sitemap_ext import SitemapError
from tests.dates.test_fingerprint import SEEN, UNSEEN
from tests.support.deploys import Deploys
from tests.support.git import git
from tests.support.manual import ROOT
from tests.support.output import URL
from tests.support.project import write

OLD, NEW = "2020-01-01", "2021-01-01"


def today():
    return datetime.now(UTC).date().isoformat()


@pytest.fixture
def site(tmp_path):
    site = Deploys(tmp_path / "project")
    for name in ("a", "b"):
        site.page(name, name)
    site.deploy(OLD)
    return site


def test_a_first_deploy_has_gits_dates_and_writes_an_unadvertised_manifest(site):
    assert site.output.days() == {"a": OLD, "b": OLD}
    assert site.codes == ["first-deploy"]
    assert list(site.manifest["pages"]) == ["a", "b"]
    for name in ("sitemap-index.xml", "robots.txt"):
        assert "manifest" not in (site.out / name).read_text()


def test_the_report_and_the_summary_say_what_changed(site):
    site.page("c", "c")
    site.deploy("2020-06-01")
    site.page("a", "Other", source="other")
    site.page("new", "new")
    del site.pages["c"]
    assert site.deploy(NEW) == {"a": NEW, "b": OLD, "new": NEW}
    assert [(page.change, page.date_from) for page in site.report.pages] == [
        ("changed", "deploy"),
        ("unchanged", "previous"),
        ("added", "deploy"),
    ]
    assert site.report.removed == (f"{URL}c",)
    assert "since the last deploy 1 changed, 1 added, 1 removed" in site.report.summary


def test_deploying_one_commit_again_changes_no_byte(site):
    site.page("a", "Changed by a tool")
    site.deploy(NEW)
    before = site.output.snapshot()
    site.deploy()
    assert site.output.snapshot() == before


@pytest.mark.parametrize("cause", ["same commit", "rollback", "future", "uncommitted", "no git"])
def test_the_clock_dates_a_change_that_no_new_commit_can_date(site, cause):
    site.deploy(NEW)
    site.page("a", "Other", source="other" if cause == "uncommitted" else None)
    if cause == "rollback":
        git(site.root, "reset", "-q", "--hard", "HEAD~")
    elif cause == "future":
        site.commit("2090-01-01")
    elif cause == "uncommitted":
        git(site.root, "commit", "--allow-empty", "-m", "Later", day="2022-01-01")
    elif cause == "no git":
        shutil.rmtree(site.root / ".git")
    assert site.deploy() == {"a": today(), "b": OLD}
    assert site.codes == []
    assert site.manifest["deployed"].startswith(today())


def test_a_date_moves_forward_even_if_the_clock_does_not(site, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    site.page("a", "Other")
    site.deploy()
    assert site.output.times()["a"] == f"{OLD}T12:00:01Z"


def test_a_pages_own_date_comes_first_and_an_empty_lastmod_writes_none(site):
    site.page("a", "Other", meta={"lastmod": "2015-01-01"})
    site.options["extra_urls"] = ("app/",)
    assert site.deploy(NEW) == {"a": "2015-01-01", "b": OLD, "app/": None}
    site.page("a", "Other")
    site.options["lastmod"] = ()
    assert set(site.deploy("2022-01-01").values()) == {None}
    del site.options["lastmod"]
    assert site.deploy("2023-01-01") == {"a": NEW, "b": OLD, "app/": None}


def test_an_empty_date_in_the_manifest_gives_way_to_gits(site):
    site.page("c", "c")
    (site.out / "sitemap-manifest.json").unlink()
    assert site.deploy()["c"] is None
    assert site.deploy(NEW)["c"] == NEW
    assert site.report.pages[2].date_from == "git"


def test_lastmod_ignore_and_ignored_commits_do_not_hide_a_visible_change(site):
    site.page("a", "Other", source="other")
    site.options |= {"git_ignore_commits": (site.commit(NEW),), "lastmod_ignore": ("*",)}
    assert site.deploy() == {"a": NEW, "b": OLD}


def test_rules_name_the_files_that_pages_depend_on(tmp_path):
    site = Deploys(tmp_path / "project")
    site.options = {
        "rules": (
            {"match": "a", "priority": 0.3},
            {"match": ["a", "b"], "depends_on": "/data/one.csv"},
            {"match": "b", "depends_on": ["/data/two.*"]},
        )
    }
    for name in "abc":
        site.page(name, name)
    site.commit("2019-01-01")
    for name, day in (("one", OLD), ("two", NEW)):
        write(site.root / f"data/{name}.csv", name)
        site.commit(day)
    assert site.deploy() == {"a": OLD, "b": NEW, "c": "2019-01-01"}
    assert site.output.entries()["a"].findtext("{*}priority") == "0.3"


def fill(site, pages, text):
    for number in range(pages):
        site.page(f"p{number}", text)


@pytest.mark.parametrize(("pages", "held"), [(7, False), (8, True)])
def test_a_change_to_most_pages_with_no_change_to_their_files_keeps_the_dates(site, pages, held):
    fill(site, pages, "Old theme")
    site.pages["sourceless"] = "<title>T</title>Old theme", {}
    del site.pages["b"]
    site.deploy("2020-01-02")
    fill(site, pages, "New theme")
    site.pages["sourceless"] = "<title>T</title>New theme", {}
    site.page("a", "Edited", source="edited")
    days = site.deploy(NEW)
    assert (days["p0"], days["a"], days["sourceless"]) == ("2020-01-02" if held else NEW, NEW, NEW)
    assert site.codes == ["mass-change"] * held
    assert site.deploy("2022-01-01") == days
    assert site.codes == []


def test_a_page_that_changes_in_three_deploys_in_a_row_is_named(site):
    for year, text, named in [(1, "1", 0), (2, "2", 0), (3, "2", 0), (4, "3", 0), (5, "4", 0)]:
        site.page("a", text)
        site.page("b", str(year), source=str(year))
        site.deploy(f"202{year}-01-01")
        assert len(site.codes) == named
    site.page("a", "5")
    site.deploy("2025-06-01")
    assert site.codes == ["always-changing"]
    assert site.report.messages[0].text.endswith("content_ignore:\n  a")


@pytest.mark.parametrize("cause", ["content_ignore", "older release"])
def test_other_fingerprints_fall_back_on_the_pages_files(site, cause):
    if cause == "content_ignore":
        site.options["content_ignore"] = ("b",)
    else:
        site.store_manifest(fingerprint_version=0)
    site.page("a", "Other", source="other")
    site.page("b", "Fingerprinted in another way")
    assert site.deploy(NEW) == {"a": NEW, "b": OLD}
    assert site.codes == ["new-fingerprints"]
    assert site.deploy("2022-01-01") == {"a": NEW, "b": OLD}


@pytest.mark.parametrize("newer", [{"format": 2, "pages": []}, {"fingerprint_version": 99}])
@pytest.mark.parametrize("previous", ["../site", "elsewhere"])
def test_a_manifest_from_a_newer_release_is_never_overwritten(site, newer, previous):
    site.store_manifest(**newer)
    site.options["previous"] = (previous,)
    before = site.output.snapshot()
    with pytest.raises(SitemapError, match="newer release") as error:
        site.deploy(NEW)
    assert error.value.code == "newer-manifest"
    assert site.output.snapshot() == before


def test_a_stored_manifest_of_format_1_keeps_its_dates(tmp_path):
    """The fixture must never be regenerated. Its sources differ, so only fingerprints can match."""
    site = Deploys(tmp_path / "project")
    site.options["previous"] = (str(ROOT / "tests/fixtures/manifest-1.json"),)
    for name, (markup, _) in (SEEN | UNSEEN).items():
        site.page(name, markup)
    assert set(site.deploy(NEW).values()) == {OLD}
    assert site.codes == []
