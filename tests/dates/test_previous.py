"""Reading the last deploy: from files, from a live site, and through both generators."""

import codecs
import gzip
import shutil
import sys
import threading

import pytest

from sitemap_ext import SitemapError
from tests.support.deploys import Deploys
from tests.support.mike import check_out
from tests.support.output import URL, Output
from tests.support.project import cli, html, run, write
from tests.support.sitemaps import urlset

OLD, NEW = "2020-01-01", "2021-01-01"
MANIFEST = "sitemap-manifest.json"


@pytest.fixture
def site(tmp_path):
    """A site whose last deploy is in `live`, and whose only page has since had an unseen edit."""
    site = Deploys(tmp_path / "project")
    site.page("a", "Text")
    site.deploy(OLD)
    site.out.rename(tmp_path / "live")
    site.page("a", "Text", source="reflowed")
    site.commit(NEW)
    return site


def test_each_kind_of_place(site, serve, tmp_path):
    server = serve(tmp_path)
    saved = codecs.BOM_UTF8 + (tmp_path / "live" / MANIFEST).read_bytes().replace(b"\n", b"\r\n")
    write(site.root / "saved.json", saved)
    for previous in (
        "../live",
        "saved.json",
        f"{server.url}live",
        f"{server.url}live/{MANIFEST}",
        ["missing", f"{server.url}missing/", " ../live ", f"{server.url}never-asked/"],
    ):
        site.options["previous"] = previous
        assert (site.deploy(), site.codes) == ({"a": OLD}, [])
    assert not [path for path in server.requests if "never" in path]


def test_live_asks_for_a_fresh_copy_under_the_stem_of_filename(site, serve, tmp_path):
    packed = gzip.compress((tmp_path / "live" / MANIFEST).read_bytes())
    server = serve(lambda request: (200, packed, {"Content-Encoding": "gzip"}))
    site.url, site.options = server.url, {"previous": "Live"}
    assert site.deploy() == {"a": OLD}
    site.options["filename"] = "map.xml"
    site.deploy()
    assert [each.path for each in server.requests] == [f"/{MANIFEST}", "/map-manifest.json"]
    assert server.requests[0].headers["Cache-Control"] == "no-cache"
    assert (site.out / "map-manifest.json").exists()


SITEMAP, PAGE = (200, urlset("a")), (200, html())


@pytest.mark.parametrize(
    ("manifest", "sitemap", "code"),
    [
        (404, 404, "first-deploy"),
        (410, 500, "first-deploy"),
        (PAGE, SITEMAP, "first-deploy"),
        (403, SITEMAP, "first-deploy"),
        (PAGE, PAGE, "previous-unreadable"),
        (403, 403, "previous-unreadable"),
        (401, SITEMAP, "previous-unreadable"),
        ((503, b"", {"Retry-After": 0}), SITEMAP, "previous-unreadable"),
        (
            (302, b"", {"Location": "https://login.invalid/?t=s3cret"}),
            SITEMAP,
            "previous-unreadable",
        ),
        ((200, '{"format": 1, "pages": {'), SITEMAP, "previous-unreadable"),
        ((200, '{"error": "none"}'), SITEMAP, "previous-unreadable"),
        ((200, b""), SITEMAP, "previous-unreadable"),
    ],
)
def test_an_outage_is_told_from_a_first_deploy(site, serve, manifest, sitemap, code):
    server = serve(lambda request: manifest if MANIFEST in request.path else sitemap)
    site.options["previous"] = f"{server.url}?token=s3cret"
    assert (site.deploy(), site.codes) == ({"a": NEW}, [code])
    [message] = site.report.messages
    assert message.level == ("notice" if code == "first-deploy" else "warning")
    assert "s3cret" not in message.text
    site.options["require_lastmod"] = True
    if message.level == "warning":
        with pytest.raises(SitemapError, match="could lose the site's dates"):
            site.deploy()


def test_a_timeout_does_not_name_a_flag_that_builds_lack(site, serve, monkeypatch):
    monkeypatch.setattr("sitemap_ext._dates.previous._TIMEOUT", 0.2)
    silent = serve(lambda request: threading.Event().wait(5))
    site.options = {"previous": silent.url, "require_lastmod": True}
    with pytest.raises(SitemapError, match=r"timed out after 0\.2 seconds$"):
        site.deploy()


def test_a_compressed_manifest_can_be_a_local_file(site, tmp_path):
    manifest = tmp_path / "live" / MANIFEST
    manifest.write_bytes(gzip.compress(manifest.read_bytes()))
    site.options["previous"] = "../live"
    assert (site.deploy(), site.codes) == ({"a": OLD}, [])


def test_a_later_place_is_used_after_an_outage_but_not_silently(site):
    write(site.root / "damaged.json", "{")
    site.options["previous"] = ["damaged.json", "../live"]
    assert (site.deploy(), site.codes) == ({"a": OLD}, ["previous-unreadable"])


