"""The values that pass from one stage to the next."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from sitemap_ext._model.undated import Undated
from sitemap_ext._protocol.limits import MAX_VIDEO_SECONDS, MAX_VIDEO_TAGS
from sitemap_ext._protocol.times import ACCEPTED, parse_time

ChangeFreq = Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]
Priority = Annotated[float, Meta(ge=0, le=1)]
Time = Annotated[Any, Meta(extra={"parse": parse_time, "accepts": ACCEPTED})]


def _within_tag_limit(tags: tuple[str, ...]) -> tuple[str, ...]:
    if len(tags) > MAX_VIDEO_TAGS:
        raise ValueError(f"has more than {MAX_VIDEO_TAGS} tags")
    return tags


def _access(example: str, item: str) -> Meta:
    pattern = rf"(?i)^(allow|deny)( +{item})+$"
    return Meta(pattern=pattern, extra={"accepts": f"text such as '{example}'"})


class Alternate(Struct, frozen=True):
    """One language version of a page. An entry names all of them, itself included."""

    hreflang: str
    href: str


class Video(Struct, frozen=True, kw_only=True):
    """A video on a page, with the fields of Google's video extension.

    It needs a thumbnail, a title, a description, and `content_loc` or `player_loc`.
    """

    thumbnail_loc: str | None = None
    title: str | None = None
    description: str | None = None
    content_loc: str | None = None
    player_loc: str | None = None
    duration: Annotated[int, Meta(ge=1, le=MAX_VIDEO_SECONDS)] | None = None
    expiration_date: Time = None
    rating: Annotated[float, Meta(ge=0, le=5)] | None = None
    view_count: Annotated[int, Meta(ge=0)] | None = None
    publication_date: Time = None
    tags: Annotated[tuple[str, ...], Meta(extra={"parse": _within_tag_limit})] = ()
    family_friendly: bool | None = None
    restriction: Annotated[str, _access("allow US CA", "[a-z]{2}")] | None = None
    requires_subscription: bool | None = None
    uploader: str | None = None
    platform: Annotated[str, _access("deny tv", "(web|mobile|tv)")] | None = None
    live: bool | None = None


class News(Struct, frozen=True):
    """What makes an entry a news article. The `news` option names the publication."""

    title: str
    publication_date: date | str


class Entry(Struct, frozen=True):
    """One address in a sitemap."""

    loc: str
    lastmod: date | str | None = None
    changefreq: str | None = None
    priority: float | None = None
    alternates: Sequence[Alternate] = ()
    images: Sequence[str] = ()
    videos: Sequence[Video] = ()
    news: News | None = None
    #: The entry's group under `split_by`, where its address, date or alternates do not show it.
    group: str | None = None


class Page(Struct, frozen=True):
    """A file that a host put into the site."""

    #: Below the output folder, with forward slashes.
    path: str
    #: The address that the host links to: encoded, relative to the site's URL. Default: `path`.
    link: str | None = None
    #: The file that it was made from.
    source: Path | None = None
    #: The source's path below the docs folder, for patterns and messages.
    source_name: str | None = None
    #: Other files whose content it shows.
    dependencies: tuple[Path, ...] = ()
    #: Its front matter.
    meta: Mapping[str, Any] = {}
    #: False for a file that was only copied: it is a page if it is HTML with a title.
    rendered: bool = True
    #: The source is a product of the build, so the dependencies date the page.
    generated: bool = False
    #: The host's own reason to leave it out. `include` overrules "helper".
    omit: Literal["helper", "draft", "fallback", "excluded"] | None = None
    language: str | None = None
    #: Locale to `link`, for each translation that the host knows.
    translations: Mapping[str, str] = {}
    #: A canonical address that also counts as the page's own, though it is not the one listed.
    alias: str | None = None


class Site(Struct, frozen=True, kw_only=True):
    """One build's places."""

    url: str
    directory: Path
    #: The configuration file's folder.
    root: Path
    docs: Path
    #: The generator writes a `sitemap.xml` of its own.
    has_own_sitemap: bool = False


class Dating(Struct, frozen=True):
    """A page's date and where it came from, or why there is none."""

    value: date | None = None
    source: Literal["page", "git", "mtime"] | None = None
    file: str | None = None
    commit: str | None = None
    reason: Undated | None = None


class PageSettings(Struct, frozen=True):
    """What a page says under `sitemap:` in its front matter."""

    lastmod: Time = None
    changefreq: ChangeFreq | None = None
    priority: Priority | None = None
    depends_on: tuple[str, ...] = ()
    videos: tuple[Video, ...] = ()
