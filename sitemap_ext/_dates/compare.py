"""Compare the pages of this deploy with the last deploy's manifest. This module does no I/O."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec.structs import replace

from sitemap_ext._dates.fingerprint import Fingerprint
from sitemap_ext._dates.manifest import Manifest, PageState
from sitemap_ext._messages import Message, count, notice

Change = Literal["added", "changed", "unchanged"]

#: In a smaller site, a change to most pages says nothing about its cause.
_FEWEST_PAGES_FOR_GUARD = 10
_LONGEST_STREAK = 3


class Observed(NamedTuple):
    """A page as this build made it."""

    fingerprint: Fingerprint
    #: A digest of the files that the page is made from. Empty if none is known.
    files: str

    def as_state(self) -> PageState:
        return PageState(self.fingerprint.value, self.files, unstamped=self.fingerprint.unstamped)


class Comparison(NamedTuple):
    #: Both are keyed by the URL below the site URL. A state has the date to carry over, if any.
    changes: dict[str, Change]
    states: dict[str, PageState]
    messages: list[Message]


def compare(
    pages: Mapping[str, Observed], previous: Manifest, scheme: tuple[int, str], config: str
) -> Comparison:
    """Find which pages have changed. `scheme` and `config` are this build's."""
    changes: dict[str, Change] = {}
    states = {link: page.as_state() for link, page in pages.items()}
    unexplained = []
    for link, page in pages.items():
        if (old := previous.pages.get(link)) is None:
            changes[link] = "added"
            continue
        same_files = page.files == old.files
        if scheme != previous.scheme:
            changes[link] = "unchanged" if same_files or not old.files else "changed"
        elif old.shows_the_same(states[link]) or old.fingerprint in page.fingerprint.earlier:
            changes[link] = "unchanged"
            if page.fingerprint.value == old.fingerprint or page.fingerprint.unstamped:
                # So that deploying one commit on another day writes the same manifest.
                states[link] = replace(old, files=page.files, streak=0)
        else:
            changes[link] = "changed"
            if same_files:
                states[link] = replace(states[link], streak=min(old.streak + 1, _LONGEST_STREAK))
                unexplained += [link] if page.files else []

    messages = [] if scheme == previous.scheme else [_new_scheme_notice()]
    is_most = len(pages) >= _FEWEST_PAGES_FOR_GUARD and 2 * len(unexplained) > len(pages)
    if is_most and config == previous.config:
        changes |= dict.fromkeys(unexplained, "unchanged")
        messages.append(_held_back_notice(len(unexplained), len(pages)))
    if restless := [link or "/" for link, each in states.items() if each.streak >= _LONGEST_STREAK]:
        messages.append(_restless_notice(restless))
    for link, change in changes.items():
        lastmod = previous.pages[link].lastmod if change == "unchanged" else None
        states[link] = replace(states[link], lastmod=lastmod)
    return Comparison(changes, states, messages)


def _new_scheme_notice() -> Message:
    return notice(
        "new-fingerprints",
        "The last deploy used another content_ignore or another release's fingerprints, so this "
        "time only the pages whose files changed get a new date. No fix is needed.",
    )


def _held_back_notice(changed: int, pages: int) -> Message:
    return notice(
        "mass-change",
        f"{changed:,} of {count(pages, 'page')} changed although neither their files nor the "
        "configuration did. The cause must be a theme or a tool, so they keep their dates. If this "
        "happens in every deploy, name the part that varies in content_ignore.",
    )


def _restless_notice(links: list[str]) -> Message:
    return notice(
        "always-changing",
        f"{count(len(links), 'page')} changed in {_LONGEST_STREAK} deploys in a row although the "
        "files behind them did not. If the build writes something new into them each time, such "
        "as a time or a random number, name that element in content_ignore:",
        links,
    )
