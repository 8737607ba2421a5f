"""The faults that show in one sitemap by itself."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import get_args
from xml.etree.ElementTree import Element

from sitemap_ext._deploy.read.reader import Document, Item
from sitemap_ext._model import ChangeFreq
from sitemap_ext._protocol.languages import hreflang
from sitemap_ext._protocol.limits import (
    MAX_BYTES,
    MAX_IMAGES,
    MAX_URL_LENGTH,
    MAX_URLS,
    MAX_VIDEO_SECONDS,
    MAX_VIDEO_TAGS,
    MIN_URL_LENGTH,
    NEWS_MAX_URLS,
)
from sitemap_ext._protocol.namespaces import SITEMAP_NAMESPACE
from sitemap_ext._protocol.times import instant, parse_time
from sitemap_ext._protocol.urls import has_session, normalise
from sitemap_ext._protocol.video import video_problems

#: A code and a message.
Problem = tuple[str, str]

_UNENCODED = re.compile(r"[^A-Za-z0-9._~!$&'()*+,;=:@/?%-]|%(?![0-9A-Fa-f]{2})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?", re.A)
_PRIORITY = re.compile(r"\+?(0+\.?\d*|\.\d+|0*1(\.0*)?)", re.A)


def file_problems(document: Document) -> Iterator[Problem]:
    if document.kind != "text" and document.namespace != SITEMAP_NAMESPACE:
        yield "bad-namespace", f"its namespace is {document.namespace or 'missing'}"
    if document.encoding not in ("utf-8", "us-ascii"):
        yield "not-utf8", f"it declares the encoding {document.encoding}"
    if not document.items:
        yield "empty", "it has no entries"
    if len(document.items) > MAX_URLS:
        yield "over-limit", f"it has {len(document.items):,} entries; the limit is {MAX_URLS:,}"
    if document.size > MAX_BYTES:
        yield "over-limit", f"it takes {document.size:,} bytes; the limit is {MAX_BYTES:,}"
    articles = sum(bool(item.extensions("news", "news")) for item in document.items)
    if articles > NEWS_MAX_URLS:
        yield "over-limit", f"it has {articles:,} news articles; the limit is {NEWS_MAX_URLS:,}"


def address_problems(loc: str, what: str = "") -> Iterator[Problem]:
    shown = f"{what}{loc[:300]!r}"
    try:
        normalise(loc)
    except ValueError as error:
        yield "bad-address", f"{shown} {error}" if loc else f"an entry has no {what}loc"
        return
    below_host = loc.partition("//")[2].partition("/")[2]
    if unencoded := _UNENCODED.search(below_host) or re.search(r"[^!-~]|#", loc):
        yield "bad-address", f"{shown} holds a raw {unencoded[0]!r}"
    elif has_session(loc):
        yield "bad-address", f"{shown} holds a session identifier"
    elif not MIN_URL_LENGTH <= len(loc) <= MAX_URL_LENGTH:
        yield (
            "bad-address",
            f"{shown} has {len(loc):,} characters, not {MIN_URL_LENGTH} to {MAX_URL_LENGTH:,}",
        )


@lru_cache(maxsize=4096)
def _date_problem(name: str, text: str) -> Problem | None:
    try:
        moment = instant(parse_time(text)) if _DATE.fullmatch(text) else None
    except ValueError:
        moment = None
    if moment is None:
        return "bad-date", f"{name} {text!r} is not a valid date"
    if moment > datetime.now(UTC) + timedelta(days=1):
        return "future-date", f"{name} {text} is in the future"
    return None


def item_problems(item: Item) -> Iterator[Problem]:
    yield from address_problems(item.loc)
    for code, message in _value_problems(item):
        yield code, f"{item.loc}: {message}"


def _value_problems(item: Item) -> Iterator[Problem]:
    if item.element is None:
        return
    if (lastmod := item.field("lastmod")) is not None:
        yield from filter(None, [_date_problem("lastmod", lastmod)])
    if (changefreq := item.field("changefreq")) not in (None, *get_args(ChangeFreq)):
        yield (
            "bad-value",
            f"changefreq {changefreq!r} is not one of {', '.join(get_args(ChangeFreq))}",
        )
    if (priority := item.field("priority")) is not None and not _PRIORITY.fullmatch(priority):
        yield "bad-value", f"priority {priority!r} is not a number from 0.0 to 1.0"
    for link in item.extensions("xhtml", "link"):
        if (tag := link.get("hreflang")) is not None:
            if not _is_hreflang(tag):
                yield "bad-value", f"hreflang {tag!r} is not a tag such as de, pt-BR or zh-Hans"
            yield from address_problems(link.get("href", "").strip(), "alternate ")
    images = item.extensions("image", "image")
    if len(images) > MAX_IMAGES:
        yield "over-limit", f"it has {len(images):,} images; the limit is {MAX_IMAGES:,}"
    for image in images:
        yield from address_problems(_text(image, "loc"), "image ")
    for video in item.extensions("video", "video"):
        yield from _video_problems(video, item.loc)
    for news in item.extensions("news", "news"):
        for name in ("publication/{*}name", "publication/{*}language", "title"):
            if not _text(news, name):
                yield "bad-value", f"its news has no {name.replace('/{*}', ' ')}"
        yield from filter(
            None, [_date_problem("publication_date", _text(news, "publication_date"))]
        )


def _text(element: Element, name: str) -> str:
    return element.findtext(f"{{*}}{name}", "").strip()


def _is_hreflang(tag: str) -> bool:
    try:
        return hreflang(tag).lower() == tag.lower()
    except ValueError:
        return False


def _video_problems(video: Element, page_url: str) -> Iterator[Problem]:
    texts = {child.tag.rpartition("}")[2]: (child.text or "").strip() for child in video}
    for problem in video_problems(texts, page_url):
        yield "over-limit" if problem.kind == "too-long" else "bad-value", str(problem)
    duration = texts.get("duration", "")
    if duration and not (
        re.fullmatch(r"[0-9]{1,5}", duration) and 1 <= int(duration) <= MAX_VIDEO_SECONDS
    ):
        limit = f"1 to {MAX_VIDEO_SECONDS:,} seconds"
        yield "bad-value", f"a video's duration {duration!r} is not {limit}"
    if len(video.findall("{*}tag")) > MAX_VIDEO_TAGS:
        yield "over-limit", f"a video has more than {MAX_VIDEO_TAGS} tags"
