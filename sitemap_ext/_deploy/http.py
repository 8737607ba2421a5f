"""HTTP with limits: on time, on size and on retries. It follows no redirect by itself."""

import time
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from sitemap_ext._deploy.read.document import MAX_READ, Unreadable, too_big
from sitemap_ext._protocol.urls import resolve

_MAX_REDIRECTS = 5
_RETRIES = 3
_RETRIED = (429, 500, 502, 503, 504)
#: A server that asks for a longer pause than this many seconds gets no retry in this run.
_LONGEST_PAUSE = 60
#: A whole reply may take this many times the limit on silence.
_SLOWEST_REPLY = 10


class NoAnswer(Exception):
    """The text never quotes the address, which may hold a token."""


class Reply(NamedTuple):
    status: int
    body: bytes
    location: str | None
    retry_after: float | None


def _pool(url: str) -> urllib3.PoolManager:
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc):
        return urllib3.PoolManager()
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers)


def get(url: str, timeout: float, headers: Mapping[str, str] | None = None) -> Reply:
    """Fetch a URL, following redirects on the same host. Return the last reply, of any status.

    Raises Unreadable if there is no reply, if it is too big, or if a redirect cannot be followed.
    """
    host = urlsplit(url).netloc
    for _ in range(_MAX_REDIRECTS):
        try:
            reply = request("GET", url, timeout, headers=headers)
        except NoAnswer as error:
            raise Unreadable("unreadable", str(error)) from None
        if not (300 <= reply.status < 400 and reply.location):
            return reply
        target = resolve(url, reply.location)
        if target is None:
            raise Unreadable("unreadable", "it redirects to something that is not a valid URL")
        if urlsplit(target).netloc != host:
            text = f"it redirects to {target}, on another host; give that URL if you mean it"
            raise Unreadable("unreadable", text)
        url = target
    raise Unreadable("unreadable", "too many redirects")


def request(
    method: str,
    url: str,
    timeout: float,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> Reply:
    """Retries what may be a passing fault, after the pause that the server asks for."""
    for attempt in range(_RETRIES):
        pause = 0.25 * 2**attempt
        try:
            reply = _once(method, url, timeout, body, headers or {})
        except _Refused:
            time.sleep(pause)
            continue
        if reply.status not in _RETRIED or (reply.retry_after or 0) > _LONGEST_PAUSE:
            return reply
        time.sleep(pause if reply.retry_after is None else reply.retry_after)
    return _once(method, url, timeout, body, headers or {})


class _Refused(NoAnswer):
    """Nothing was sent, so even a submission is safe to repeat."""


def _once(
    method: str, url: str, timeout: float, body: bytes | None, headers: Mapping[str, str]
) -> Reply:
    host, deadline = urlsplit(url).hostname, time.monotonic() + _SLOWEST_REPLY * timeout
    try:
        with _pool(url) as pool:
            response = pool.request(
                method,
                url,
                body=body,
                headers={"User-Agent": "sitemap-ext", **headers},
                timeout=timeout,
                retries=False,
                preload_content=False,
                decode_content=False,
            )
            with response:
                data = bytearray()
                while chunk := response.read1(1 << 16):
                    data += chunk
                    if len(data) > MAX_READ:
                        raise too_big()
                    if time.monotonic() > deadline:
                        raise urllib3.exceptions.TimeoutError
    except urllib3.exceptions.NameResolutionError:
        raise NoAnswer(f"the name {host} was not found") from None
    except urllib3.exceptions.NewConnectionError:
        raise _Refused(f"no connection to {host} could be made") from None
    except urllib3.exceptions.TimeoutError:
        raise NoAnswer(f"{host} timed out; --timeout is {timeout:g} seconds") from None
    except urllib3.exceptions.SSLError as error:
        raise NoAnswer(f"no secure connection to {host} could be made: {error}") from None
    except urllib3.exceptions.HTTPError as error:
        raise NoAnswer(f"the exchange with {host} broke off ({type(error).__name__})") from None
    try:
        retry_after = urllib3.Retry().get_retry_after(response)
    except urllib3.exceptions.InvalidHeader:
        retry_after = None
    return Reply(response.status, bytes(data), response.headers.get("Location"), retry_after)
