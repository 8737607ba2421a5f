"""Kills, full disks, read-only folders, strange pages and a git that misbehaves."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from sitemap_ext import Entry, write_sitemaps
from tests.support.output import URL, Output, locs
from tests.support.project import cli, html, run, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

RULES = b"User-agent: *\nDisallow: /private/\n"
# Writes {pages} entries, and is killed just before its {step}th change to the file system.
KILLED = """
import os, signal, sys
from sitemap_ext import Entry, write_sitemaps
steps = 0
def hook(event, arguments):
    global steps
    writes = event == "open" and arguments[2] & os.O_WRONLY and "__pycache__" not in str(arguments)
    if writes or event in ("os.rename", "os.remove", "os.rmdir"):
        steps += 1
        if steps == {step}:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
write_sitemaps([Entry(f"{url}{{n}}") for n in range({pages})], ".", "{url}", max_urls=2)
"""


def fill(folder, pages):
    write_sitemaps([Entry(f"{URL}{n}") for n in range(pages)], folder, URL, max_urls=2)


def tree(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("before", "during"), [(0, 3), (1, 3), (5, 3), (3, 1), (3, 0)])
def test_a_kill_at_any_step_leaves_whole_files_and_the_next_run_cleans_up(tmp_path, before, during):
    write(tmp_path / "clean/robots.txt", RULES)
    fill(tmp_path / "clean", 2)
    for step in itertools.count(1):
        folder = write(tmp_path / str(step) / "robots.txt", RULES).parent
        fill(folder, before)
        script = KILLED.format(step=step, pages=during, url=URL)
        status = subprocess.run([sys.executable, "-c", script], cwd=folder).returncode
        robots = (folder / "robots.txt").read_bytes()
        assert robots.startswith(RULES)
        assert robots == RULES or (folder / "sitemap-index.xml").exists()
        for path in folder.glob("*.xml"):
            for child in (loc for loc in locs(path) if loc.endswith(".xml")):
                assert not any(
                    loc.endswith(".xml") for loc in locs(folder / child.removeprefix(URL))
                )
        fill(folder, 2)
        assert tree(folder) == tree(tmp_path / "clean")
        if status == 0:
            break
        assert status == -9
    assert step > 5


@pytest.fixture
def site(tmp_path):
    write(tmp_path / "site/robots.txt", RULES)
    write(tmp_path / "site/index.html", html())
    cli("build", tmp_path / "site", "--site-url", URL, "--robots=false")
    for number in range(100):
        write(tmp_path / f"site/{number}.html", html())
    return tmp_path / "site"


def refused_then_fine(site, prelude):
    """Run the command under a handicap. All imports come first, as root's files may be hidden."""
    before = tree(site)
    script = (
        "import encodings.utf_8_sig, os, protego, resource, sitemap_ext._cli as c\n"
        f"{prelude}\nc.main(['build', '.', '--site-url', '{URL}'])"
    )
    assert "[write-failed]" in run(sys.executable, "-c", script, cwd=site, status=2)
    site.chmod(0o755)
    assert tree(site) == before
    cli("build", site, "--site-url", URL)
    assert len(Output(site).links()) == 101


def test_a_full_disk(site):
    # The kernel refuses the write part-way, as it does when the disk fills.
    refused_then_fine(site, "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))")


def test_a_read_only_folder(site):
    site.chmod(0o555)
    refused_then_fine(site, "os.geteuid() or os.seteuid(65534)")


def test_a_failed_write_is_the_hosts_error(project):
    project.static("sitemap-index.xml/file", "in the way")
    assert "[write-failed]" in project.fail()


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664)])
def test_files_have_ordinary_permissions(tmp_path, umask, mode):
    previous = os.umask(umask)
    try:
        write_sitemaps([Entry(URL)], tmp_path, URL, gzip=True, stylesheet=True)
    finally:
        os.umask(previous)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {mode}


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_no_source_is_edited_through_a_link(tmp_path, link):
    source = write(tmp_path / "source.txt", RULES)
    (tmp_path / "site").mkdir()
    for name in ("robots.txt", "sitemap.xml", "sitemap-index.xml"):
        link(source, tmp_path / "site" / name)
    fill(tmp_path / "site", 1)
    assert source.read_bytes() == RULES
    assert (tmp_path / "site/robots.txt").read_bytes().startswith(RULES + b"Sitemap:")


def test_empty_binary_and_huge_pages(project):
    project.static("empty.html", b"")
    project.static("binary.html", bytes(range(256)) * 99)
    project.static("huge.html", html(body=f"<p>{'word ' * 2000}</p>" * 5000).encode())
    project.options |= {"images": True, "videos": True}
    assert project.build().links() == ["", "huge.html"]
    assert "no problems" in cli("check", project.out)


def test_a_file_name_that_is_not_utf8(site):
    if sys.platform != "linux":
        pytest.skip("other systems refuse such names")
    write(site / os.fsdecode(b"caf\xe9.html"), html())
    cli(
        "build",
        site,
        "--site-url",
        URL,
        "--report",
        site.parent / "report.json",
        "--split-by=section",
    )
    assert "caf%E9.html" in Output(site).links()
    assert "no problems" in cli("check", site)


@pytest.mark.parametrize("command", ["rev-parse", "ls-tree", "status", "rev-list", "diff-tree"])
@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("echo 'fatal: broken' >&2; exit 128", "fatal: broken"), ("sleep 100", "no answer")],
)
def test_a_git_that_fails_or_hangs(mkdocs, tmp_path, command, behaviour, cause):
    mkdocs.commit("2020-01-01")
    script = (
        f'#!/bin/sh\ncase "$*" in *{command}*) {behaviour};; esac\nexec {shutil.which("git")} "$@"'
    )
    write(tmp_path / "bin/git", script).chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    assert mkdocs.build(env={"PATH": path, "SITEMAP_EXT_GIT_TIMEOUT": "1"}).days() == {"": None}
    assert "[git-failed]" in mkdocs.log
    assert cause in mkdocs.log
