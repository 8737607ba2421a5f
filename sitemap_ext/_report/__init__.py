"""The account of a run: every page, what became of it, and why."""

from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.resources import files

import msgspec
from msgspec import Struct

from sitemap_ext._messages import Message, count, notice
from sitemap_ext._model.reason import count_reasons
from sitemap_ext._model.undated import Undated
from sitemap_ext._text import encodable

#: Why a page is left out: the words for one such page, and for several.
REASONS = {
    "noindex": ("noindex", "noindex"),
    "redirect": ("redirect", "redirects"),
    "canonical": ("with another canonical", "with another canonical"),
    "foreign": ("with a canonical outside the site URL", "with a canonical outside the site URL"),
    "disallowed": ("disallowed by robots.txt", "disallowed by robots.txt"),
    "helper": ("helper page", "helper pages"),
    "draft": ("draft", "drafts"),
    "fallback": ("untranslated fallback", "untranslated fallbacks"),
    "duplicate": ("duplicate", "duplicates"),
    "length": ("with too long or short an address", "with too long or short an address"),
    "excluded": ("excluded", "excluded"),
    "opted-out": ("with sitemap: false", "with sitemap: false"),
    "untitled": ("HTML file without a title", "HTML files without a title"),
    "asset": ("in an asset folder", "in asset folders"),
}


class PageReport(Struct, frozen=True, kw_only=True):
    path: str
    source: str | None
    url: str
    listed: bool
    #: Why it was left out, and the address or file that this concerns.
    reason: str | None
    detail: str | None
    lastmod: str | None
    #: "page", "git" or "mtime".
    date_from: str | None
    date_file: str | None
    date_commit: str | None
    no_date_reason: str | None
    notes: tuple[str, ...]


class Report(Struct, frozen=True, kw_only=True):
    """What a run did. Nothing is logged for you: show `messages` and `summary`."""

    site_url: str | None
    summary: str
    listed: int = 0
    dated: int = 0
    #: The names written in the output folder, except that of the IndexNow key.
    files: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    #: Empty after `write_sitemaps`, which keeps no entry in memory.
    pages: tuple[PageReport, ...] = ()


def _left_out(pages: Iterable[PageReport]) -> tuple[int, str]:
    reasons = Counter(page.reason for page in pages if page.reason)
    ranked = sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))
    return reasons.total(), ", ".join(count(n, *REASONS[reason]) for reason, n in ranked)


def summary(
    listed: int,
    dated: int,
    sitemaps: tuple[str, ...],
    pages: Iterable[PageReport],
    undated: Sequence[Undated] = (),
) -> str:
    place = sitemaps[0] if len(sitemaps) == 1 else count(len(sitemaps), "sitemap")
    line = f"{count(listed, 'page')} in {place}, {dated:,} dated" if listed else "0 pages listed"
    if undated:
        line += f", {len(undated):,} undated ({count_reasons(undated)})"
    total, reasons = _left_out(pages)
    return f"sitemap-ext: {line}" + (f"; {total:,} left out ({reasons})" if total else "")


def nothing_listed(pages: tuple[PageReport, ...], site_url: str) -> Message:
    total, reasons = _left_out(pages)
    cause = f"every page was left out ({reasons})" if total else "there are no pages"
    remedy = "That is right for a preview or an old version; otherwise the report says more."
    if example := next((page.detail for page in pages if page.reason == "foreign"), None):
        remedy = (
            f"The site URL is {site_url}, but pages name addresses such as {example}. Unless that "
            "is meant, make site_url agree with the canonical tags."
        )
    return notice("no-entries", f"No sitemap is advertised: {cause}. {remedy}")


def render_report(report: Report, suffix: str) -> bytes:
    """JSON, or one HTML file that carries the same JSON and needs nothing else."""
    data = msgspec.json.encode(_printable(msgspec.to_builtins(report)))
    if suffix.lower() == ".json":
        return msgspec.json.format(data) + b"\n"
    labels = msgspec.json.encode({reason: words[0] for reason, words in REASONS.items()})
    template = files(__package__).joinpath("report.html").read_bytes()
    # No page's text can close the script element that holds it.
    return template.replace(b"__REASONS__", labels).replace(
        b"__REPORT__", data.replace(b"<", b"\\u003c")
    )


def _printable(value: object) -> object:
    """File names need not be valid Unicode, but JSON must be."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return encodable(value) if isinstance(value, str) else value
