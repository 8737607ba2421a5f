"""Google's rules for a video in a sitemap."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from sitemap_ext._protocol.limits import MAX_VIDEO_TEXT

URL_FIELDS = ("thumbnail_loc", "content_loc", "player_loc")


class VideoProblem(NamedTuple):
    kind: Literal["missing", "too-long", "same-as-page"]
    field: str

    def __str__(self) -> str:
        if self.kind == "too-long":
            return f"a video's {self.field} is over {MAX_VIDEO_TEXT[self.field]:,} characters"
        if self.kind == "same-as-page":
            return f"a video's {self.field} is the page itself"
        return f"a video has no {self.field}"


def video_problems(texts: Mapping[str, str], page_url: str) -> Iterator[VideoProblem]:
    """Find the rules that a video breaks. `texts` maps each field to its text in the XML."""
    for field in ("thumbnail_loc", "title", "description"):
        if not texts.get(field):
            yield VideoProblem("missing", field)
    if not (texts.get("content_loc") or texts.get("player_loc")):
        yield VideoProblem("missing", "content_loc or player_loc")
    for field, limit in MAX_VIDEO_TEXT.items():
        if len(texts.get(field, "")) > limit:
            yield VideoProblem("too-long", field)
    for field in URL_FIELDS:
        if texts.get(field) == page_url:
            yield VideoProblem("same-as-page", field)
