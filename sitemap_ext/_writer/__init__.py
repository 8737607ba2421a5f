"""Entries to files. This package is the only code that writes into the output folder."""

from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._files import writing
from sitemap_ext._messages import Message, count, notice
from sitemap_ext._model import Entry
from sitemap_ext._options import Options
from sitemap_ext._protocol.limits import BAIDU_MAX_URL_LENGTH
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._record import Record
from sitemap_ext._writer.publish import earlier_record, publish
from sitemap_ext._writer.publish.staging import Staging
from sitemap_ext._writer.render.index import index_name
from sitemap_ext._writer.render.theme import HOST_SITEMAP, ThemeList, render_theme_list
from sitemap_ext._writer.spool.route import Sorter
from sitemap_ext._writer.spool.split import Sitemap, group_label

_NAMELESS_GROUP = {"section": "root", "language": "other", "year": "undated"}


class Build(NamedTuple):
    """What the writer must know when the entries are those of a whole built site."""

    has_own_sitemap: bool = False
    theme: ThemeList | None = None
    #: What `check` would take for a fault if the index did not record it as meant.
    record: Record = Record()


class Written(NamedTuple):
    listed: int
    dated: int
    #: The files that hold the entries.
    sitemaps: tuple[str, ...]
    files: tuple[str, ...]
    messages: tuple[Message, ...]


def write(
    entries: Iterable[Entry],
    directory: Path,
    site_url: str,
    options: Options,
    build: Build | None = None,
) -> Written:
    stem, index = options.filename[: -len(".xml")], index_name(options.filename)
    stylesheet = (
        link_to(f"{stem}.css") if options.stylesheet is True else options.stylesheet or None
    )
    has_own_sitemap, theme, record = build or Build()
    with Staging(directory, stem) as staging:
        sorter = Sorter(staging, site_url, options, stylesheet)
        sorter.add_all(entries)
        with writing(directory):
            one_file = options.split_by == "none" and sum(map(len, sorter.groups.values())) == 1
            if theme and one_file and options.filename == HOST_SITEMAP and not theme.always:
                theme = None
            main_is_free = not theme or options.filename != HOST_SITEMAP
            xml = _stage_groups(sorter, stem, options, numbered=not (one_file and main_is_free))
            text = sorter.text.stage(stem, ".txt")
            news = sorter.news.stage(f"{stem}-news", ".xml")
            baidu = sorter.baidu.stage(f"{stem}-baidu", ".xml")
            if theme:
                data = render_theme_list(theme, options.lastmod_format, options.indent)
                staging.add(HOST_SITEMAP, data)

            # MkDocs writes a gzipped copy of its sitemap, which must not be left to disagree.
            own_copy = (directory / f"{HOST_SITEMAP}.gz").exists() and has_own_sitemap

            def compressed(name: str) -> bool:
                return options.gzip or (own_copy and name == HOST_SITEMAP)

            staging.compress(*filter(compressed, staging.names))
            copies = [options.filename] if xml and main_is_free and not one_file else []
            copies += [f"{name}.gz" for name in copies if compressed(name)]
            if options.stylesheet is True and xml + text:
                css = resources.files(__package__) / "render" / "sitemap.css"
                staging.add(f"{stem}.css", css.read_bytes())
            if options.indexnow_key:
                staging.add(f"{options.indexnow_key}.txt", options.indexnow_key.encode())

            packed = ".gz" if options.gzip else ""
            messages = publish(
                staging,
                site_url,
                [Sitemap(name + packed, newest) for name, newest in (xml or text) + news],
                index=index,
                copies=copies,
                previous=earlier_record(directory, index, whole_site=build is not None),
                record=record.adding("build") if build else record,
                remove=(HOST_SITEMAP, f"{HOST_SITEMAP}.gz") if has_own_sitemap else (),
                robots=options.robots,
                indent=options.indent,
                stylesheet=stylesheet,
            )
    if options.baidu and sorter.listed:
        messages += (_baidu_notice(baidu, site_url, sorter.too_long_for_baidu),)
    names = tuple(sitemap.name for sitemap in xml or text)
    # Reports get published, and the key is a secret.
    files = tuple(name for name in staging.names if name != f"{options.indexnow_key}.txt")
    return Written(sorter.listed, sorter.dated, names, files, messages)


def _stage_groups(sorter: Sorter, stem: str, options: Options, *, numbered: bool) -> list[Sitemap]:
    reserved = [name for name in ("news", "baidu") if getattr(options, name)]
    sitemaps = []
    for group, series in sorted(sorter.groups.items()):
        if options.split_by == "none":
            sitemaps += series.stage(stem, options.filename[len(stem) :], numbered=numbered)
        else:
            label = group_label(group, _NAMELESS_GROUP[options.split_by], reserved)
            sitemaps += series.stage(f"{stem}-{label}", ".xml", numbered=True)
    return sitemaps


def _baidu_notice(sitemaps: list[Sitemap], site_url: str, too_long: int) -> Message:
    text = (
        f"{count(too_long, 'page')} left out for Baidu as too long "
        f"(over {BAIDU_MAX_URL_LENGTH} bytes once encoded)."
    )
    addresses = [site_url + link_to(sitemap.name) for sitemap in sitemaps]
    if sitemaps:
        text += " Baidu follows no index, so submit each of these:"
    return notice("baidu", text, addresses, 1000)
