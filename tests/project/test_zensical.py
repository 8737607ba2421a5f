"""Sites that Zensical builds: versions, hosting platforms, and the move from Material."""

import re
import sys

import pytest

from tests.support.output import URL, Output
from tests.support.project import check, cli, run

OLD, NEW = "2020-01-01", "2021-01-01"


def with_zensical(project, *flags, env=None):
    """Build with Zensical and then with the command. Return the command's log."""
    project.configure()
    run(sys.executable, "-m", "zensical", "build", "--clean", cwd=project.root, env=env)
    return cli("build", *flags, cwd=project.root, env=env)


def canonical(page):
    return re.search(r'rel="canonical" href="(.*?)"', page.read_text("utf-8"))[1]


@pytest.fixture
def material(mkdocs):
    mkdocs.material()
    mkdocs.pages("guide", "draft")
    mkdocs.options["exclude"] = ["draft.md"]
    mkdocs.commit(OLD)
    return mkdocs


@pytest.mark.parametrize("alias", [None, "latest"])
def test_under_mike_the_version_is_part_of_each_url(material, alias):
    material.plugins = [{"mike": {"canonical_version": alias}}] if alias else []
    env, url = {"MIKE_DOCS_VERSION": "1.0"}, f"{URL}{alias or '1.0'}/"
    with_zensical(material, env=env)
    assert Output(material.out, url).days() == {"": OLD, "guide/": OLD}
    for given in (URL, url):
        cli("build", "--site-url", given, cwd=material.root, env=env)
        assert Output(material.out, url).links() == ["", "guide/"]


def test_on_read_the_docs_entries_and_tags_have_the_published_url(material):
    material.url = "https://tool.readthedocs.io/"
    url = f"{material.url}en/latest/"
    env = {"READTHEDOCS": "True", "READTHEDOCS_CANONICAL_URL": url}
    for flags in ((), ("--site-url", url), ("site", "--exclude", "draft/")):
        with_zensical(material, *flags, env=env)
        assert Output(material.out, url).links() == ["", "guide/"]
        assert canonical(material.out / "guide/index.html") == f"{url}guide/"
        assert check(material.out, "--site-url", url, status=0).keys() <= {"not-advertised"}


@pytest.mark.parametrize(
    ("flags", "env"), [(("--url-style", "bare"), {}), ((), {"CF_PAGES": "1"})], ids=["flag", "auto"]
)
def test_canonical_tags_follow_the_url_style(material, flags, env):
    material.settings["use_directory_urls"] = False
    copy = f'<title>Copy</title><link rel="canonical" href="{URL}guide.html">'
    material.static("copy.html", copy)
    with_zensical(material, *flags, env=env)
    assert Output(material.out).links() == ["", "guide"]
    tags = [canonical(material.out / f"{name}.html") for name in ("index", "guide")]
    assert tags == [URL, f"{URL}guide"]
    assert (material.out / "copy.html").read_text() == copy
    assert "canonical-style" not in check(material.out, status=None)
