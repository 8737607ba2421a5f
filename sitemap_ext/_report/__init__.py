"""The report of a run: what happened to each page, and why."""

from msgspec import Struct

from sitemap_ext._messages import Message


class PageReport(Struct, frozen=True, kw_only=True):
    """What happened to one page."""

    path: str
    source: str | None
    url: str
    listed: bool
    #: The key of the reason why the page was left out, and the URL or file that this concerns.
    reason: str | None
    detail: str | None
    lastmod: str | None
    #: "page", "git", "mtime", "sitemap" (kept from a replaced sitemap), "previous" (carried over
    #: from the last deploy) or "deploy" (set by this deploy).
    date_from: str | None
    date_file: str | None
    date_commit: str | None
    no_date_reason: str | None
    notes: tuple[str, ...]
    #: The key of `no_date_reason`.
    no_date_key: str | None = None
    #: "added", "changed" or "unchanged" since the last deploy. None if there was no comparison.
    change: str | None = None


class Report(Struct, frozen=True, kw_only=True):
    """What a run did. The run logs nothing itself, so show `messages` and `summary`."""

    site_url: str | None
    summary: str
    listed: int = 0
    dated: int = 0
    #: The names written in the output directory, except that of the IndexNow key.
    files: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    #: Empty after `write_sitemaps`, which keeps no entry in memory.
    pages: tuple[PageReport, ...] = ()
    #: The URLs that the last deploy listed and this one does not. None if there was no comparison.
    removed: tuple[str, ...] | None = None
