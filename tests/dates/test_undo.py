"""An ignored commit gives a page its earlier date back, before or after the deploy."""

import pytest

from tests.support.deploys import Deploys
from tests.support.git import git

OLD, EDIT, SWEEP, LATER = "2020-01-01", "2020-06-01", "2021-01-01", "2022-01-01"


@pytest.fixture
def site(tmp_path):
    site = Deploys(tmp_path / "project")
    site.options["git_fetch_history"] = True
    show(site, "First", "a", "b")
    site.deploy(OLD)
    return site


def show(site, text, *names):
    for name in names:
        site.page(name, f"{text} {name}", source=f"{text} {name}")


@pytest.mark.parametrize("shallow", [False, True])
@pytest.mark.parametrize("is_deployed_first", [False, True])
def test_a_sweep_is_undone_and_restored(site, shallow, is_deployed_first):
    show(site, "Edited", "a")
    edit = site.commit(EDIT)
    show(site, "Swept", "a", "b")
    sweep = site.commit(SWEEP)
    day = SWEEP if is_deployed_first else LATER
    if is_deployed_first:
        assert site.deploy(shallow=shallow) == {"a": SWEEP, "b": SWEEP}
        assert site.reported["b"].undo_commits == (sweep,)
    site.ignore(sweep[:8].upper())
    assert site.deploy(LATER, shallow=shallow) == {"a": day, "b": OLD}
    assert site.reported["a"].undo_commits == (edit,)
    assert site.message("partly-ignored").endswith(f"\n  a: {edit}")
    if not is_deployed_first:
        assert [cause.held_back for cause in site.reported["b"].causes] == ["ignored-commit"]
    assert site.deploy("2022-02-01", shallow=shallow) == {"a": day, "b": OLD}
    assert site.codes == []
    site.ignore()
    assert site.deploy("2022-03-01", shallow=shallow) == {"a": day, "b": day}
    assert site.reported["b"].date_commit == sweep


def test_history_is_fetched_only_when_the_list_has_changed(site):
    show(site, "Swept", "a")
    sweep = site.commit(EDIT)
    site.deploy(SWEEP, shallow=True)
    assert site.reported["a"].date_commit_role == "deployed"
    site.ignore(sweep)
    site.options["git_fetch_history"] = False
    assert site.deploy("2021-06-01", shallow=True)["a"] == SWEEP
    # The list could not be applied, so it still counts as changed.
    site.options["git_fetch_history"] = True
    assert site.deploy("2021-07-01", shallow=True)["a"] == OLD
    show(site, "Edited", "b")
    site.commit("2021-08-01")
    assert site.deploy(LATER, shallow=True) == {"a": OLD, "b": LATER}
    assert site.reported["b"].date_commit_role == "deployed"


def test_the_last_three_dates_can_be_undone(site):
    commits = []
    for month in range(2, 7):
        show(site, str(month), "a")
        commits.append(site.commit(f"2020-0{month}-01"))
        site.deploy()
    for undone, month in ((1, 5), (2, 4), (3, 3), (5, 3), (0, 6)):
        site.options["git_ignore_commits"] = tuple(commits[::-1][:undone])
        assert site.deploy()["a"] == f"2020-0{month}-01"


def test_a_date_outlives_any_number_of_ignored_sweeps(site):
    for month in range(2, 8):
        show(site, str(month), "a")
        site.options["git_ignore_commits"] = (
            *site.options.get("git_ignore_commits", ()),
            site.commit(f"2020-0{month}-01"),
        )
        assert site.deploy()["a"] == OLD


def test_after_a_rewrite_of_the_history_the_deployed_commit_stands_for_the_change(site):
    site.deploy(EDIT)
    git(site.root, "reset", "-q", "--hard", "HEAD~")
    show(site, "Swept", "a")
    site.deploy(SWEEP)
    site.ignore(*site.reported["a"].undo_commits)
    assert site.deploy(LATER, shallow=True)["a"] == OLD


def test_a_sweep_is_recognised_inside_a_merge(site):
    git(site.root, "checkout", "-q", "-b", "side")
    show(site, "Swept", "a")
    sweep = site.commit(EDIT)
    git(site.root, "checkout", "-q", "main")
    git(site.root, "merge", "-q", "--no-ff", "-m", "Merge", "side", day=SWEEP)
    assert site.deploy(shallow=True)["a"] == SWEEP
    site.ignore(sweep)
    assert site.deploy(LATER, shallow=True)["a"] == OLD


def test_a_sweep_before_the_first_deploy_is_undone_too(tmp_path):
    site = Deploys(tmp_path / "project")
    site.options["git_fetch_history"] = True
    for text, day in (("First", OLD), ("Swept", SWEEP)):
        show(site, text, "a")
        sweep = site.commit(day)
    assert site.deploy() == {"a": SWEEP}
    site.ignore(sweep)
    assert site.deploy(LATER, shallow=True) == {"a": OLD}
    site.ignore()
    assert site.deploy("2023-01-01", shallow=True) == {"a": SWEEP}
