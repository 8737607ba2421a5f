"""Date pages from the history of their files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from sitemap_ext._dates.git.checkout import Checkout
from sitemap_ext._dates.git.history import FileHistory, History
from sitemap_ext._dates.git.locate import Location
from sitemap_ext._dates.git.run import GitError
from sitemap_ext._dates.inputs import Input, InputFinder, Inputs
from sitemap_ext._model import Lastmod, Undated
from sitemap_ext._options import Options


class GitDates:
    """What git knows about the files of a site, in however many repositories they are."""

    def __init__(self, finder: InputFinder, options: Options) -> None:
        #: By the repository's root.
        self.histories: dict[str, History] = {}
        self._finder = finder
        self._options = options

    def history(self, root: str) -> History:
        if root not in self.histories:
            origin = self._finder.origin if root == self._finder.home else None
            self.histories[root] = History(root, self._options, origin)
        return self.histories[root]

    @property
    def _home(self) -> Checkout | None:
        return self.history(self._finder.home).checkout if self._finder.home else None

    def current_commit(self) -> str | None:
        """Return the hash of the commit that is being built, if git can tell."""
        return self._home.head if self._home else None

    def commit_time(self) -> int | None:
        """Return the committer date of the commit that is being built, if git can tell."""
        with suppress(GitError):
            return self._home.commit_time() if self._home else None
        return None

    def uncommitted(self, pages: Sequence[Inputs]) -> list[bool]:
        """Tell for each page whether its files have uncommitted changes. This reads no history."""
        committed, modified = set(), set()
        for root, paths in paths_by_repository(pages).items():
            if checkout := self.history(root).checkout:
                with suppress(GitError):
                    same, other = checkout.compare(set(map(os.fsencode, paths)))
                    committed |= {Location(root, os.fsdecode(path)) for path in same}
                    modified |= {Location(root, os.fsdecode(path)) for path in other}

        def is_new(page: Inputs) -> bool:
            if page.own is None or page.generated or page.own.location in committed:
                return False
            return self._original_of(page.own) is None

        return [any(f.location in modified for f in page.all()) or is_new(page) for page in pages]

    def date(self, pages: Sequence[Inputs], *, may_fetch: bool) -> list[Lastmod]:
        """Return each page's date, or the reason why git has none."""
        self._read(pages, may_fetch)
        originals = [self._with_originals(page) for page in pages]
        if copied := [new for new, old in zip(originals, pages, strict=True) if new is not old]:
            self._read(copied, may_fetch)
        return [self._newest(page) for page in originals]

    def _read(self, pages: Iterable[Inputs], may_fetch: bool) -> None:
        for root, paths in paths_by_repository(pages).items():
            self.history(root).read(paths, may_fetch=may_fetch)

    def _file_history(self, file: Input) -> FileHistory:
        if file.location is None:
            return FileHistory(Undated.UNTRACKED)
        return self.history(file.location.repository).of(file.location.path)

    def _with_originals(self, page: Inputs) -> Inputs:
        """If the page's source is a copy, put the committed originals in place of its files."""
        if page.own is None or page.generated or (own := self._original(page.own)) is page.own:
            return page
        return page._replace(own=own, others=[self._original(each) for each in page.others])

    def _original(self, file: Input) -> Input:
        if self._file_history(file).problem is Undated.UNTRACKED:
            return self._original_of(file) or file
        return file

    def _original_of(self, file: Input) -> Input | None:
        """Find the one file in the project's repository that has the same content."""
        home = self._finder.home
        if home and (checkout := self._home):
            # A failure of git leaves the file untracked, and the notice for that says so.
            with suppress(GitError):
                if path := checkout.original_of(file.file):
                    return Input(os.path.join(home, path), Location(home, path))
        return None

    def _newest(self, page: Inputs) -> Lastmod:
        name = self._finder.name
        known: list[tuple[FileHistory, Input]] = []
        for file in page.all():
            history = self._file_history(file)
            if history.problem in (None, Undated.SHALLOW):
                known.append((history, file))
            elif history.problem is not Undated.UNTRACKED:
                return Lastmod(file=name(file.file), reason=history.problem)
            elif file is page.own and not (page.generated or page.declared):
                return Lastmod(reason=Undated.UNTRACKED if file.location else Undated.OUTSIDE)
        if not known:
            has_no_source = self._finder.home or not page.all()
            return Lastmod(reason=Undated.GENERATED if has_no_source else Undated.OUTSIDE)

        newest, winner = max(known, key=lambda pair: (pair[0].problem is None, pair[0].time))
        for history, file in known:
            # A file that a shallow clone cannot date is older than every file that the same clone
            # can date. Against another repository's file, only the time of the cut can decide.
            if history.problem and (
                newest.problem
                or not (_same_repository(file, winner) or newest.time >= history.time)
            ):
                return Lastmod(file=name(file.file), reason=Undated.SHALLOW)
        value = datetime.fromtimestamp(newest.time, UTC)
        return Lastmod(value, "git", name(winner.file), newest.commit)


def paths_by_repository(pages: Iterable[Inputs]) -> dict[str, set[str]]:
    """Group the pages' files by the root of the repository that they lie in."""
    paths = defaultdict(set)
    for page in pages:
        for _, location in page.all():
            if location:
                paths[location.repository].add(location.path)
    return dict(sorted(paths.items()))


def _same_repository(one: Input, other: Input) -> bool:
    return bool(one.location and other.location and one.location[0] == other.location[0])
