"""Sites assembled from several builds: `sitemap-ext index`, and `check` on the result."""

import shutil

import pytest

from tests.support.mike import check_out, deploy
from tests.support.output import URL, Output, parse, texts
from tests.support.project import MkDocs, Sphinx, check, cli, write
from tests.support.sitemaps import dated, index, url, urlset


def versions(mkdocs, tmp_path, kind="symlink", canonical=None, default="latest"):
    mkdocs.material()
    mkdocs.plugins = [{"mike": {"canonical_version": canonical}}]
    mkdocs.pages("a", "dropped")
    deploy(mkdocs, "1.0")
    mkdocs.source("dropped").unlink()
    deploy(mkdocs, "2.0", "latest", kind=kind)
    return check_out(mkdocs, tmp_path / "public", default)


def join(root, *flags, **keywords):
    return cli("index", root, "--site-url", URL, *flags, **keywords)


@pytest.mark.parametrize("kind", ["symlink", "copy", "redirect"])
def test_the_root_index_names_the_default_version(mkdocs, tmp_path, kind):
    site = Output(versions(mkdocs, tmp_path, kind))
    join(site.folder)
    assert site.index() == {"2.0/sitemap.xml": "2021-01-01T12:00:00Z"}
    assert site.links() == ["2.0/", "2.0/a/"]
    assert (site / "robots.txt").read_text() == f"Sitemap: {URL}sitemap-index.xml\n"
    assert (site / "sitemap.xml").read_bytes() == (site / "sitemap-index.xml").read_bytes()
    assert check(site.folder, status=0) == {}
    join(site.folder, "--versions", "all")
    assert sorted(site.index()) == ["1.0/sitemap.xml", "2.0/sitemap.xml"]
    join(site.folder, "--versions", "1.0")
    assert list(site.index()) == ["1.0/sitemap.xml"]
    assert "has no version '3.0'" in join(site.folder, "--versions", "3.0", status=2)


@pytest.mark.parametrize("kind", ["symlink", "copy"])
def test_canonical_version_lists_each_address_once_from_its_own_folder(mkdocs, tmp_path, kind):
    site = Output(versions(mkdocs, tmp_path, kind, canonical="latest"))
    for flags in ([], ["--versions=all"]):
        join(site.folder, *flags)
        assert list(site.index()) == ["latest/sitemap.xml"]
        assert site.links() == ["latest/", "latest/a/"]
    found = check(site.folder)
    assert found == {
        "dead-canonical": [f"its canonical, {URL}latest/dropped/, has no file in the folder"]
    }


def test_a_canonical_alias_made_of_redirects_has_nothing_to_list(mkdocs, tmp_path):
    root = versions(mkdocs, tmp_path, "redirect", canonical="latest")
    assert "must be a symlink or a copy" in join(root, status=2)


def test_no_default_version_and_a_version_copied_to_an_alias(mkdocs, tmp_path):
    root = versions(mkdocs, tmp_path, "copy", default=None)
    assert "mike set-default" in join(root, status=2)
    found = check(root / "latest", "--site-url", f"{URL}latest/")
    assert found["out-of-scope"][1] == f"{URL}2.0/a/ is not under {URL}latest/"
    assert set(check(root)["out-of-scope"]) >= set(found["out-of-scope"])


def test_an_mkdocs_site_with_a_sphinx_site_in_a_subfolder(mkdocs, tmp_path):
    sphinx = Sphinx(tmp_path / "api").start()
    sphinx.url, sphinx.options = f"{URL}api/", {"max_urls": 1, "gzip": True}
    sphinx.page("tool")
    sphinx.page("quiet", sitemap=False)
    site = mkdocs.build()
    shutil.copytree(sphinx.build().folder, site / "api")
    join(site.folder)
    assert list(site.index()) == ["sitemap.xml", "api/sitemap-1.xml.gz", "api/sitemap-2.xml.gz"]
    assert site.links() == ["", "api/", "api/tool/"]
    assert check(site.folder, status=0) == {}
    first = site.snapshot()
    join(site.folder)
    assert site.snapshot() == first
    shutil.rmtree(site / "api")
    join(site.folder)
    assert list(site.index()) == ["sitemap.xml"]


def test_a_site_built_for_the_root_but_published_in_a_subfolder(tmp_path):
    project = MkDocs(tmp_path / "project").start()
    project.page("a")
    root = tmp_path / "public"
    shutil.copytree(project.build().folder, root / "docs")
    assert len(check(root / "docs", "--site-url", f"{URL}docs/")["out-of-scope"]) == 2
    assert f"{URL}a/ is not under {URL}docs/" in check(root, "--site-url", URL)["out-of-scope"]
    write(root / "sitemap.xml", urlset(""))
    assert "docs/sitemap.xml: 2 entries" in join(root, status=1)


def test_overlapping_sitemaps_keep_each_address_once_with_all_it_had(tmp_path):
    image = f"<priority>0.5</priority><image:image><image:loc>{URL}i</image:loc></image:image>"
    write(tmp_path / "sitemap.xml", urlset("", "api/"))
    write(tmp_path / "api/sitemap.xml", index(f"{URL}api/pages.xml"))
    write(
        tmp_path / "api/pages.xml",
        urlset("api/", dated("api/a", "2024-01-01"), url("api/b", image)),
    )
    site = Output(tmp_path)
    for _ in range(2):
        join(tmp_path)
        assert site.index() == {"sitemap.xml": None, "sitemap-joined.xml": "2024-01-01"}
        assert site.links() == ["", "api/", "api/a", "api/b"]
    assert texts(parse(site / "sitemap-joined.xml"), "//s:priority|//image:loc") == [
        "0.5",
        f"{URL}i",
    ]
    write(tmp_path / "sitemap.xml", urlset(""))
    join(tmp_path)
    assert list(site.index()) == ["sitemap.xml", "api/pages.xml"]
    assert not (site / "sitemap-joined.xml").exists()


def test_a_broken_part_stops_it(tmp_path):
    write(tmp_path / "a/sitemap.xml", urlset("a/"))
    write(tmp_path / "b/sitemap.xml", "<urlset>")
    assert "b/sitemap.xml, line 1: its XML is malformed" in join(tmp_path, status=2)
    assert not (tmp_path / "sitemap-index.xml").exists()