def test_the_environment_overrides_the_option(site, serve, monkeypatch):
    server = serve(lambda request: 500)
    site.options["previous"] = server.url
    monkeypatch.setenv("SITEMAP_EXT_PREVIOUS", "../live")
    assert site.deploy() == {"a": OLD}
    monkeypatch.setenv("SITEMAP_EXT_PREVIOUS", "None")
    (site.out / MANIFEST).unlink()
    assert (site.deploy(), site.codes) == ({"a": NEW}, ["first-deploy"])
    assert server.requests == []
    (site.out / MANIFEST).unlink()
    site.options.clear()
    assert (site.deploy(), site.codes) == ({"a": NEW}, [])
    assert not (site.out / MANIFEST).exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"previous": True}, "use live, a URL or a path"),
        ({"previous": "www.example.com"}, "start it with https://"),
        ({"previous": "https://me:s3cret@example.com/"}, "user name or password"),
        ({"content_ignore": "div >"}, "'div >' is not a valid CSS selector"),
    ],
)
def test_a_bad_value_is_explained(site, options, words):
    site.options = options
    with pytest.raises(SitemapError, match=words) as error:
        site.deploy()
    assert "s3cret" not in str(error.value)


def test_a_build_without_previous_imports_none_of_its_code(mkdocs):
    mkdocs.commit(OLD)
    mkdocs.build(env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "sitemap_ext._pages.read" in mkdocs.log
    unused = ("_site.http", "_dates.manifest", "_dates.fingerprint", "_page_dates")
    for module in (*unused, "_pages.content", "_pages.media"):
        assert f"sitemap_ext.{module}" not in mkdocs.log
    assert "urllib3" not in mkdocs.log


def test_after_one_deploy_with_history_a_depth_1_clone_dates_every_page(project, serve, tmp_path):
    project.url = serve(tmp_path / "live").url
    project.options |= {"previous": "live", "require_lastmod": True, "git_fetch_history": True}
    project.pages("edited", "reflowed")
    project.commit("2019-01-01")
    project.page("later")
    project.commit(OLD)
    project.build().folder.rename(tmp_path / "live")
    project.edit("edited")
    project.page("reflowed", "Text.\n\n\n")
    project.page("new")
    project.commit(NEW)
    clone = project.clone("--depth=1")
    assert clone.build().days() == {
        "": "2019-01-01",
        "reflowed/": "2019-01-01",
        "later/": OLD,
        "edited/": NEW,
        "new/": NEW,
    }
    assert "sitemap-ext: [" not in clone.log
    assert clone.git("rev-parse", "--is-shallow-repository") == "true"


def test_previous_may_be_the_directory_that_mkdocs_cleans(mkdocs):
    mkdocs.options["previous"] = "site"
    mkdocs.commit(OLD)
    mkdocs.build()
    mkdocs.material()
    mkdocs.page("index", "Text.\n\n<!-- A comment. -->")
    mkdocs.commit(NEW)
    run(sys.executable, "-m", "mkdocs", "build", "--strict", cwd=mkdocs.root)
    assert Output(mkdocs.out).days() == {"": OLD}


def test_sphinx_pages_follow_text_that_git_cannot_see(sphinx):
    sphinx.options["previous"] = "../site"
    sphinx.page("index", ".. toctree::\n\n   titled")
    sphinx.page("release", "This is |release|.")
    for name in ("photo", "other"):
        sphinx.page(name, f".. image:: {name}/a.svg")
        sphinx.file(f"docs/{name}/a.svg", "<svg/>")
    sphinx.pages("titled", "same")
    sphinx.settings["release"] = "1.0"
    sphinx.commit(OLD)
    sphinx.build()
    sphinx.settings |= {"release": "2.0", "html_theme": "furo"}
    sphinx.file("docs/titled.rst", "Retitled\n========\n")
    sphinx.file("docs/photo/a.svg", "<svg><g/></svg>")
    sphinx.commit(NEW)
    days = sphinx.rebuild().days()
    assert {link for link in days if days[link] == OLD} == {"same/", "other/"}


def test_a_change_to_the_configuration_is_not_held_back(project, tmp_path):
    project.options["previous"] = str(tmp_path / "live")
    project.pages(*(f"p{number}" for number in range(9)))
    # The words differ in length. Python reuses a hook's bytecode if the file has the same size and
    # was written in the same second.
    for word, day in (("first", OLD), ("second", NEW)):
        if project.suffix == ".md":
            hook = f"def on_page_markdown(markdown, **_):\n    return markdown + '{word}'\n"
            project.settings["hooks"] = [str(project.file("hook.py", hook))]
        else:
            project.settings["rst_epilog"] = ".. include:: /shared.txt"
            project.file("docs/shared.txt", word)
        project.commit(day)
        assert set(project.build().days().values()) == {day}
        shutil.copytree(project.out, tmp_path / "live", dirs_exist_ok=True)


def test_under_mike_a_new_version_inherits_the_default_versions_dates(mkdocs, serve, tmp_path):
    live = tmp_path / "live"
    mkdocs.material()
    mkdocs.url, mkdocs.options = serve(live).url, {"previous": "live"}

    def release(version, day):
        mkdocs.commit(day)
        run("mike", "deploy", version, cwd=mkdocs.root)
        shutil.rmtree(live, ignore_errors=True)
        check_out(mkdocs, live, default=version)
        return Output(live / version, f"{mkdocs.url}{version}/").days()

    mkdocs.page("a")
    release("1.0", OLD)
    mkdocs.edit("a")
    mkdocs.page("index", "Text.\n\n")
    assert release("2.0", NEW) == {"": OLD, "a/": NEW}
    mkdocs.page("a")
    assert release("1.0", "2022-01-01") == {"": OLD, "a/": OLD}


@pytest.mark.parametrize(
    ("flag", "env"), [("site", {}), ("other", {"SITEMAP_EXT_PREVIOUS": "site"})]
)
def test_the_build_command(tmp_path, flag, env):
    for text, day in (("One", OLD), ("Two", NEW)):
        project = Deploys(tmp_path / "project")
        for name, body in (("a", "Same"), ("b", text)):
            write(project.root / f"docs/{name}.md", text)
            write(project.root / f"site/{name}.html", html(body=f"{body}<i>{text}</i>"))
        project.commit(day)
        flags = f"--source docs --previous {flag} --content-ignore i --page-dates"
        cli("build", "site", "--site-url", URL, *flags.split(), cwd=project.root, env=env)
    assert Output(project.root / "site").days() == {"a.html": OLD, "b.html": NEW}
    page = (project.root / "site/b.html").read_text()
    assert f'<meta property="article:modified_time" content="{NEW}T12:00:00Z"></head>' in page


def rebuilt_elsewhere(project, tmp_path):
    """Build a project, then build it in another directory on another day. Return the new days."""
    project.options["previous"] = str(tmp_path / "live")
    project.commit(OLD)
    first = {"PYTHONHASHSEED": "1", "SOURCE_DATE_EPOCH": "1600000000"}
    project.build(strict=False, env=first).folder.rename(tmp_path / "live")
    project.settings["edit_uri"] = "edit/other/docs/"
    project.commit(NEW)
    second = {"PYTHONHASHSEED": "2", "SOURCE_DATE_EPOCH": "1700000000"}
    return project.clone("--depth=1").build(strict=False, env=second).days()


def test_what_varies_between_two_sphinx_builds_dates_no_page(sphinx, tmp_path):
    sphinx.extensions += ["sphinx.ext.autodoc", "sphinx.ext.todo", "sphinx_gallery.gen_gallery"]
    sphinx.settings["todo_include_todos"] = True
    sphinx.settings["sphinx_gallery_conf"] = {
        "examples_dirs": "../examples",
        "gallery_dirs": "gallery",
        "image_scrapers": (),
        "reset_modules": (),
    }
    sphinx.code = "import os, sys\nsys.path.insert(0, os.path.abspath('..'))"
    sphinx.file("examples/GALLERY_HEADER.rst", "Examples\n========\n")
    script = "import os, time\ntime.sleep(int(os.environ['PYTHONHASHSEED']) / 50)\n"
    output = "print(object(), set('abcdef'), os.getcwd())\n"
    sphinx.file("examples/plot_a.py", f'"""\nA\n=\n"""\n{script}{output}')
    module = "class Odd:\n    __repr__ = lambda self: repr(set('abcdef'))\ndef f(a=Odd()): 'Do.'\n"
    sphinx.file("module.py", module)
    sphinx.page("api", ".. autofunction:: module.f")
    sphinx.page("today", "Built on |today|.\n\n.. todo:: Write.\n\n.. todolist::")
    sphinx.file(".gitignore", "site/\n.doctrees/\n__pycache__/\ngallery/\nsg_*\n")
    days = rebuilt_elsewhere(sphinx, tmp_path)
    assert days == dict.fromkeys(["", "api/", "today/", "gallery/", "gallery/plot_a/"], OLD)


def test_what_varies_between_two_mkdocs_builds_dates_no_page(mkdocs, tmp_path):
    mkdocs.material(features=["content.action.edit"])
    mkdocs.plugins += ["macros", "markdown-exec"]
    mkdocs.settings |= {"repo_url": "https://example.org/docs", "edit_uri": "edit/main/docs/"}
    mkdocs.settings["markdown_extensions"] = ["pymdownx.superfences"]
    mkdocs.page("commit", "From {{ git.short_commit }}: [Get it](/a.zip?v={{ git.short_commit }})")
    code = "import os\nprint(object(), set('abcdef'), os.getcwd())"
    mkdocs.page("output", f'```python exec="on" result="text"\n{code}\n```')
    assert rebuilt_elsewhere(mkdocs, tmp_path) == dict.fromkeys(["", "commit/", "output/"], OLD)
