"""The files whose history dates a page."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._dates.git.locate import Location, Locator, is_installed, is_within
from sitemap_ext._model import Page, Site
from sitemap_ext._options.patterns import Patterns


class Input(NamedTuple):
    file: str
    #: None outside the project's repositories.
    location: Location | None


class Inputs(NamedTuple):
    #: The page's own file. Without its history the page has no date, whatever it includes.
    own: Input | None
    others: list[Input]

    def all(self) -> list[Input]:
        return [self.own, *self.others] if self.own else self.others


class InputFinder:
    def __init__(self, site: Site, lastmod_ignore: Sequence[str]) -> None:
        self._site = site
        self._locator = Locator()
        self._ignore = Patterns(lastmod_ignore)
        self._dependencies: dict[tuple[str, str | None], list[Input]] = {}
        self._globs: dict[str, list[str]] = {}
        self.home = self._locator.repository_of(os.path.realpath(site.root))
        self.home = self.home or self._locator.repository_of(os.path.realpath(site.docs))
        #: Paths in messages, in the report and in `lastmod_ignore` start here.
        self.top = self.home or os.path.realpath(site.root)
        #: `depends_on` items that match no file, each with its page.
        self.unmatched: list[str] = []

    def name(self, file: str) -> str:
        inside = is_within(file, self.top)
        name = file[len(self.top) :].lstrip(os.sep) if inside else os.path.relpath(file, self.top)
        return name.replace(os.sep, "/")

    def find(self, page: Page, depends_on: Sequence[str]) -> Inputs:
        own, others, repository = None, [], None
        if page.source is not None and os.path.exists(page.source):
            real, links = self._locator.follow(os.path.abspath(page.source))
            own = Input(real, self._locator.locate(real))
            repository = own.location.repository if own.location else None
            others = [self._related(link, repository) for link in links]
        for file in (*map(os.fspath, page.dependencies), *self._expand(page, depends_on)):
            if (file, repository) not in self._dependencies:
                self._dependencies[file, repository] = self._dependency(file, repository)
            others += self._dependencies[file, repository]
        return Inputs(own, others)

    def _dependency(self, file: str, repository: str | None) -> list[Input]:
        if not os.path.isfile(file):
            return []
        real, links = self._locator.follow(os.path.join(os.getcwd(), file))
        found = Input(real, None) if is_installed(real) else self._related(real, repository)
        if found.location is None and self.home:
            if original := self._locator.original(real, self.home):
                found = Input(os.path.join(*original), original)
        if self._ignore.match(*(self.name(each) for each in (found.file, *links))):
            return []
        return [found, *(self._related(link, repository) for link in links)]

    def _related(self, file: str, repository: str | None) -> Input:
        """Someone else's checkout, such as that of an editable install, dates nothing."""
        location = self._locator.locate(file)
        for ours in (self.home, repository):
            if location and ours:
                if is_within(location.repository, ours) or is_within(ours, location.repository):
                    return Input(file, location)
        return Input(file, None)

    def _expand(self, page: Page, depends_on: Sequence[str]) -> Iterator[str]:
        for pattern in depends_on:
            beside = page.source.parent if page.source and not page.generated else None
            beside = beside or (self._site.docs / (page.source_name or "")).parent
            bases = [beside, self._site.docs, self._site.root, Path(self.top)]
            relative = pattern.replace("\\", "/")
            for base in bases[-1:] if relative.startswith("/") else bases:
                if files := self._glob(base, relative.lstrip("/")):
                    yield from files
                    break
            else:
                self.unmatched.append(f"{page.source_name or page.path}: {pattern}")

    def _glob(self, base: Path, pattern: str) -> list[str]:
        literal = os.path.join(base, pattern)
        if literal not in self._globs:
            matches = [literal] if os.path.exists(literal) else []
            matches = matches or glob.glob(pattern, root_dir=base, recursive=True)
            files = set()
            for match in (os.path.join(base, each) for each in matches):
                below = glob.glob("**", root_dir=match, recursive=True)
                files |= {match, *(os.path.join(match, each) for each in below)}
            self._globs[literal] = sorted(filter(os.path.isfile, files))
        return self._globs[literal]
