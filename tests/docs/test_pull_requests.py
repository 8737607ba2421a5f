"""The manual's pull request recipes, run as they are written against a local site."""

import pytest
import yaml

from tests.support.manual import blocks, manual
from tests.support.project import run


def recipe(heading, language):
    return blocks(manual("pull-requests", heading), language)


def follow(lines, project, status=0, **env):
    script = "\n".join(line for line in lines if not line.startswith("pip install"))
    return run("bash", "-ec", script, cwd=project.root, env=env, status=status)


@pytest.fixture
def published(mkdocs, serve, tmp_path):
    """A project with a live site, whose next commit moves one page and edits another.

    The live site is on loopback. So it is a preview of the project's own URL, and `previous` names
    it instead of saying `live`.
    """
    mkdocs.live = serve(tmp_path / "live").url
    [plugin] = yaml.safe_load(recipe("GitHub Actions", "yaml")[1])["plugins"]
    assert plugin == {"sitemap-ext": {"previous": "live"}}
    mkdocs.options = {"previous": mkdocs.live}
    mkdocs.pages("install", "usage")
    mkdocs.commit("2020-01-01")
    mkdocs.build().folder.rename(tmp_path / "live")
    (mkdocs.docs / "guide").mkdir()
    mkdocs.source("install").rename(mkdocs.source("guide/install"))
    mkdocs.edit("usage")
    mkdocs.commit("2021-01-01")
    return mkdocs


def test_github_actions(published):
    steps = yaml.safe_load(recipe("GitHub Actions", "yaml")[0])["jobs"]["docs"]["steps"]
    commands = [step["run"] for step in steps if "run" in step]
    job, url = published.clone("--depth=1"), published.url
    log = follow(commands, job, status=1, SITE_URL=published.live)
    assert (
        f"::error title=gone::{url}install/ no longer leads to a page "
        f"(redirect it to {url}guide/install/," in log
    )
    assert f"\nchanged {url}usage/\n" in log
    job.plugins = [{"redirects": {"redirect_maps": {"install.md": "guide/install.md"}}}]
    job.configure()
    assert "1 added, 1 changed, 1 removed (1 redirected)" in follow(
        commands, job, SITE_URL=published.live
    )


def test_the_base_branch_shows_a_dropped_redirect(mkdocs, tmp_path):
    mkdocs.static("_redirects", "/old/ /\n")
    mkdocs.commit("2020-01-01")
    base = mkdocs.git("branch", "--show-current").strip()
    job = mkdocs.clone("--depth=1")
    (job.docs / "_redirects").unlink()
    job.build()
    script = recipe("Compare with the base branch", "sh")
    log = follow(script, job, status=1, GITHUB_BASE_REF=base, RUNNER_TEMP=str(tmp_path))
    assert f"::error title=gone::{mkdocs.url}old/ " in log


def test_netlify_and_cloudflare_pages_with_a_preview_url(published):
    heading = "Netlify and Cloudflare Pages"
    script = recipe(heading, "sh")[0].splitlines()
    job = published.clone("--depth=1")
    job.url = "https://preview.example/"
    job.configure()
    assert f"gone    {published.url}install/" in follow(script, job, 1, SITE_URL=published.live)
    job.static("_redirects", recipe(heading, "text")[0])
    assert "1 added, 1 changed, 1 removed (1 redirected)" in follow(
        script, job, SITE_URL=published.live
    )
