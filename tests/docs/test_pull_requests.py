"""The manual's pull request recipes, run as they are written against a local site."""

import pytest
import yaml

from tests.support import mike
from tests.support.project import write
from tests.support.recipes import GITHUB_PULL_REQUEST, follow, recipe, workflow_commands

PAGE = "pull-requests"


@pytest.fixture
def published(mkdocs, serve, tmp_path):
    """A project with the recommended set-up, which is deployed to a server on loopback."""
    (tmp_path / "live").mkdir()
    mkdocs.live = serve(tmp_path / "live").url
    [plugin] = yaml.safe_load(recipe(PAGE, None))["plugins"]
    assert plugin == {"sitemap-ext": {"previous": "live", "page_dates": True}}
    # The server only stands in for the project's own URL, so `previous` must name it.
    mkdocs.options = plugin["sitemap-ext"] | {"previous": mkdocs.live}
    mkdocs.pages("install")
    mkdocs.page("usage", "## Options")
    mkdocs.file("removed.txt", "")
    mkdocs.commit("2020-01-01")
    mkdocs.git("branch", "-M", "main")
    mkdocs.git("branch", "behind")
    mkdocs.pages("newer")
    mkdocs.commit("2020-02-01")
    mkdocs.build().folder.replace(tmp_path / "live")
    return mkdocs


def test_the_recipe_fails_with_the_fixes_that_the_manual_shows(published):
    commands = workflow_commands(recipe(PAGE, "The recipe"))
    job, url = published.clone("--depth=1"), published.url
    (job.docs / "guide").mkdir()
    job.source("install").rename(job.source("guide/install"))
    job.page("usage", "## Settings")
    env = GITHUB_PULL_REQUEST | {"SITE_URL": published.live}
    log = follow(commands, job.root, status=1, **env)
    assert f"::error title=gone::{url}install/ no longer leads to a page" in log
    assert f"::error title=anchor::{url}usage/#options " in log
    assert f"\nchanged {url}usage/\n    text " in log

    shown = recipe(PAGE, "When it fails", "text").replace("https://docs.example.com/", url)
    plain = commands[-1].removesuffix("--format github")
    assert shown.strip() in follow(plain, job.root, status=1, **env)
    write(job.root / "removed.txt", shown.rpartition("names:")[2])
    assert "1 removed (1 allowed); 1 other link allowed" in follow(plain, job.root, **env)


def test_the_recipe_passes_an_unchanged_branch_of_a_mike_site(mkdocs, serve, tmp_path):
    live = serve(tmp_path / "live").url
    mkdocs.options = {"previous": str(tmp_path / "live")}
    mkdocs.material()
    mkdocs.page("usage", "## Options")
    mkdocs.file("removed.txt", "")
    mike.deploy(mkdocs, "1.0", "latest")
    mike.check_out(mkdocs, tmp_path / "live", default="latest")
    commands = workflow_commands(recipe(PAGE, "The recipe"))
    log = follow(commands, mkdocs.root, SITE_URL=live, **GITHUB_PULL_REQUEST)
    assert f"0 added, 0 changed, 0 removed; compared below {mkdocs.url}1.0/ and" in log
    assert "not checked" not in log


@pytest.mark.parametrize(
    ("env", "depth"),
    [
        ({"NETLIFY": "true", "CONTEXT": "deploy-preview", "BRANCH": "pull/1/head"}, ()),
        ({"CF_PAGES": "1", "CF_PAGES_BRANCH": "behind"}, ("--depth=1",)),
    ],
)
def test_a_preview_of_a_branch_that_is_behind(published, env, depth):
    script = recipe(PAGE, "On Netlify and Cloudflare Pages", "sh")
    published.git("checkout", "-q", "behind")
    published.source("install").unlink()
    published.commit("2020-03-01")
    job, url = published.clone(*depth), published.live
    log = follow(script, job.root, status=1, SITE_URL=url, **env)
    assert "1 removed (1 gone)" in log
    assert "\n    /install/ / 301\n" in log
    # Without access to the repository, the preview cannot tell what the branch removed.
    job.git("reset", "-q", "--hard", "origin/behind")
    job.git("remote", "remove", "origin")
    assert "2 removed (2 gone)" in follow(script, job.root, SITE_URL=url, **env)
