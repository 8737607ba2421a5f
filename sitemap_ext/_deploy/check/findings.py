"""What `check` can find, and the three ways to print it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import msgspec

from sitemap_ext._messages import count
from sitemap_ext._text import printable

_Level = Literal["error", "warning"]
_REBUILD = "Build with the site URL at which this folder is published"

#: Code to level and remedy.
KINDS: dict[str, tuple[_Level, str]] = {
    "no-sitemap": ("error", "Write one with the plugin or with `sitemap-ext build`."),
    "unreadable": ("error", "Publish the whole file where anyone can fetch it."),
    "too-big": ("error", "Split it into files of at most 52,428,800 bytes, named by an index."),
    "not-utf8": ("error", "Save it as UTF-8."),
    "html-page": ("error", "Publish the sitemap at this address, with no login in front of it."),
    "malformed-xml": ("error", "Mend the XML. The usual cause is an `&` not written as `&amp;`."),
    "entities": ("error", "Remove the DOCTYPE and write the text out."),
    "not-a-sitemap": ("error", "Use `<urlset>` or `<sitemapindex>` as the protocol has them."),
    "bad-namespace": ("error", "Use the namespace `http://www.sitemaps.org/schemas/sitemap/0.9`."),
    "empty": ("error", "List at least one address, or do not publish the file."),
    "over-limit": ("error", "Split the file, or shorten the list, to stay within the limit."),
    "nested-index": ("error", "Name the sitemaps in one flat index: `sitemap-ext index` does."),
    "too-deep": ("error", "Name the sitemaps in one flat index: `sitemap-ext index` does."),
    "missing-sitemap": ("error", "Publish that file, or stop naming it."),
    "foreign-sitemap": ("error", f"{_REBUILD}. An index may name only files in or below its own."),
    "bad-address": ("error", "Write a full, percent-encoded address, with no fragment or session."),
    "bad-date": ("error", "Write 2024-03-04, or a time with a zone: 2024-03-04T10:30:00Z."),
    "bad-value": ("error", "Use a value that the protocol allows, or leave the element out."),
    "duplicate": ("error", "List each address once, in one form."),
    "out-of-scope": ("error", f"{_REBUILD}. A sitemap covers only its own folder and below."),
    "one-sided-hreflang": ("error", "Make each language version name itself and all the others."),
    "dead-entry": (
        "error",
        f"Remove the entry. If all are dead: {_REBUILD[0].lower()}{_REBUILD[1:]}.",
    ),
    "noindex-listed": ("error", "Remove the entry, or the page's noindex."),
    "redirect-listed": ("error", "List the redirect's target in its place."),
    "canonical-mismatch": ("error", "List the canonical address, or correct the canonical tag."),
    "dead-canonical": ("error", "Point the canonical at a page that exists, or add noindex."),
    "unlisted-page": ("error", "List it, mark it noindex, or give check `--exclude PATTERN`."),
    "disallowed-listed": ("error", "Remove the entry, or the Disallow rule."),
    "noindex-unseen": ("error", "Remove the Disallow rule, so that crawlers can see the noindex."),
    "sitemap-blocked": ("error", "Allow the sitemap's address in robots.txt."),
    "not-advertised": ("warning", "Add a `Sitemap:` line within the first 500 KiB of robots.txt."),
    "future-date": ("warning", "Write the time at which the page last changed."),
    "same-date": ("warning", "Write each page's own date or none: Google ignores untrue ones."),
}

_SHOWN = 20


class Finding(msgspec.Struct, frozen=True):
    code: str
    level: _Level
    place: str
    line: int | None
    message: str
    remedy: str


def finding(code: str, place: str, line: int | None, message: str) -> Finding:
    level, remedy = KINDS[code]
    message = printable(message)
    return Finding(code, level, printable(place), line, message, remedy)


class Audit(msgspec.Struct, frozen=True):
    site_url: str | None
    sitemaps: int
    entries: int
    findings: Sequence[Finding]

    @property
    def errors(self) -> int:
        return sum(each.level == "error" for each in self.findings)

    @property
    def summary(self) -> str:
        warnings = len(self.findings) - self.errors
        result = f"{count(self.errors, 'error')}, {count(warnings, 'warning')}"
        checked = f"{count(self.entries, 'entry', 'entries')} in {count(self.sitemaps, 'sitemap')}"
        site = f" for {self.site_url}" if self.site_url else ""
        return f"sitemap-ext: {checked}{site}: {result if self.findings else 'no problems'}"


def as_text(audit: Audit) -> str:
    by_code = defaultdict(list)
    for each in audit.findings:
        by_code[each.code].append(each)
    lines = []
    for code, findings in by_code.items():
        lines.append(f"{findings[0].level} [{code}] {findings[0].remedy}")
        for each in findings[:_SHOWN]:
            lines.append(f"  {each.place}{f':{each.line}' if each.line else ''}: {each.message}")
        if len(findings) > _SHOWN:
            lines.append(f"  and {len(findings) - _SHOWN:,} more; --format json lists them all")
        lines.append("")
    return "\n".join([*lines, audit.summary])


def as_json(audit: Audit) -> str:
    return msgspec.json.format(msgspec.json.encode(audit)).decode()


def as_github(audit: Audit) -> str:
    data = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    value = data | str.maketrans({":": "%3A", ",": "%2C"})
    lines = []
    for each in audit.findings:
        line = f",line={each.line}" if each.line else ""
        where = f"file={each.place.translate(value)}{line},title={each.code}"
        lines.append(f"::{each.level} {where}::{f'{each.message}. {each.remedy}'.translate(data)}")
    return "\n".join([*lines, audit.summary])
