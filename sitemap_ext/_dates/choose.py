"""Which date wins for each page. One that cannot be known is left out, never guessed."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sitemap_ext._dates.git.history import FileHistory, History
from sitemap_ext._dates.git.locate import is_installed
from sitemap_ext._dates.inputs import Input, InputFinder, Inputs
from sitemap_ext._dates.notices import history_notices, other_messages
from sitemap_ext._messages import Message, SitemapError, warning
from sitemap_ext._model import Dating, Page, PageSettings, Site, Undated
from sitemap_ext._options import Options

_REASONS = {reason.key: reason for reason in Undated}


class Request(NamedTuple):
    page: Page
    settings: PageSettings
    #: Only a listed page's missing date is worth a notice.
    listed: bool


def date_pages(
    requests: Sequence[Request], site: Site, options: Options
) -> tuple[list[Dating], list[Message]]:
    finder = InputFinder(site, options.lastmod_ignore)
    needs_files = "git" in options.lastmod or "mtime" in options.lastmod
    inputs = [
        finder.find(page, settings.depends_on) if needs_files else Inputs(None, [])
        for page, settings, _ in requests
    ]
    paths = defaultdict(set)
    if "git" in options.lastmod:
        for each in inputs:
            for _, location in each.all():
                if location:
                    paths[location.repository].add(location.path)
    histories = {root: History(root, paths[root], options) for root in sorted(paths)}

    datings, undated = [], Counter[str]()
    for (page, settings, listed), files in zip(requests, inputs, strict=True):
        found, lacking = None, Dating(reason=Undated.UNSET if options.lastmod else Undated.OFF)
        for source in options.lastmod:
            if source == "page" and settings.lastmod:
                found = Dating(settings.lastmod, "page", files.own and finder.name(files.own.file))
            elif source == "mtime":
                found = _from_disk(page, files, finder)
            elif source == "git":
                declared = page.generated or bool(settings.depends_on)
                lacking = _from_git(files, histories, finder, may_be_untracked=declared)
                found = lacking if lacking.value else None
                if listed and lacking.reason:
                    undated[lacking.reason.key] += 1
            if found:
                break
        datings.append(found or lacking)

    named = {finder.name(root): history for root, history in histories.items()}
    messages = history_notices(undated, named, finder.home)
    others = other_messages(list(histories.values()), options.git_ignore_commits)
    if messages and options.require_lastmod:
        causes = " ".join(message.text for message in messages + others)
        raise SitemapError(f"require_lastmod is on. {causes}", "lastmod-required")
    if finder.unmatched:
        text = (
            "depends_on matches no file. Give a path from the page's folder, the docs folder or "
            "the repository's root:"
        )
        others.append(warning("missing-dependency", text, finder.unmatched))
    return datings, messages + others


def _from_git(
    files: Inputs, histories: dict[str, History], finder: InputFinder, *, may_be_untracked: bool
) -> Dating:
    """The newest date of the files, or the reason that there is none."""
    known: list[tuple[FileHistory, Input]] = []
    for each in files.all():
        history = FileHistory("untracked")
        if each.location:
            history = histories[each.location.repository].of(each.location.path)
        if history.state in ("dated", "shallow"):
            known.append((history, each))
        elif history.state != "untracked":
            return Dating(file=finder.name(each.file), reason=_REASONS[history.state])
        elif each is files.own and not may_be_untracked:
            return Dating(reason=Undated.UNTRACKED if each.location else Undated.OUTSIDE)
    if not known:
        is_generated = finder.home or not files.all()
        return Dating(reason=Undated.GENERATED if is_generated else Undated.OUTSIDE)
    newest, winner = max(known, key=lambda pair: (pair[0].state == "dated", pair[0].time))
    for history, each in known:
        # A file that a shallow clone cannot date is older than those of its repository that it
        # can. Against another repository's, only the time of the cut decides.
        if history.state == "shallow" and not (
            newest.state == "dated" and (_together(each, winner) or newest.time >= history.time)
        ):
            return Dating(file=finder.name(each.file), reason=Undated.SHALLOW)
    value = datetime.fromtimestamp(newest.time, UTC)
    return Dating(value, "git", finder.name(winner.file), newest.commit)


def _together(one: Input, other: Input) -> bool:
    return bool(one.location and other.location and one.location[0] == other.location[0])


def _from_disk(page: Page, files: Inputs, finder: InputFinder) -> Dating | None:
    """The time of a generated or an installed file is that of the build, so it does not count."""
    candidates = files.others if page.generated else files.all()
    times = [(os.path.getmtime(f), f) for f, _ in candidates if not is_installed(f)]
    if not times:
        return None
    seconds, file = max(times)
    return Dating(datetime.fromtimestamp(int(seconds), UTC), "mtime", finder.name(file))
