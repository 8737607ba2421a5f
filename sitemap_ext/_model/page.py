"""A page as a generator describes it, and the site that it belongs to."""

from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from sitemap_ext._files import read_file
from sitemap_ext._model.entry import ChangeFreq, Priority, Time, Video
from sitemap_ext._model.reasons import Undated
from sitemap_ext._protocol.urls import is_html, link_to


class Page(Struct, frozen=True):
    """A file that a generator put into the site."""

    #: The file's path below the output directory, with forward slashes.
    path: str
    #: The URL that the generator links to: encoded, and relative to the site URL. Default: `path`.
    link: str | None = None
    #: The file that the page was made from.
    source: Path | None = None
    #: The source's path below the docs directory, for patterns and messages.
    source_name: str | None = None
    #: Other files whose content the page shows.
    dependencies: tuple[Path, ...] = ()
    #: The page's front matter.
    meta: Mapping[str, Any] = {}
    #: False for a file that was only copied. Such a file is a page if it is HTML with a title.
    rendered: bool = True
    #: True if the build wrote the source, so that only the dependencies date the page.
    generated: bool = False
    #: The generator's own reason to leave the page out. `include` overrules "helper".
    omit: Literal["helper", "draft", "fallback", "excluded", "unbuilt"] | None = None
    language: str | None = None
    #: Maps a locale to a `link`, for each translation that the generator knows.
    translations: Mapping[str, str] = {}
    #: A canonical URL that also counts as the page's own, although it is not the one listed.
    alias: str | None = None


def link_of(page: Page) -> str:
    """Return the URL below the site URL that the generator links to."""
    return link_to(page.path) if page.link is None else page.link.removeprefix("./")


def is_web_page(page: Page) -> bool:
    """Tell whether a file is HTML, or was rendered by the generator whatever its suffix."""
    return page.rendered or is_html(page.path)


class Export(NamedTuple):
    """A directory into which the files of one commit were copied, without their repository."""

    directory: str
    commit: str


class Occasion(NamedTuple):
    """Why a site is being built. The default is a plain build on someone's own machine."""

    is_ci: bool = False
    #: True for a pull request or a preview that the service marks as one, and for a local server.
    is_preview: bool = False
    #: True for a local server, which never uses the network.
    is_serving: bool = False
    #: True if the output is probably about to be published.
    is_deploy: bool = False


class Site(Struct, frozen=True, kw_only=True):
    """Where one build's files are, and where they are published."""

    url: str
    directory: Path
    #: The directory of the generator's configuration file.
    root: Path
    docs: Path
    #: True if the generator writes a `sitemap.xml` of its own.
    has_own_sitemap: bool = False
    #: The configuration, and the site's own code, such as hooks. They can change any page.
    config_files: tuple[Path, ...] = ()
    #: Set if the sources come from another commit of the repository that holds `root`.
    export: Export | None = None
    occasion: Occasion = Occasion()
    #: True if copied HTML is listed even if nothing leads to it.
    lists_unlinked: bool = False

    def read(self, path: str) -> bytes:
        """Return the bytes of a file below the output directory."""
        return read_file(f"{self.directory}/{path}")


class Lastmod(Struct, frozen=True):
    """A page's date and where it came from, or the reason why there is none."""

    value: date | None = None
    source: Literal["page", "git", "mtime", "previous", "deploy", "sitemap"] | None = None
    file: str | None = None
    commit: str | None = None
    reason: Undated | None = None
    #: When the page got its present URL, if that was later. It dates only the page's sitemap.
    moved: datetime | None = None


class PageSettings(Struct, frozen=True):
    """What a page says under `sitemap:` in its front matter."""

    lastmod: Time = None
    changefreq: ChangeFreq | None = None
    priority: Priority | None = None
    depends_on: tuple[str, ...] = ()
    videos: tuple[Video, ...] = ()
    show_date: bool | None = None
