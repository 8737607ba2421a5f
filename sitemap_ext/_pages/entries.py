"""Listed pages to entries."""

from collections.abc import Sequence
from typing import NamedTuple

from sitemap_ext._messages import Message, count, notice, warning
from sitemap_ext._model import Dating, Entry, News, Site, Video
from sitemap_ext._options import Options
from sitemap_ext._options.rules import Rules
from sitemap_ext._pages.alternates import find_alternates, language_of
from sitemap_ext._pages.front_matter import publication_date, relevant
from sitemap_ext._pages.media import Skipped, usable_images, usable_videos
from sitemap_ext._pages.read import Candidate
from sitemap_ext._text import xml_text


class Entries(NamedTuple):
    entries: list[Entry]
    #: By the page's path: what was wrong with it, or left out of its entry.
    notes: dict[str, list[str]]
    messages: list[Message]


def make_entries(
    rows: Sequence[Candidate], dates: dict[str, Dating], site: Site, options: Options
) -> Entries:
    listed = [row for row in rows if row.reason is None]
    alternates, messages = find_alternates(listed, site, options)
    rules = Rules(options.rules)
    bad_values = [(row, problem) for row in rows for problem in row.front_matter.problems]
    bad_videos: list[tuple[Candidate, str]] = []
    entries = []
    for row in listed:
        settings = row.front_matter.settings
        changefreq, priority = rules.hints(row.url[len(site.url) :], row.page.source_name)
        videos, news = [], None
        for video in _videos(row, options):
            if isinstance(video, Skipped):
                (bad_values if video.declared else bad_videos).append((row, f"{video.reason}."))
            else:
                videos.append(video)
        try:
            if row.is_article and (published := publication_date(row.page.meta)) and _title(row):
                news = News(_title(row), published)
        except ValueError as error:
            bad_values.append((row, str(error)))
        entries.append(
            Entry(
                row.url,
                dates[row.page.path].value,
                settings.changefreq or changefreq,
                priority if settings.priority is None else settings.priority,
                alternates.get(row.url, ()),
                usable_images(row.content.images, site) if options.images else (),
                videos,
                news,
                _group(row, site, options),
            )
        )

    notes: dict[str, list[str]] = {}
    for row, note in bad_values + bad_videos:
        notes.setdefault(row.page.path, []).append(note)
    if bad_values:
        text = f"Ignored {count(len(bad_values), 'value')} in front matter:"
        messages.append(warning("bad-page-value", text, _lines(bad_values)))
    if bad_videos:
        text = (
            f"Left out {count(len(bad_videos), 'video')}. Give the missing fields under "
            "sitemap.videos in the page's front matter:"
        )
        messages.append(notice("incomplete-video", text, _lines(bad_videos)))
    return Entries(entries, notes, messages)


def _lines(problems: list[tuple[Candidate, str]]) -> list[str]:
    return [f"{row.name}: {problem}" for row, problem in problems]


def _written(row: Candidate, field: str) -> str:
    value = relevant(row.page.meta).get(field)
    return xml_text(value) if isinstance(value, str) else ""


def _title(row: Candidate) -> str:
    """The <title> comes last, since themes add the site's name to it."""
    return _written(row, "title") or xml_text(row.content.heading) or xml_text(row.head.title)


def _videos(row: Candidate, options: Options) -> list[Video | Skipped]:
    found, declared = row.content.videos if options.videos else (), row.front_matter.settings.videos
    if not (found or declared):
        return []
    page = Video(
        title=_title(row), description=_written(row, "description") or row.head.description
    )
    return list(usable_videos(found, declared, page, row.url, row.claims.base))


def _group(row: Candidate, site: Site, options: Options) -> str | None:
    if options.split_by == "language":
        return (language_of(row) or "").lower()
    if options.split_by == "section" and "/" not in (row.page.source_name or "/"):
        # The address of a top-level about.md is about/, yet it is no section.
        if row.url[len(site.url) :].count("/") == 1 and not row.name.startswith(
            ("index.", "README.")
        ):
            return ""
    return None
