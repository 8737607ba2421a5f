"""`check`: an audit of a site's sitemaps, whoever wrote them."""

from collections.abc import Iterator, Sequence

from sitemap_ext._deploy.check.file import file_problems, item_problems
from sitemap_ext._deploy.check.findings import Audit, Finding, finding
from sitemap_ext._deploy.check.pages import Listing, PageCheck
from sitemap_ext._deploy.read.reader import Item
from sitemap_ext._deploy.read.sources import UNKNOWN_SITE, Folder, Source, sitemap_folders
from sitemap_ext._deploy.read.walk import Fault, Visit, Walk
from sitemap_ext._messages import SitemapError
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._progress import track
from sitemap_ext._protocol.robots import ROBOTS
from sitemap_ext._protocol.urls import folder_of, link_to, origin_of, resolve

#: So many pages with one date suggest the build's clock.
_MANY = 20


def check(source: Source, exclude: Sequence[str]) -> Audit:
    audit, walk = _Audit(source), Walk(source)
    findings = list(audit.read(walk))
    whole_folder = isinstance(source, Folder) and not source.only
    if not walk.found and isinstance(source, Folder):
        # An assembled site that has no index yet.
        for prefix in sitemap_folders(source.directory) if whole_folder else ():
            part = Folder(source.directory / prefix, source.site_url + link_to(prefix))
            findings += audit.read(Walk(part))
    elif not walk.found:
        raise SitemapError(
            f"{source.name(source.only or source.site_url)} has no sitemap: the server answered "
            "404. Give the sitemap's own address.",
            "no-sitemap",
        )
    findings += audit.across_files()
    findings += _robots_findings(source, walk)
    if isinstance(source, Folder) and whole_folder:
        pages = list(PageCheck(source, Patterns(exclude)).run(audit.listed))
        if not audit.files:
            # Every page is unlisted then, and one finding says so. A site that is all noindex is
            # right to have no sitemap.
            others = [each for each in pages if each.code != "unlisted-page"]
            if len(others) < len(pages) or not (source.directory / "index.html").exists():
                others.append(
                    finding("no-sitemap", str(source.directory), None, "it has no sitemap")
                )
            pages = others
        findings += pages
    site_url = None if source.site_url == UNKNOWN_SITE else source.site_url
    return Audit(site_url, audit.sitemaps, audit.entries, list(dict.fromkeys(findings)))


class _Audit:
    """Keeps of each file only what the checks across files need."""

    def __init__(self, source: Source) -> None:
        self.files = self.sitemaps = self.entries = 0
        self.listed: dict[str, Listing] = {}
        self._source = source
        self._alternates: dict[str, set[str]] = {}
        self._dates: set[str | None] = set()
        self._from_a_build = False

    def read(self, walk: Walk) -> Iterator[Finding]:
        for step in walk:
            self.files += 1
            if isinstance(step, Visit):
                yield from self._file(step)
            elif (
                isinstance(self._source, Folder)
                or step.problem.code != "unreadable"
                or self.files > 1
            ):
                yield _as_finding(step)
            else:
                # With the first request failing, nothing is known about the sitemaps.
                raise step.as_error()

    def _file(self, visit: Visit) -> Iterator[Finding]:
        url, place, document = visit
        self._from_a_build |= document.record.has("build") or document.record.has("joined")
        robots, scope = self._source.robots, folder_of(url)
        yield from (finding(code, place, None, text) for code, text in file_problems(document))
        if robots and robots.blocks(url):
            yield finding("sitemap-blocked", place, None, f"robots.txt disallows {url}")
        is_index = document.kind == "sitemapindex"
        self.sitemaps += not is_index
        # A news sitemap, like a text one beside the XML, may repeat the addresses of the others.
        repeats = is_index or document.is_news or (document.kind == "text" and bool(self.listed))
        seen = {} if repeats else self.listed
        for item in track(document.items, f"Checking {place}"):
            problems = list(item_problems(item))
            loc = resolve("", item.loc)
            if is_index and not (loc and self._source.covers(loc)):
                continue  # The walk reports it.
            if loc and not loc.startswith(scope):
                problems.append(("out-of-scope", f"{loc} is not under {scope}"))
            elif loc in seen:
                first = f"{seen[loc].place}:{seen[loc].line}"
                problems.append(("duplicate", f"{loc} is already listed at {first}"))
            elif loc:
                seen[loc] = Listing(place, item.line)
                if not is_index:
                    self._note(item, loc, seen[loc])
                    if robots and robots.blocks(loc):
                        problems.append(("disallowed-listed", f"robots.txt disallows {loc}"))
            self.entries += not repeats or document.is_news
            yield from (finding(code, place, item.line, text) for code, text in problems)

    def _note(self, item: Item, loc: str, listing: Listing) -> None:
        self.listed.setdefault(loc, listing)
        if len(self._dates) < 2:
            self._dates.add(item.field("lastmod"))
        if links := [e for e in item.extensions("xhtml", "link") if e.get("hreflang")]:
            self._alternates[loc] = {resolve("", link.get("href", "")) or "" for link in links}

    def across_files(self) -> Iterator[Finding]:
        for loc, targets in self._alternates.items():
            place, line = self.listed[loc]
            if loc not in targets:
                yield finding("one-sided-hreflang", place, line, f"{loc} does not name itself")
            for target in sorted(targets):
                # A build's unlisted targets are translations that are built separately.
                known = target in self.listed or (
                    target.startswith(self._source.site_url) and not self._from_a_build
                )
                if known and loc not in self._alternates.get(target, ()):
                    text = f"{loc} names {target}, which does not name it back"
                    yield finding("one-sided-hreflang", place, line, text)
        # A build's dates are true even if one commit made every page.
        if len(self.listed) >= _MANY and len(self._dates) == 1 and not self._from_a_build:
            if date := next(iter(self._dates)):
                text = f"all {len(self.listed):,} entries say {date}: it looks like the build time"
                yield finding("same-date", next(iter(self.listed.values())).place, None, text)


def _as_finding(fault: Fault) -> Finding:
    return finding(fault.problem.code, fault.place, fault.problem.line, str(fault.problem))


def _robots_findings(source: Source, walk: Walk) -> Iterator[Finding]:
    robots = source.robots
    if robots is None or source.only:
        return
    place = source.name(origin_of(source.site_url) + ROBOTS)
    if robots.garbled:
        yield finding("not-utf8", place, None, "it looks like UTF-16, which crawlers cannot read")
    elif walk.found and not walk.advertised():
        yield finding("not-advertised", place, None, f"it names no sitemap of {source.site_url}")
    elif robots.sitemaps_cut_off:
        yield finding("not-advertised", place, None, "its Sitemap lines come too late to be read")
    for url in walk.advertised_in_vain():
        yield finding("missing-sitemap", place, None, f"it names {url}, which does not exist")
