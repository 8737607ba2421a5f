"""The site URL: local builds, platforms, and URLs that cannot be right."""

import pytest

from tests.support.mike import check_out
from tests.support.output import URL, Output
from tests.support.project import check, run

READ_THE_DOCS = "import os\nhtml_baseurl = os.environ.get('READTHEDOCS_CANONICAL_URL', {!r})"


@pytest.mark.parametrize("default", ["/", ""])
def test_the_line_that_read_the_docs_recommends(sphinx, default):
    sphinx.url, sphinx.code = None, READ_THE_DOCS.format(default)
    assert sphinx.build().snapshot() == {}
    assert "[local-build]" in sphinx.log
    assert (sphinx.out / "index.html").exists()

    published = f"{URL}en/latest/"
    sphinx.build(env={"READTHEDOCS": "True", "READTHEDOCS_CANONICAL_URL": published})
    assert Output(sphinx.out, published).links() == [""]
    assert check(sphinx.out, status=0) == {}


def test_a_path_gives_way_to_the_platforms_url(sphinx):
    sphinx.url = "/"
    sphinx.page("a")
    sphinx.build(env={"CI_PAGES_URL": f"{URL}project"})
    assert Output(sphinx.out, f"{URL}project/").links() == ["", "a/"]
    assert f'href="{URL}project/a/"' in (sphinx.out / "a/index.html").read_text()


def test_an_empty_option_is_a_local_build(project):
    project.url, project.options = None, {"site_url": ""}
    assert "sitemap-index.xml" not in project.build().snapshot()
    assert "[local-build]" in project.log


def test_a_doubled_segment_is_a_warning(sphinx):
    sphinx.url, sphinx.options = f"{URL}en/", {"url_scheme": "{lang}{link}"}
    assert "[doubled-segment] The site URL already has en/" in sphinx.fail()


def test_a_subprojects_robots_txt_is_not_obeyed(project):
    project.url = f"{URL}projects/sub/en/latest/"
    project.static("robots.txt", "User-agent: *\nAllow: /en/latest/\nDisallow: /\n")
    assert project.build(env={"READTHEDOCS": "True"}).links() == [""]
    assert "[robots-subpath]" in project.log


def mike_deploy(project, **env):
    project.material()
    project.commit("2020-01-01")
    return run("mike", "deploy", "1.0", "latest", cwd=project.root, env=env)


@pytest.mark.parametrize(("path", "warned"), [("latest/", True), ("2.1/", True), ("docs/", False)])
def test_mike_with_a_site_url_that_ends_in_a_version(mkdocs, path, warned):
    mkdocs.url = URL + path
    assert (f"[version-in-site-url] site_url ends in {path}" in mike_deploy(mkdocs)) == warned


def test_mikes_version_is_added_to_the_platforms_url(mkdocs, tmp_path):
    mkdocs.url = None
    mike_deploy(mkdocs, CI_PAGES_URL=URL.rstrip("/"))
    assert Output(check_out(mkdocs, tmp_path / "live") / "1.0", f"{URL}1.0/").links() == [""]


def test_mikes_version_is_added_to_each_language(mkdocs, tmp_path):
    mkdocs.url = f"{URL}en/"
    mkdocs.options["languages"] = {"en": f"{URL}en/", "de": f"{URL}de/"}
    mike_deploy(mkdocs)
    site = Output(check_out(mkdocs, tmp_path / "live") / "1.0", f"{URL}en/1.0/")
    assert site.alternates() == {"": {"en": f"{URL}en/1.0/", "de": f"{URL}de/1.0/"}}
