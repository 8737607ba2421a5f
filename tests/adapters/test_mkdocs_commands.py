"""MkDocs' other commands, and its fork."""

import socket
import subprocess
import sys
import threading
from urllib.request import urlopen

from tests.support.git import git
from tests.support.output import URL
from tests.support.project import run


def test_serve_lists_no_draft_and_repeats_no_notice(mkdocs):
    mkdocs.pages("a", "draft")
    mkdocs.settings["draft_docs"] = "draft.md"
    mkdocs.options |= {"site_url": URL, "extra_urls": f"{URL}app/"}
    mkdocs.configure()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [sys.executable, "-m", "mkdocs", "serve", "--livereload", "-a", address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=mkdocs.root, **pipes) as server:
        limit = threading.Timer(120, server.kill)
        limit.start()
        log = ""
        try:
            for line in server.stdout:
                log += line
                if "Serving on" in line:
                    mkdocs.page("b")
                if "3 pages in sitemap.xml" in line:
                    break
            with urlopen(f"http://{address}/sitemap.xml") as reply:
                sitemap = reply.read().decode()
        finally:
            limit.cancel()
            server.terminate()
    assert f"http://{address}/b/" in sitemap
    assert "draft" not in sitemap
    assert log.count("pages in sitemap.xml") == 2
    assert log.count("[no-repository]") == 1


def test_gh_deploy(mkdocs, tmp_path):
    mkdocs.commit("2020-01-01")
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    mkdocs.git("remote", "add", "origin", tmp_path / "remote.git")
    run(sys.executable, "-m", "mkdocs", "gh-deploy", "--strict", cwd=mkdocs.root)
    assert "2020-01-01T12:00:00Z" in git(tmp_path / "remote.git", "show", "gh-pages:sitemap.xml")
    assert "Sitemap:" in git(tmp_path / "remote.git", "show", "gh-pages:robots.txt")


def test_properdocs_gives_the_same_bytes(mkdocs):
    mkdocs.page("a")
    mkdocs.commit("2020-01-01")
    expected = mkdocs.build().snapshot()
    mkdocs.material()
    mkdocs.program = "properdocs"
    assert mkdocs.build("-f", "mkdocs.yml").snapshot() == expected
    mkdocs.options["gzip"] = "maybe"
    assert "[bad-option]" in mkdocs.fail("-f", "mkdocs.yml")
