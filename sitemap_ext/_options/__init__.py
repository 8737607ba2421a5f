"""Every option, declared once: for both hosts, the command line, the manual and editors."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from sitemap_ext._messages import SitemapError
from sitemap_ext._model import ChangeFreq, Priority
from sitemap_ext._options.convert import Invalid, convert, field_name
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._protocol.languages import hreflang, news_language
from sitemap_ext._protocol.limits import INDEXNOW_KEY_FORM, MAX_BYTES, MAX_URLS
from sitemap_ext._protocol.urls import (
    LOCAL_SITE,
    is_absolute,
    normalise,
    site_root,
    site_root_or_local,
)


def _checked(
    accepts: str, parse: Callable[[Any], Any] | None = None, *, secret: bool = False, **limits: Any
) -> Meta:
    return Meta(extra={"accepts": accepts, "parse": parse, "secret": secret}, **limits)


def _doc(text: str) -> Meta:
    return Meta(description=text)


def _pattern(text: str) -> str:
    try:
        Patterns([text])
    except (ValueError, re.error):
        raise ValueError("is not a valid gitignore-style pattern") from None
    if "://" in text:
        raise ValueError("is a full address; give only the part below the site's URL")
    return text


def _filename(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}\.xml", name, re.I) or name.lower() == "robots.xml":
        raise ValueError("is not accepted; use a plain file name that ends in .xml, with no folder")
    return name


def _stylesheet(link: str) -> str:
    if link.lower().endswith((".xsl", ".xslt")):
        raise ValueError("is XSLT, which browsers are dropping; use a CSS file, or true")
    return normalise(link) if is_absolute(link) else link


Pattern = Annotated[str, _checked("a gitignore-style pattern", _pattern)]
SiteUrl = Annotated[str, _checked("an address such as https://example.com/docs/", site_root)]
OwnSiteUrl = Annotated[
    str, _checked("an address such as https://example.com/docs/", site_root_or_local)
]
Commit = Annotated[str, _checked("a commit hash in quotes", pattern=r"^[0-9a-fA-F]{4,64}$")]
Filename = Annotated[str, _checked("a file name that ends in .xml", _filename)]
Stylesheet = Annotated[str, _checked("the address of a CSS file", _stylesheet, min_length=1)]
Languages = Annotated[
    dict[Annotated[str, _checked("a language tag", hreflang)], SiteUrl],
    _checked("a mapping from language tag to site URL"),
]
IndexNowKey = Annotated[
    str,
    _checked(
        "text of 8 to 128 letters, digits and hyphens", secret=True, pattern=INDEXNOW_KEY_FORM
    ),
]
ReportPath = Annotated[
    str,
    _checked(
        "a path that ends in .json or .html", pattern=r"\.([jJ][sS][oO][nN]|[hH][tT][mM][lL])$"
    ),
]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    match: Annotated[tuple[Pattern, ...], Meta(min_length=1)]
    changefreq: ChangeFreq | None = None
    priority: Priority | None = None


class Publication(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1)]
    language: Annotated[str, _checked("a language code", news_language)]
    match: tuple[Pattern, ...] = ("*",)


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of sitemap-ext."""

    site_url: Annotated[
        OwnSiteUrl | None,
        _doc(
            "Where the output folder is published. Default: `site_url` or `html_baseurl`, else "
            "`READTHEDOCS_CANONICAL_URL` or `CI_PAGES_URL`."
        ),
    ] = None
    filename: Annotated[Filename, _doc("The main file. Its stem names the others.")] = "sitemap.xml"
    exclude: Annotated[tuple[Pattern, ...], _doc("Pages to leave out.")] = ()
    include: Annotated[
        tuple[Pattern, ...], _doc("Files to add, such as PDFs and helper pages.")
    ] = ()
    extra_urls: Annotated[
        tuple[str, ...],
        _doc("Addresses under the site's URL that the build does not produce; full or relative."),
    ] = ()
    rules: Annotated[
        tuple[Rule, ...], _doc("Set `changefreq` and `priority` by pattern. The last match wins.")
    ] = ()
    url_style: Annotated[
        Literal["host", "directory", "bare"],
        _doc(
            "`directory` drops `index.html`; `bare` also drops `.html`. The canonical tags that "
            "the host writes follow."
        ),
    ] = "host"
    lastmod: Annotated[
        tuple[Literal["page", "git", "mtime"], ...],
        _doc("Where dates come from, in order. An empty list writes none."),
    ] = ("page", "git")
    lastmod_format: Annotated[
        Literal["datetime", "date"], _doc("UTC with seconds, or only the day.")
    ] = "datetime"
    lastmod_ignore: Annotated[
        tuple[Pattern, ...],
        _doc("Included files that never date a page, from the repository's root."),
    ] = ()
    require_lastmod: Annotated[bool, _doc("Fail when git history is missing or cut off.")] = False
    git_date: Annotated[
        Literal["committer", "author"], _doc("Which of a commit's two dates counts.")
    ] = "committer"
    git_ignore_commits: Annotated[
        tuple[Commit, ...],
        _doc("Commits that date no page, beside those in `.git-blame-ignore-revs`."),
    ] = ()
    git_fetch_history: Annotated[
        bool, _doc("Complete a shallow clone, without file contents, before dating.")
    ] = False
    formats: Annotated[
        Annotated[tuple[Literal["xml", "txt"], ...], Meta(min_length=1)],
        _doc("`txt` adds `sitemap.txt`."),
    ] = ("xml",)
    gzip: Annotated[bool, _doc("Also write `.gz` copies. The index names those.")] = False
    max_urls: Annotated[int, Meta(ge=1, le=MAX_URLS), _doc("Entries in one file.")] = MAX_URLS
    max_bytes: Annotated[
        int, Meta(ge=1, le=MAX_BYTES), _doc("The size of one file, uncompressed.")
    ] = MAX_BYTES
    split_by: Annotated[
        Literal["none", "section", "language", "year"],
        _doc("Give each group its own files, so that a change touches few of them."),
    ] = "none"
    indent: Annotated[int, Meta(ge=0, le=16), _doc("Spaces for each level of the XML.")] = 0
    stylesheet: Annotated[
        bool | Stylesheet,
        _doc("Write and link a CSS file that shows the sitemaps as tables, or link your own."),
    ] = False
    robots: Annotated[
        bool | Literal["auto"],
        _doc(
            "Add the Sitemap line to robots.txt. `auto` creates a missing file, except on Read "
            "the Docs."
        ),
    ] = "auto"
    theme_sitemap: Annotated[
        Literal["auto", "keep", "replace"],
        _doc(
            "Whether `sitemap.xml` stays the generator's full list, for themes that read it: "
            "when they need it, always, or never."
        ),
    ] = "auto"
    alternates: Annotated[
        bool, _doc("Write hreflang links, from the pages' own or from the i18n plugin.")
    ] = True
    languages: Annotated[
        Languages,
        _doc("Language tag (or `x-default`) to site URL, for translations built separately."),
    ] = {}
    images: Annotated[bool, _doc("List the images in each page's main content.")] = False
    videos: Annotated[bool, _doc("List the videos in each page's main content.")] = False
    news: Annotated[
        Publication | None,
        _doc("Write `sitemap-news.xml` for matching pages published in the last two days."),
    ] = None
    mobile: Annotated[
        Literal["responsive", "adaptive", "mobile"] | None,
        _doc("How the site serves phones, for the mobile tags."),
    ] = None
    baidu: Annotated[
        bool, _doc("Also write `sitemap-baidu.xml` within Baidu's limits, outside the index.")
    ] = False
    indexnow_key: Annotated[IndexNowKey | None, _doc("Write IndexNow's `<key>.txt`.")] = None
    report: Annotated[
        ReportPath | None,
        _doc("Write an account of every page here, relative to the configuration file."),
    ] = None


#: The options that make sense for finished entries, with no pages behind them.
WRITER_OPTIONS = (
    *("filename", "rules", "lastmod_format", "formats", "gzip", "max_urls", "max_bytes"),
    *("split_by", "indent", "stylesheet", "robots", "news", "mobile", "baidu", "indexnow_key"),
)


def parse_options(values: Mapping[Any, object], prefix: str = "") -> Options:
    """Validate options as a user typed them. Raise SitemapError for a wrong name or value.

    `prefix` is what the generator puts before each option's name, for the error message.
    """
    # For other options, empty text means "not set".
    values = {
        key: LOCAL_SITE if value == "" and field_name(key) == "site_url" else value
        for key, value in values.items()
    }
    try:
        return convert(values, Options, prefix)
    except Invalid as error:
        raise SitemapError(str(error), "bad-option") from None
