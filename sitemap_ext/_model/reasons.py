"""The reasons why a page is left out or has no date, each with its explanation and its fix."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import cache
from typing import Self


class Reason(Enum):
    """A reason, declared with all the words that the log, the report and the manual use for it."""

    def __init__(self, key: str, label: str | tuple[str, str], explanation: str, fix: str) -> None:
        #: The stable name in the JSON report.
        self.key = key
        #: The words that follow a number in the summary line, for one page and for several.
        self.label, self.plural = (label, label) if isinstance(label, str) else label
        self.explanation = explanation
        self.fix = fix

    @classmethod
    @cache
    def named(cls, key: str) -> Self:
        """Return the reason that has this key."""
        return next(reason for reason in cls if reason.key == key)


def count_reasons(reasons: Iterable[Reason]) -> str:
    """Count the reasons in words, the most frequent first: "2 redirects, 1 noindex"."""
    ranked = sorted(Counter(reasons).items(), key=lambda pair: (-pair[1], pair[0].key))
    return ", ".join(
        f"{number:,} {reason.label if number == 1 else reason.plural}" for reason, number in ranked
    )


class Omitted(Reason):
    """Why a page is left out of the sitemap."""

    NOINDEX = (
        "noindex",
        "noindex",
        "it has a robots meta tag with noindex",
        "Remove the tag if search engines should show the page.",
    )
    REDIRECT = (
        "redirect",
        ("redirect", "redirects"),
        "it only redirects to another page",
        "None is needed if the page that it leads to is listed.",
    )
    CANONICAL = (
        "canonical",
        "with another canonical",
        "its canonical tag names another page of the site",
        "Correct the canonical tag if the page is not a copy of that one.",
    )
    FOREIGN = (
        "foreign",
        "with a canonical outside the site URL",
        "its canonical tag names a URL outside the site URL",
        "Make the site URL and the canonical tags agree, unless the page is a copy.",
    )
    DISALLOWED = (
        "disallowed",
        "disallowed by robots.txt",
        "the site's robots.txt disallows it for every search engine",
        "Remove the Disallow rule if search engines should show the page.",
    )
    HELPER = (
        "helper",
        ("helper page", "helper pages"),
        "it is a 404 page, a search page, an index, a source listing or a navigation file",
        "Name it in the include option to list it.",
    )
    DRAFT = (
        "draft",
        ("draft", "drafts"),
        "it is a draft",
        "Publish the draft when it is ready.",
    )
    FALLBACK = (
        "fallback",
        ("untranslated fallback", "untranslated fallbacks"),
        "it repeats a page in another language, because its translation is missing",
        "Add the translation.",
    )
    DUPLICATE = (
        "duplicate",
        ("duplicate", "duplicates"),
        "it has the same URL as another listed page",
        "Rename one of the two pages.",
    )
    LENGTH = (
        "length",
        "with a URL that is too long or too short",
        "its URL is longer or shorter than the sitemap protocol allows",
        "Rename the page or its directories.",
    )
    EXCLUDED = (
        "excluded",
        "excluded",
        "it matches the exclude option",
        "Remove the pattern, or add one for this page that starts with !.",
    )
    OPTED_OUT = (
        "opted-out",
        "with sitemap: false",
        "its front matter says sitemap: false",
        "Remove that line to list the page.",
    )
    UNTITLED = (
        "untitled",
        ("HTML file without a title", "HTML files without a title"),
        "it is a copied HTML file without a title, such as an ownership file",
        "Give it a title, or name it in the include option.",
    )
    ASSET = (
        "asset",
        ("in an asset directory", "in asset directories"),
        "it is a copied HTML file in a directory for assets or downloads",
        "Name it in the include option to list it.",
    )
    UNLINKED = (
        "unlinked",
        "unlinked",
        "it was only copied, or is part of another page, and no listed page links to it",
        "Link to it, or name it in the include option.",
    )
    UNBUILT = (
        "unbuilt",
        "not built",
        "the generator's own settings, such as exclude_docs, keep it out of the site",
        "Change those settings to publish the page.",
    )


class Undated(Reason):
    """Why a listed page has no date."""

    OFF = (
        "off",
        "turned off",
        "no source in the lastmod option gave one, because it is empty",
        "Remove the lastmod option to get dates.",
    )
    EXTRA = (
        "extra",
        ("extra URL", "extra URLs"),
        "it comes from extra_urls, so the build cannot see when it changes",
        "None is needed.",
    )
    UNSET = (
        "unset",
        "not set",
        "no source in the lastmod option gave one",
        "Add git to the lastmod option, or set lastmod in the page's front matter.",
    )
    GENERATED = (
        "generated",
        "without a source",
        "no source of it is known in the repository",
        "Name the files that the page is made from in depends_on.",
    )
    UNTRACED = (
        "untraced",
        ("that shows unknown files", "that show unknown files"),
        "it shows the content of other files, which cannot be traced in git",
        "Name those files in depends_on, or set the previous option, which compares the content.",
    )
    OUTSIDE = (
        "outside",
        "outside git",
        "its source is not in a git repository",
        "Build from a git checkout that holds the source.",
    )
    UNTRACKED = (
        "untracked",
        "untracked",
        "its source is not committed",
        "If you wrote the source, commit it. If a tool writes it, name the files that it is made "
        "from in depends_on.",
    )
    MODIFIED = (
        "modified",
        "uncommitted",
        "uncommitted changes",
        "Commit the changes.",
    )
    FUTURE = (
        "future",
        "committed in the future",
        "its last commit is dated in the future",
        "Correct the clock of the machine that made the commit, or of this one.",
    )
    SHALLOW = (
        "shallow",
        "older than the shallow clone",
        "older than this shallow clone reaches",
        "Outside CI, set git_fetch_history to true. If the fetch failed, follow its notice.",
    )
    FAILED = (
        "failed",
        "after a git error",
        "git could not read the history",
        "Fix the git error in the log and rebuild.",
    )
