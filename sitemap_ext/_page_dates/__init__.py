"""The `page_dates` option: write each page's sitemap date into the page."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path

from sitemap_ext._files import read_file, replace_file, writing
from sitemap_ext._messages import Message, count, notice
from sitemap_ext._model import Page
from sitemap_ext._page_dates.markup import (
    apply_edits,
    has_placeholder,
    meta_tag_edits,
    visible_date_edits,
)
from sitemap_ext._page_dates.undo import UndoLog
from sitemap_ext._protocol.times import format_time, parse_time
from sitemap_ext._protocol.urls import is_html

#: Returns the text that a page shows for a date.
DateFormat = Callable[[date, Page], str]


class PageDates:
    """Edits the pages of one output directory. Without `format_date`, it adds only meta tags."""

    def __init__(self, directory: Path, format_date: DateFormat | None) -> None:
        self._directory = directory
        self._format_date = format_date
        self._log = UndoLog(directory) if format_date else None

    def can_date_again(self, path: str) -> bool:
        """Tell whether a page from an earlier build can get a new date without being rendered."""
        return self._log is None or self._log.find(path) is not None

    def without_date(self, path: str) -> bytes:
        """Return a page as it would look with no date on it, for its fingerprint."""
        rendered = self._restored(path, read_file(os.path.join(self._directory, path)))
        return apply_edits(rendered, list(visible_date_edits(rendered, None)))[0]

    def _restored(self, path: str, html: bytes) -> bytes:
        """Undo an earlier build's edits, if the page has not been rendered since."""
        undo = self._log.find(path) if self._log else None
        return apply_edits(html, undo)[0] if undo else html

    def write(
        self, pages: Iterable[Page], dates: Mapping[str, date], lastmod_format: str
    ) -> list[Message]:
        """Show each page's date, or none. `dates` is keyed by the page's path."""
        with_other_tag = []
        with writing(self._directory):
            for page in filter(self._is_written_html, pages):
                value = dates.get(page.path)
                if self._write_page(page, format_time(value, lastmod_format) if value else None):
                    with_other_tag.append(page.source_name or page.path)
        if self._log:
            self._log.save()
        text = (
            f"{count(len(with_other_tag), 'page')} had another tool's article:modified_time tag, "
            "which was replaced to agree with the sitemap. Turn it off in the other tool:"
        )
        return [notice("replaced-date-tag", text, with_other_tag, 5)] if with_other_tag else []

    def _is_written_html(self, page: Page) -> bool:
        is_page = page.rendered or is_html(page.path)
        return is_page and os.path.isfile(os.path.join(self._directory, page.path))

    def _write_page(self, page: Page, lastmod: str | None) -> bool:
        """Edit one page. Return True if that replaced another tool's meta tag."""
        file = os.path.join(self._directory, page.path)
        current = read_file(file)
        rendered = self._restored(page.path, current)
        edits, has_other_tag = meta_tag_edits(rendered, lastmod)
        if self._format_date and has_placeholder(rendered):
            text = self._format_date(parse_time(lastmod), page) if lastmod else None
            edits += visible_date_edits(rendered, text)
        html, undo = apply_edits(rendered, edits)
        if html != current:
            modified = os.stat(file).st_mtime_ns
            replace_file(file, html)
            # Generators compare this time with the source's, so it must not jump to the present.
            # But a new date can leave the size as it was, and rsync then needs a new time.
            if self._log:
                modified += 0 if rendered is current else 1_000_000_000
                os.utime(file, ns=(modified, modified))
        if self._log:
            self._log.add(page.path, undo)
        return has_other_tag and lastmod is not None
