"""The recipes in docs/versions.md, run as they are written, and the themes' version switches."""

import json
import shutil
from importlib import metadata, util

import pytest
import yaml

from tests.support.manual import blocks, manual
from tests.support.mike import check_out, deploy
from tests.support.output import URL, Output
from tests.support.project import check, cli, run, write
from tests.support.versions import tags


def recipe(heading, language):
    return blocks(manual("versions", heading), language)[0]


def release(project, name, day, script, site_url=URL):
    """Tag a release, run the script in a new clone as CI would, and return the published site."""
    project.commit(day)
    project.git("tag", name)
    job, live = project.root.with_name(f"job-{name}"), project.root.with_name("live")
    project.git("clone", "-q", project.root, job)
    run("bash", "-ec", script, cwd=job, env={"SITE_URL": site_url, "GITHUB_REF_NAME": name})
    shutil.rmtree(live, ignore_errors=True)
    return Output(check_out(project, live), site_url)


def two_releases_and_a_backport(project, script, site_url=URL):
    """2.0 edits "edited" and removes "old". Then 1.1 is released from the commit of 1.0."""
    project.pages("same", "edited", "old")
    release(project, "1.0", "2021-01-01", script, site_url)
    project.edit("edited")
    # git would date this page anew, although readers see no change.
    with project.source("same").open("a") as file:
        file.write("\n\n")
    project.source("old").unlink()
    release(project, "2.0", "2022-01-01", script, site_url)
    project.git("checkout", "-q", "-b", "backport", "1.0")
    project.edit("same")
    return release(project, "1.1", "2023-01-01", script, site_url)


def test_mike_on_github_pages(mkdocs, serve, tmp_path):
    steps = yaml.safe_load(recipe("mike on GitHub Pages", "yaml"))["jobs"]["docs"]["steps"]
    carry = yaml.safe_load(recipe("Carry dates from one version to the next", "yaml"))
    mkdocs.material()
    mkdocs.url = url = serve(tmp_path / "live").url
    mkdocs.options, mkdocs.settings["strict"] = carry["plugins"][0]["sitemap-ext"], True
    script = steps[-1]["run"].replace("check public", 'check public --site-url "$SITE_URL"')
    site = two_releases_and_a_backport(mkdocs, script, url)
    assert site.days() == {
        "latest/": "2021-01-01",
        "latest/edited/": "2022-01-01",
        "latest/same/": "2021-01-01",
    }
    for name in ("1.0", "1.1", "2.0", "latest"):
        assert tags(site / name / "same/index.html") == [f"{url}latest/same/"]
    assert tags(site / "1.1/old/index.html") == [f"{url}1.1/old/"]
    assert not (site / "latest").is_symlink()
    assert check(site.folder, "--site-url", url, status=0) == {}


def test_sphinx_with_a_directory_for_each_version(sphinx, serve, tmp_path):
    url = serve(tmp_path / "live").url
    sphinx.url, sphinx.code = None, recipe("Carry dates from one version to the next", "python")
    sphinx.commit("2021-01-01")
    empty = run("git", "mktree", cwd=sphinx.root).strip()
    first = run("git", "commit-tree", "-m", "Start", empty, cwd=sphinx.root).strip()
    sphinx.git("branch", "gh-pages", first)
    script = recipe("Sphinx with a directory for each version", "sh")
    script = script.replace("check public", 'check public --site-url "$SITE_URL"')
    site = two_releases_and_a_backport(sphinx, script, url)
    assert site.days() == {
        "stable/index.html": "2021-01-01",
        "stable/edited.html": "2022-01-01",
        "stable/same.html": "2021-01-01",
    }
    for name in ("1.0", "1.1", "2.0", "stable"):
        assert tags(site / name / "same.html") == [f"{url}stable/same.html"]
    assert tags(site / "1.1/old.html") == [f"{url}1.1/old.html"]
    assert check(site.folder, "--site-url", url, status=0) == {}


def test_sphinx_multiversion(sphinx):
    if not util.find_spec("sphinx_multiversion") or not metadata.version("sphinx").startswith("7."):
        pytest.skip("needs sphinx-multiversion and Sphinx 7")
    sphinx.extensions = ["sphinx_multiversion"]
    sphinx.page("old")
    sphinx.commit("2021-01-01")
    sphinx.git("tag", "1.0")
    sphinx.source("old").unlink()
    sphinx.page("new")
    sphinx.commit("2022-01-01")
    sphinx.git("tag", "2.0")
    sphinx.edit("new")
    sphinx.commit("2023-01-01")
    run("bash", "-ec", recipe("sphinx-multiversion", "sh"), cwd=sphinx.root, env={"SITE_URL": URL})
    site = Output(sphinx.root / "public")
    assert site.days() == {"stable/index.html": "2021-01-01", "stable/new.html": "2022-01-01"}
    assert tags(site / "main/new.html") == ["stable/new.html"]
    assert tags(site / "1.0/old.html") == ["1.0/old.html"]
    assert check(site.folder, status=0) == {}


def test_materials_version_switch_stays_on_the_page(mkdocs, serve, browser, tmp_path):
    mkdocs.material(features=["navigation.instant"])
    mkdocs.url = url = serve(tmp_path / "public").url
    mkdocs.settings["extra"] = {"version": {"provider": "mike"}}
    mkdocs.pages("a", "old")
    deploy(mkdocs, "1.0")
    mkdocs.source("old").unlink()
    deploy(mkdocs, "2.0", "latest", kind="copy")
    public = check_out(mkdocs, tmp_path / "public", "latest")
    cli("index", public, "--site-url", url, "--canonical", "latest", "--orphans", "noindex")
    assert tags(public / "1.0/a/index.html") == [f"{url}latest/a/"]
    for start, goal in (("latest", "1.0"), ("1.0", "2.0")):
        browser.goto(f"{url}{start}/a/", wait_until="networkidle")
        browser.hover(".md-version__current", force=True)
        browser.click(f".md-version__link[href*='/{goal}/']")
        browser.wait_for_url(f"**/{goal}/**")
        assert browser.url == f"{url}{goal}/a/"


def test_pydatas_version_switch_stays_on_the_page(sphinx, serve, browser, tmp_path):
    pytest.importorskip("pydata_sphinx_theme")
    public = tmp_path / "public"
    url = serve(public).url
    switcher = [
        {"version": "2.0", "url": f"{url}stable/", "preferred": True},
        {"version": "1.0", "url": f"{url}1.0/"},
    ]
    write(public / "switcher.json", json.dumps(switcher))
    sphinx.builder, sphinx.settings["html_theme"] = "html", "pydata_sphinx_theme"
    sphinx.page("a")
    for name in ("1.0", "2.0"):
        sphinx.url = f"{url}{name}/"
        sphinx.settings["html_theme_options"] = {
            "switcher": {"json_url": f"{url}switcher.json", "version_match": name},
            "check_switcher": False,
            "navbar_start": ["version-switcher"],
        }
        shutil.copytree(sphinx.build().folder, public / name)
    (public / "stable").symlink_to("2.0")
    cli("index", public, "--site-url", url, "--canonical", "stable")
    assert tags(public / "1.0/a.html") == [f"{url}stable/a.html"]
    browser.goto(f"{url}stable/a.html", wait_until="networkidle")
    for name, folder in (("1.0", "1.0"), ("2.0", "stable")):
        browser.locator(".version-switcher__button:visible").first.click()
        browser.locator(f".version-switcher__menu a[data-version='{name}']:visible").first.click()
        browser.wait_for_url(f"**/{folder}/**", wait_until="networkidle")
        assert browser.url == f"{url}{folder}/a.html"
