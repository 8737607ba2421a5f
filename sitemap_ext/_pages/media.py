"""The images and videos of a page that can be listed, and why the others cannot."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from sitemap_ext._model import Site, Video
from sitemap_ext._pages.content import youtube_thumbnail
from sitemap_ext._protocol.limits import MAX_IMAGES, MAX_VIDEO_TEXT
from sitemap_ext._protocol.urls import path_of, resolve
from sitemap_ext._text import xml_text

_ADDRESSES = ("thumbnail_loc", "content_loc", "player_loc")


class Skipped(NamedTuple):
    reason: str
    #: The author wrote this video into the front matter.
    declared: bool


def _is_dead(url: str, site: Site) -> bool:
    inside = url.startswith(site.url)
    return inside and not os.path.isfile(site.directory / path_of(url[len(site.url) :]).lstrip("/"))


def usable_images(images: Sequence[str], site: Site) -> list[str]:
    return [image for image in images if not _is_dead(image, site)][:MAX_IMAGES]


def usable_videos(
    found: Sequence[Video], declared: Sequence[Video], page: Video, url: str, base: str
) -> Iterator[Video | Skipped]:
    """`page` holds the page's title and description, for videos that have none of their own."""
    unclaimed = {_identity(video): video for video in reversed(found)}
    for video in declared:
        links = {name: getattr(video, name) for name in _ADDRESSES}
        video = replace(video, **{n: resolve(base, link) for n, link in links.items() if link})
        yield _complete(_filled(video, unclaimed.pop(_identity(video), Video())), page, url, True)
    for video in found:
        if unclaimed.pop(_identity(video), None):
            yield _complete(video, page, url, False)


def _identity(video: Video) -> str:
    return video.content_loc or (video.player_loc or "").partition("?")[0]


def _filled(video: Video, other: Video) -> Video:
    missing = [name for name, value in asdict(video).items() if value in (None, "")]
    return replace(video, **{name: getattr(other, name) for name in missing})


def _shortened(text: str | None, limit: int) -> str | None:
    text = xml_text(text or "")
    return text[: limit - 1].rstrip() + "…" if len(text) > limit else text or None


def _complete(video: Video, page: Video, url: str, declared: bool) -> Video | Skipped:
    video = replace(
        video,
        thumbnail_loc=video.thumbnail_loc or youtube_thumbnail(video.player_loc or ""),
        title=_shortened(video.title, MAX_VIDEO_TEXT["title"])
        or _shortened(page.title, MAX_VIDEO_TEXT["title"]),
        description=_shortened(video.description, MAX_VIDEO_TEXT["description"])
        or _shortened(page.description, MAX_VIDEO_TEXT["description"]),
        uploader=_shortened(video.uploader, MAX_VIDEO_TEXT["uploader"]),
    )
    lacking = [
        name for name in ("thumbnail_loc", "title", "description") if not getattr(video, name)
    ]
    if not _identity(video):
        lacking.append("content_loc or player_loc")
    name = f"the video {_identity(video)}".strip()
    if lacking:
        return Skipped(f"{name} has no {' and no '.join(lacking)}", declared)
    if any(getattr(video, each) == url for each in _ADDRESSES):
        return Skipped(f"{name} has the page's own address", declared)
    return video
