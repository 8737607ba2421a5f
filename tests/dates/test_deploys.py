"""Which date wins from one deploy to the next, and what the report says of it."""

import shutil
from datetime import UTC, datetime

import pytest

from tests.support.deploys import Deploys
from tests.support.git import git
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
    shutil.rmtree(site.out)
    assert site.deploy()["c"] is None
    assert site.deploy(NEW)["c"] == NEW
    assert site.report.pages[2].date_from == "git"


def test_lastmod_ignore_does_not_hide_a_visible_change(site):
    site.options["lastmod_ignore"] = ("*.txt",)
    for markup, day in (("Text", "2020-06-01"), ("<del>Text</del>", NEW)):
        site.page("a", markup, dependencies=(write(site.root / "part.txt", day),))
        assert site.deploy(day) == {"a": day, "b": OLD}
    assert site.reported["a"].changed_files == ("part.txt",)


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


def test_a_stored_time_in_the_future_is_not_built_on(site, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "4102444800")
    site.page("a", "Other")
    assert site.deploy() == {"a": "2100-01-01", "b": OLD}
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    site.page("b", "Edited", source="edited")
    assert site.deploy(NEW) == {"a": NEW, "b": NEW}
    assert site.codes == ["future-date"]
    site.page("b", "Again", source="again")
    assert site.deploy("2022-01-01") == {"a": NEW, "b": "2022-01-01"}
    assert site.codes == []


def test_the_change_in_the_report_agrees_with_the_two_sitemaps(site):
    for name in "ab":
        site.page(name, name, meta={"lastmod": "2015-01-01"})
    site.deploy("2020-06-01")
    site.page("a", "Edited", source="edited", meta={"lastmod": "2015-01-01"})
    site.page("b", "b", source="only the date", meta={"lastmod": "2016-01-01"})
    site.deploy(NEW)
    assert [page.change for page in site.report.pages] == ["unchanged", "changed"]
    assert site.causes("a") == [("text", "", "Edited", True)]


def test_each_change_has_its_cause_its_file_and_its_commit(site):
    snippet = site.root / "docs/snippet.txt"
    intro = "<h1>Title</h1><p>Intro</p><h2 id='use'>Use</h2>"

    def version(number):
        site.page("text", f"{intro}<p>Step {number}</p><p>End</p>", source=f"text {number}")
        site.page("link", f"{intro}<p><a href='{number}'>Go</a></p>", source=f"link {number}")
        site.page("bold", f"{intro}<p>{'<b>' * number}Mind</p>", source=f"bold {number}")
        site.page("cut", f"{intro}{'<p>A</p><p>B</p>' * (1 - number)}", source=f"cut {number}")
        site.page("part", f"{intro}{number}", dependencies=(write(snippet, str(number)),))

    version(0)
    site.deploy("2020-06-01")
    version(1)
    edit = site.commit("2020-12-01")
    write(site.root / "README.md", "Other")
    site.deploy(NEW)
    assert {name: site.causes(name) for name in site.pages} == {
        "a": [],
        "b": [],
        "text": [("text", "Use", "Step 1", True)],
        "link": [("link", "Use", "Go", True)],
        "bold": [("markup", "Use", "Mind", True)],
        "cut": [("removed", "Use", "", True)],
        "part": [("text", "Use", "1", True)],
    }
    assert site.reported["text"].causes[0].selector == "#use ~ p:nth-of-type(2)"
    assert [site.reported[name].changed_files for name in ("a", "text", "part")] == [
        (),
        ("docs/text.md",),
        ("docs/snippet.txt",),
    ]

    def origin():
        page = site.reported["part"]
        return page.date_file, page.date_commit, page.date_commit_role, page.undo_commits

    assert origin() == ("docs/snippet.txt", edit, "changed", (edit,))
    for month in range(2, 12):
        site.commit(f"2021-{month:02}-01")
        site.deploy(shallow=True)
    assert origin() == ("docs/snippet.txt", edit, "changed", (edit,))
    assert (site.reported["part"].causes, site.reported["part"].changed_files) == ((), ())


@pytest.mark.parametrize(("commits", "role"), [(1, "changed"), (2, "deployed")])
def test_a_shallow_clone_knows_which_commit_made_a_change_only_if_there_is_one(site, commits, role):
    site.page("a", "Edited", source="edited")
    site.page("b", "A value from the configuration")
    built = [site.commit(NEW) for _ in range(commits)][-1]
    site.deploy(shallow=True)
    assert [(p.date_file, p.date_commit, p.date_commit_role) for p in site.report.pages] == [
        ("docs/a.md", built, role),
        (None, built, "deployed"),
    ]
