"""The manual's deploy recipes, run as they are written against local repositories and servers."""

import json
import shutil

import pytest
import yaml

from tests.support.manual import blocks, manual
from tests.support.output import URL, Output
from tests.support.project import check, run

DAYS = {"": "2020-01-01", "a/": "2021-01-01"}


@pytest.fixture
def committed(mkdocs):
    mkdocs.material()
    mkdocs.commit("2020-01-01")
    mkdocs.page("a")
    mkdocs.commit("2021-01-01")
    return mkdocs


def recipe(heading, language="yaml"):
    return blocks(manual("deploy", heading), language)[0]


def workflow(heading):
    steps = yaml.safe_load(recipe(heading))["jobs"]["docs"]["steps"]
    return [step["run"] for step in steps if "run" in step]


def follow(commands, project, **env):
    script = "\n".join(each for each in commands if not each.startswith("pip install"))
    return run("bash", "-ec", script, cwd=project.root, env={"SITE_URL": URL, **env})


def test_github_pages_over_two_deploys(committed, serve, tmp_path):
    committed.url = serve(tmp_path / "live").url
    committed.options = yaml.safe_load(recipe(None))["plugins"][1]["sitemap-ext"]
    committed.commit("2021-06-01")
    # `check` rejects a loopback URL unless it is told to expect one.
    check_here = f"check site --site-url {committed.url}"
    commands = [each.replace("check site", check_here) for each in workflow("GitHub Pages")]
    for day, shallow in (("2021-01-01", "false"), ("2022-01-01", "true")):
        clone = committed.clone("--depth=1")
        assert "no problems" in follow(commands, clone)
        assert Output(clone.out, committed.url).days() == DAYS | {"a/": day}
        assert clone.git("rev-parse", "--is-shallow-repository") == shallow
        shutil.copytree(clone.out, tmp_path / "live", dirs_exist_ok=True)
        shutil.rmtree(clone.root)
        committed.edit("a")
        committed.commit("2022-01-01")


def test_gitlab_pages(committed):
    committed.url = None
    committed.configure()
    script = yaml.safe_load(recipe("GitLab Pages"))["pages"]["script"]
    follow(script, committed, CI_PAGES_URL=f"{URL}project")
    assert Output(committed.root / "public", f"{URL}project/").days() == DAYS


def test_read_the_docs(sphinx):
    sphinx.url, sphinx.code = None, recipe("Read the Docs", "python")
    sphinx.commit("2020-01-01")
    sphinx.page("a")
    sphinx.commit("2021-01-01")
    clone = sphinx.clone("--depth=1")
    follow(yaml.safe_load(recipe("Read the Docs"))["build"]["jobs"]["post_checkout"], clone)
    clone.build(env={"READTHEDOCS": "True", "READTHEDOCS_CANONICAL_URL": f"{URL}en/latest/"})
    assert Output(clone.out, f"{URL}en/latest/").days() == DAYS
    assert not (clone.out / "robots.txt").exists()
    assert f'rel="canonical" href="{URL}en/latest/a/"' in (clone.out / "a/index.html").read_text()


def test_zensical(committed):
    follow([recipe("Zensical", "sh")], committed)
    assert Output(committed.out).days() == DAYS
    assert check(committed.out, status=0) == {}


def test_telling_search_engines(committed, serve, tmp_path):
    live, engine = serve(tmp_path / "live"), serve(lambda request: 200)
    committed.url = live.url
    committed.build().folder.rename(tmp_path / "live")
    committed.edit("a")
    committed.commit("2022-01-01")
    committed.build()
    script = f"{recipe('Telling search engines', 'sh').rstrip()} --endpoint {engine.url}"
    follow([script], committed, SITE_URL=live.url, INDEXNOW_KEY="a-test-key")
    assert [json.loads(each.body)["urlList"] for each in engine.requests] == [[f"{live.url}a/"]]
