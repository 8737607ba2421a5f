"""The manual's deploy recipes, run as they are written through the life of a site."""

import json

import pytest
import yaml

from tests.support.output import Output
from tests.support.project import check
from tests.support.recipes import (
    GITHUB_PULL_REQUEST,
    GITHUB_PUSH,
    Published,
    follow,
    recipe,
    workflow_commands,
)

DAYS = {"": "2020-01-01", "a": "2021-01-01"}
LATER = DAYS | {"a": "2022-01-01"}


def started(project, serve):
    """Give a project two commits, so that a clone of one commit cannot date its home page."""
    site = Published(project, serve)
    project.commit(DAYS[""])
    project.page("a")
    project.commit(DAYS["a"])
    return site


def edit(project):
    """Change the page "a". The home page changes only for git, which would date it anew."""
    project.edit("a")
    with project.source("index").open("a") as file:
        file.write("\n\n")
    project.commit(LATER["a"])


def days(output):
    """The days by the page's name, whatever the style of the URLs."""
    names = {"": "", "index.html": "", "a/": "a", "a.html": "a"}
    return {names[link]: day for link, day in output.days().items()}


def live_through(site, commands, publish, deploy=GITHUB_PUSH, preview=GITHUB_PULL_REQUEST):
    """Run a first deploy, an outage, a pull request during it, and a later deploy."""
    assert days(publish(site.job(commands, **deploy))) == DAYS
    edit(site.project)
    with site.answering(503):
        site.job(commands, "fails", **deploy)
        assert "[previous-unreadable]" in site.log
        if preview:
            site.job(commands, **preview)
            assert "[previous-unreadable]" in site.log
    assert days(publish(site.job(commands, **deploy))) == LATER


def github_pages(build=None):
    commands = workflow_commands(recipe("deploy", "GitHub Pages"))
    return [build if build and each.startswith("mkdocs") else each for each in commands]


def test_github_pages(project, serve):
    site = started(project, serve)
    build = recipe("deploy", "GitHub Pages", "sh") if project.suffix == ".rst" else None
    live_through(site, github_pages(build), lambda job: site.publish(job.out))


def test_zensical(mkdocs, serve):
    mkdocs.material()
    site = started(mkdocs, serve)
    commands = github_pages(recipe("deploy", "Zensical", "sh"))
    live_through(site, commands, lambda job: site.publish(job.out))


def test_github_pages_from_a_branch(mkdocs, serve):
    site = started(mkdocs, serve)
    commands = workflow_commands(recipe("deploy", "GitHub Pages from a branch"))
    live_through(site, commands, lambda job: site.publish_branch(), preview=None)
    assert check(site.live, "--site-url", site.url, status=0) == {}


def test_gitlab_pages_which_shows_a_login_until_the_first_deploy(mkdocs, serve):
    site = started(mkdocs, serve)
    mkdocs.url = None
    mkdocs.commit(DAYS["a"])
    script = yaml.safe_load(recipe("deploy", "GitLab Pages"))["docs"]["script"]
    gitlab = {"GITLAB_CI": "true", "CI_PAGES_URL": site.url.rstrip("/")}
    with site.answering(302, Location="http://127.0.0.1:1/auth"):
        site.job(script, "fails", **gitlab)
        assert "The site is private, or is not there yet." in site.log
        job = site.job([recipe("deploy", "A site that is not up yet", "sh"), *script], **gitlab)
    assert days(site.publish(job.root / "public")) == DAYS
    edit(mkdocs)
    assert days(site.publish(site.job(script, **gitlab).root / "public")) == LATER


@pytest.mark.parametrize("canonical", ["own", "stable"])
def test_read_the_docs(project, serve, canonical):
    if (canonical, project.suffix) == ("stable", ".md"):
        pytest.skip("the manual shows this recipe for Sphinx")
    site = started(project, serve)
    assert "jobs" not in yaml.safe_load(recipe("deploy", "Read the Docs"))["build"]
    if canonical == "stable":
        line = recipe("versions", "Read the Docs", "python")
        project.code += line.replace("https://project.readthedocs.io/", site.url)
        project.commit(DAYS["a"])

    def build(name, tag, kind="tag", status=0):
        service = {"READTHEDOCS": "True", "READTHEDOCS_GIT_IDENTIFIER": tag}
        service |= {"READTHEDOCS_VERSION": name, "READTHEDOCS_VERSION_TYPE": kind}
        service["READTHEDOCS_CANONICAL_URL"] = f"{site.url}en/{name}/"
        job = site.job([])
        job.build(env=service, status=status)
        if status or kind == "external":
            return job.log
        output = site.publish(job.out, f"en/{name}/")
        url = f"{site.url}en/{name if canonical == 'own' else canonical}/"
        assert f'rel="canonical" href="{url}a/"' in (output / "a/index.html").read_text()
        assert not (output / "robots.txt").exists()
        return days(Output(output.folder, url))

    assert build("stable", "1.0") == DAYS
    edit(project)
    assert build("2.0", "2.0") == LATER
    if canonical == "own":
        with site.answering(503):
            assert "[previous-unreadable]" in build("latest", "main", "branch", "fails")
            assert "[previous-unreadable]" in build("7", "7", "external")
        # A contributor's strict build has none of the service's variables.
        project.build()
    else:
        project.page("index", "Text.\n\n\n\n")
        project.commit("2023-01-01")
        assert build("2.0", "2.0") == LATER


def test_telling_search_engines(mkdocs, serve):
    site, engine = started(mkdocs, serve), serve(lambda request: 200)
    site.publish(mkdocs.build().folder)
    edit(mkdocs)
    mkdocs.build()
    script = f"{recipe('deploy', 'Telling search engines', 'sh').rstrip()} --endpoint {engine.url}"
    follow(script, mkdocs.root, SITE_URL=site.url, INDEXNOW_KEY="a-test-key")
    assert [json.loads(each.body)["urlList"] for each in engine.requests] == [[f"{site.url}a/"]]
