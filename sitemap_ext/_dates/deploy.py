"""Date pages by comparing this deploy with the last one, and make the next manifest."""

import time
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from sitemap_ext._dates.choose import DateChooser, Request
from sitemap_ext._dates.compare import Comparison, Observed, compare
from sitemap_ext._dates.digests import FileDigests, digest
from sitemap_ext._dates.fingerprint import Fingerprinter
from sitemap_ext._dates.git.history import CLOCK_SKEW
from sitemap_ext._dates.manifest import (
    FINGERPRINT_VERSION,
    Manifest,
    manifest_name,
    render_manifest,
)
from sitemap_ext._dates.noise import BuildStamps, TextCleaner
from sitemap_ext._model import Lastmod, Page, Site
from sitemap_ext._options import Options
from sitemap_ext._protocol.times import build_clock, instant


class Deploy:
    """This build, as the next in a series of deploys.

    `listed` is keyed by the URL below the site URL. `previous` is None for a first deploy.
    """

    def __init__(
        self,
        listed: Mapping[str, Request],
        all_files: Iterable[Page],
        previous: Manifest | None,
        site: Site,
        options: Options,
        chooser: DateChooser,
        read_html: Callable[[str], bytes],
    ) -> None:
        self._listed = listed
        self._previous = previous
        self._chooser = chooser
        self._filename = options.filename
        self._files = FileDigests()
        selectors = sorted(set(options.content_ignore))
        self._blank = Manifest(
            content_ignore=digest(*selectors) if selectors else "",
            site_url=site.url,
            config=self._files.of(site.config_files),
            pages={},
        )
        now = build_clock()
        fingerprinter = Fingerprinter(
            site,
            all_files,
            ignored=selectors,
            cleaner=TextCleaner((Path(chooser.finder.top), site.root, site.docs, site.directory)),
            stamps=BuildStamps({now.date(), now.astimezone().date()}, chooser.git.current_commit()),
            files=self._files,
            read_html=read_html,
            earlier_site_url=previous.site_url if previous else None,
        )
        pages = {link: self._observe(link, each, fingerprinter) for link, each in listed.items()}
        if previous:
            scheme = FINGERPRINT_VERSION, self._blank.content_ignore
            self.comparison = compare(pages, previous, scheme, self._blank.config)
        else:
            self.comparison = Comparison({}, {link: p.as_state() for link, p in pages.items()}, [])

    def _observe(self, link: str, request: Request, fingerprinter: Fingerprinter) -> Observed:
        page, declared = request.page, self._chooser.inputs(request).declared
        files = [*page.dependencies, *map(Path, declared)]
        # A generated source alone does not tell what the page is made from.
        if page.source and (files or not page.generated):
            files.append(page.source)
        return Observed(fingerprinter.of(page, link, declared), self._files.of(files))

    @cached_property
    def dates(self) -> dict[str, Lastmod]:
        """The dates that take the place of git's, by the page's path."""
        dates, changed = {}, []
        for link, change in self.comparison.changes.items():
            request = self._listed[link]
            if change != "unchanged":
                changed.append(request)
            elif lastmod := self.comparison.states[link].lastmod:
                dates[request.page.path] = Lastmod(lastmod, "previous")
        uncommitted = self._chooser.git.uncommitted(
            [self._chooser.inputs(each) for each in changed]
        )
        for request, is_uncommitted in zip(changed, uncommitted, strict=True):
            if self._commit_time and self._is_new(self._commit_time) and not is_uncommitted:
                dating = Lastmod(
                    self._commit_time, "deploy", commit=self._chooser.git.current_commit()
                )
            else:
                dating = Lastmod(self._clock, "deploy")
            dates[request.page.path] = dating
        return dates

    @property
    def removed(self) -> list[str] | None:
        """The URLs below the site URL that only the last deploy listed. None for a first deploy."""
        return sorted(self._previous.pages.keys() - self._listed.keys()) if self._previous else None

    def manifest(self, from_git: Mapping[str, Lastmod]) -> tuple[str, bytes]:
        """Return the name and the bytes of the new manifest. `from_git` is keyed by path."""
        pages = {}
        for link, state in self.comparison.states.items():
            path = self._listed[link].page.path
            value = (self.dates.get(path) or from_git.get(path) or Lastmod()).value
            pages[link] = replace(state, lastmod=instant(value) if value else None)
        times = (self._last_deploy, self._commit_time, *(each.lastmod for each in pages.values()))
        new = replace(self._blank, deployed=max(filter(None, times), default=None), pages=pages)
        if self._previous and new == _without_streaks(self._previous):
            # The same deploy again does not end a streak, so it changes no byte.
            new = self._previous
        return manifest_name(self._filename), render_manifest(new)

    @property
    def _last_deploy(self) -> datetime | None:
        return self._previous.deployed if self._previous else None

    def _is_new(self, moment: datetime) -> bool:
        return self._last_deploy is None or moment > self._last_deploy

    @cached_property
    def _commit_time(self) -> datetime | None:
        """The committer date of the built commit, unless it is unknown or in the future."""
        seconds = self._chooser.git.commit_time()
        if seconds is None or seconds > time.time() + CLOCK_SKEW:
            return None
        return datetime.fromtimestamp(seconds, UTC)

    @cached_property
    def _clock(self) -> datetime:
        """The current time, or just after the last deploy if the clock is not past that."""
        now = build_clock().replace(microsecond=0)
        return max(now, self._last_deploy + timedelta(seconds=1)) if self._last_deploy else now


def _without_streaks(manifest: Manifest) -> Manifest:
    pages = {link: replace(state, streak=0) for link, state in manifest.pages.items()}
    return replace(manifest, pages=pages)
