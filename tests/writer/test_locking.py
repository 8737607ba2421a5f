"""Two runs on one directory at the same time."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitemap_ext import Entry, SitemapError, _files, write_sitemaps
from tests.support.output import URL, Output
from tests.support.project import html, write

HOLD_THE_LOCK = """
import sys
from sitemap_ext import Entry, write_sitemaps
def entries():
    print("writing", flush=True)
    sys.stdin.read()
    yield Entry("https://example.com/first")
write_sitemaps(entries(), sys.argv[1], "https://example.com/")
"""


@pytest.fixture
def first_run(tmp_path):
    """A process that is in the middle of writing to `tmp_path`, until its input is closed."""
    command = [sys.executable, "-c", HOLD_THE_LOCK, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"writing"
        yield process


def start(*arguments):
    command = [sys.executable, "-m", "sitemap_ext", *arguments, "--site-url", URL]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize(("command", "links"), [("build", ["a.html"]), ("index", ["first"])])
def test_a_second_run_waits_for_the_first(tmp_path, first_run, command, links):
    write(tmp_path / "a.html", html())
    second = start(command, tmp_path)
    with pytest.raises(subprocess.TimeoutExpired):
        second.wait(2)
    first_run.stdin.close()
    assert (first_run.wait(), second.wait()) == (0, 0)
    assert Output(tmp_path).links() == links
    assert set(os.listdir(tmp_path)) == {"a.html", "robots.txt", "sitemap.xml", "sitemap-index.xml"}


def test_waiting_ends_with_an_error_and_a_killed_run_leaves_no_lock(
    tmp_path, first_run, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(SitemapError, match="Another run") as error:
        patch.setattr(_files, "LOCK_WAIT", 0.1)
        write_sitemaps([Entry(URL)], tmp_path, URL)
    assert error.value.code == "directory-busy"
    first_run.kill()
    write_sitemaps([Entry(URL)], tmp_path, URL)
    assert Output(tmp_path).links() == [""]


def test_threads_take_turns(tmp_path):
    together = threading.Barrier(4)

    def run(number):
        together.wait()
        entries = [Entry(f"{URL}{number}/{n}") for n in range(300)]
        return write_sitemaps(entries, tmp_path, URL, max_urls=10).messages

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(4))) == [()] * 4
    links = Output(tmp_path).links()
    assert (len(links), len({link[0] for link in links})) == (300, 1)


def test_writers_of_one_file_do_not_share_a_temporary_name(tmp_path):
    contents = [bytes([number]) * 100_000 for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: _files.write_file(tmp_path / "page.html", data), contents))
    assert (tmp_path / "page.html").read_bytes() in contents
    assert os.listdir(tmp_path) == ["page.html"]
