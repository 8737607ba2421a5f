"""An entry of a sitemap, and its parts."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from sitemap_ext._protocol.limits import MAX_VIDEO_SECONDS, MAX_VIDEO_TAGS
from sitemap_ext._protocol.times import ACCEPTED, parse_time

ChangeFreq = Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]
Priority = Annotated[float, Meta(ge=0, le=1)]
_Prose = Annotated[str, Meta(extra={"prose": True})]
Time = Annotated[Any, Meta(extra={"parse": parse_time, "accepts": ACCEPTED})]


def _within_tag_limit(tags: tuple[str, ...]) -> tuple[str, ...]:
    if len(tags) > MAX_VIDEO_TAGS:
        raise ValueError(f"has more than {MAX_VIDEO_TAGS} tags")
    return tags


def _allow_or_deny(example: str, item: str) -> Meta:
    """Declare a field that holds "allow" or "deny", followed by one or more items."""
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
    title: _Prose | None = None
    description: _Prose | None = None
    content_loc: str | None = None
    player_loc: str | None = None
    duration: Annotated[int, Meta(ge=1, le=MAX_VIDEO_SECONDS)] | None = None
    expiration_date: Time = None
    rating: Annotated[float, Meta(ge=0, le=5)] | None = None
    view_count: Annotated[int, Meta(ge=0)] | None = None
    publication_date: Time = None
    tags: Annotated[tuple[str, ...], Meta(extra={"parse": _within_tag_limit})] = ()
    family_friendly: bool | None = None
    restriction: Annotated[str, _allow_or_deny("allow US CA", "[a-z]{2}")] | None = None
    requires_subscription: bool | None = None
    uploader: str | None = None
    platform: Annotated[str, _allow_or_deny("deny tv", "(web|mobile|tv)")] | None = None
    live: bool | None = None


class News(Struct, frozen=True):
    """The details of a news article. The `news` option names the publication."""

    title: str
    publication_date: date | str


class Entry(Struct, frozen=True):
    """One URL in a sitemap."""

    loc: str
    lastmod: date | str | None = None
    changefreq: str | None = None
    priority: float | None = None
    alternates: Sequence[Alternate] = ()
    images: Sequence[str] = ()
    videos: Sequence[Video] = ()
    news: News | None = None
    #: The entry's group under `split_by`, if its URL, date and alternates do not give it.
    group: str | None = None
