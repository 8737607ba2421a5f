"""`sitemap-ext submit`, against stand-ins on loopback that give each documented reply."""

import json
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from sitemap_ext._deploy import http
from tests.support.project import cli, write

SITE = "https://example.com/docs/"
SECRET = "s3cret-0123"
SECRETS = dict.fromkeys(["INDEXNOW_KEY", "BAIDU_TOKEN", "GOOGLE_ACCESS_TOKEN"], SECRET)
AT_ONCE = {"Retry-After": 0}


@pytest.fixture
def submit(tmp_path, serve):
    """Returns what was printed, and the requests that arrived."""

    def submit(engine, reply, *flags, pages=3, content=None, status=0, env=SECRETS):
        server = serve(reply if callable(reply) else lambda request: reply)
        listed = "".join(f"{SITE}{n}\n" for n in range(pages)) if content is None else content
        file = [] if engine == "google" else [write(tmp_path / "list.txt", listed)]
        places = ("--site-url", SITE, "--endpoint", server.url)
        log = cli("submit", engine, *file, *places, *flags, status=status, env=env)
        assert SECRET not in log
        return log, server.requests

    return submit


def test_indexnow_batches(submit):
    log, requests = submit("indexnow", 200, pages=10_001)
    first, second = (json.loads(request.body) for request in requests)
    assert len(first["urlList"]) == 10_000
    assert second == {
        "host": "example.com",
        "key": SECRET,
        "keyLocation": f"{SITE}{SECRET}.txt",
        "urlList": [f"{SITE}10000"],
    }
    assert requests[0].headers["Content-Type"] == "application/json; charset=utf-8"
    assert "IndexNow accepted 10,001; 0 not accepted" in log


def test_a_later_batch_may_fail(submit):
    replies = iter([202, 422])
    log, _ = submit("indexnow", lambda request: next(replies), pages=10_002, status=1)
    assert f"accepted {SITE}9999\nnot accepted {SITE}10000\nnot accepted {SITE}10001\n" in log
    assert "key check is pending" in log


@pytest.mark.parametrize(
    ("engine", "reply", "words", "tries"),
    [
        ("indexnow", 400, "not understood", 1),
        ("indexnow", (403, {"message": f"no {SECRET}.txt"}), "indexnow_key", 1),
        ("indexnow", 422, "Check --site-url", 1),
        ("indexnow", (429, b"", AT_ONCE), "Too many requests", 4),
        ("indexnow", (429, b"", {"Retry-After": 3600}), "in 3600 seconds", 1),
        ("indexnow", (307, b"", {"Location": "/elsewhere"}), "no documented reply", 1),
        ("baidu", (400, {"error": 400, "message": "over quota"}), "tomorrow", 1),
        ("baidu", (400, {"error": 400, "message": "site error"}), "Verify it there", 1),
        ("baidu", (401, {"error": 401, "message": "token is not valid"}), "BAIDU_TOKEN", 1),
        ("baidu", (500, {"error": 500, "message": "internal"}, AT_ONCE), "Run again later", 4),
        ("baidu", (200, "<html>A captive portal</html>"), "no documented reply", 1),
        ("google", 400, "--property", 1),
        ("google", (401, {"error": {"message": "Invalid Credentials"}}), "Invalid Credentials", 1),
        ("google", 403, "full user", 1),
        ("google", 404, "does not know this property", 1),
    ],
)
def test_each_error_has_a_cause_and_a_remedy(submit, engine, reply, words, tries):
    log, requests = submit(engine, reply, status=1)
    assert words in log
    assert "accepted 0;" in log
    assert len(requests) == tries


def test_retry_after_is_obeyed(serve, monkeypatch):
    replies, pauses = iter([(429, b"", {"Retry-After": 7}), 503, 200]), []
    monkeypatch.setattr(http.time, "sleep", pauses.append)
    assert http.request("POST", serve(lambda request: next(replies)).url, 5).status == 200
    assert pauses == [7, 0.5]


def test_a_silent_server_times_out_and_is_not_asked_again(submit):
    log, requests = submit("baidu", lambda _: threading.Event().wait(5), "--timeout=0.3", status=1)
    assert "timed out" in log
    assert len(requests) == 1


def baidu_with(quota):
    def reply(request):
        nonlocal quota
        urls = request.body.decode().split("\n")
        if len(urls) > min(quota, 2000):
            return 400, {"error": 400, "message": "over quota"}
        invalid = [url for url in urls if url.endswith("/bad")]
        quota -= len(urls) - len(invalid)
        return 200, {"success": len(urls) - len(invalid), "remain": quota, "not_valid": invalid}

    return reply


def test_baidu_uses_what_is_left_of_a_small_quota(submit):
    log, requests = submit("baidu", baidu_with(10), pages=25, status=1)
    assert "Baidu accepted 10; 15 not accepted" in log
    assert f"accepted {SITE}9\nnot accepted {SITE}10\n" in log
    assert parse_qs(urlsplit(requests[0].path).query) == {
        "site": ["example.com"],
        "token": [SECRET],
    }
    assert requests[0].headers["Content-Type"] == "text/plain"


def test_baidu_batches_and_partial_success(submit):
    assert "accepted 4,500; 0 not" in submit("baidu", baidu_with(100_000), pages=4500)[0]
    log, _ = submit("baidu", baidu_with(9), content=f"{SITE}a\n{SITE}bad\n{SITE}b", status=1)
    assert f"accepted {SITE}b\nnot accepted {SITE}bad\n" in log


def test_google(submit):
    _, [request] = submit("google", 204, "--property", "sc-domain:example.com")
    feed = "https%3A%2F%2Fexample.com%2Fdocs%2Fsitemap-index.xml"
    assert request.path == f"/webmasters/v3/sites/sc-domain%3Aexample.com/sitemaps/{feed}"
    assert (request.method, request.body) == ("PUT", b"")
    assert request.headers["Authorization"] == f"Bearer {SECRET}"


def test_the_list_as_people_save_it(submit):
    content = f"\ufeff{SITE}é \r\n\r\n{SITE}%C3%A9\r\nhttps://example.com/outside".encode()
    log, [request] = submit("indexnow", 200, content=content, status=1)
    assert json.loads(request.body)["urlList"] == [f"{SITE}%C3%A9"]
    assert "not accepted https://example.com/outside" in log
    log, requests = submit("indexnow", 200, content=f"{SITE}\n/relative\n", status=2)
    assert "line 2" in log
    assert requests == []


@pytest.mark.parametrize("engine", ["indexnow", "baidu", "google"])
def test_nothing_is_sent_in_a_dry_run_or_without_the_secret(submit, engine):
    log, requests = submit(engine, 200, "--dry-run")
    assert (f"would send {SITE}" in log, requests) == (True, [])
    log, requests = submit(engine, 200, env={}, status=2)
    assert ("is not set" in log, requests) == (True, [])


@pytest.mark.parametrize("engine", ["indexnow", "baidu"])
def test_an_empty_list_is_success(submit, engine):
    assert submit(engine, 500, pages=0, env={}) == ("sitemap-ext: nothing to submit\n", [])


def test_a_build_writes_the_key_file_and_names_the_key_nowhere_else(project):
    project.options["indexnow_key"] = SECRET
    project.options["report"] = str(project.root / "report.json")
    site = project.build()
    assert (site / f"{SECRET}.txt").read_text() == SECRET
    assert SECRET not in project.log + str(site.snapshot())
    assert SECRET not in (project.root / "report.json").read_text()
