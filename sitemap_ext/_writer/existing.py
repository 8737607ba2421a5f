"""Look at what the output directory holds before a run changes it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._options import Options
from sitemap_ext._protocol.robots import ROBOTS
from sitemap_ext._record import Record
from sitemap_ext._writer.names import DEFAULT_SITEMAP_GZ, css_name, index_name, key_name, stem_of
from sitemap_ext._writer.staging import Staging, unfinished_record


class Existing(NamedTuple):
    """The facts about the directory that planning needs."""

    #: What earlier runs wrote.
    record: Record = Record()
    has_gzipped_sitemap: bool = False


def survey(staging: Staging, options: Options, *, whole_site: bool) -> Existing:
    """Read the record of the last run, and look for files that affect the plan.

    The build of a whole site also takes over from an earlier build with another `filename`.
    """
    directory = staging.directory
    record = Record.read(directory / index_name(options.filename)) | staging.unfinished
    if whole_site:
        for other in _records(directory):
            if other.has("build"):
                record |= other
    return Existing(record, (directory / DEFAULT_SITEMAP_GZ).exists())


def own_files(directory: Path, options: Options) -> set[str]:
    """Name the files at the top of `directory` that sitemap-ext wrote, or is about to write."""
    stem = stem_of(options.filename)
    names = {options.filename, index_name(options.filename), f"{stem}-manifest.json", ROBOTS}
    if options.stylesheet is True:
        names.add(css_name(options.filename))
    if options.indexnow_key:
        names.add(key_name(options.indexnow_key))
    endings = [r"(-index|-news|-baidu|(-.+)?-\d+)?\.xml"]
    if "txt" in options.formats:
        endings.append(r"(-\d+)?\.txt")
    planned = re.compile(rf"{re.escape(stem)}({'|'.join(endings)})(\.gz)?")
    record = unfinished_record(directory, stem)
    for other in _records(directory):
        record |= other
    present = os.listdir(directory) if directory.is_dir() else ()
    return names | {name for name in present if planned.fullmatch(name) or record.has("file", name)}


def _records(directory: Path) -> list[Record]:
    return [Record.read(path) for path in directory.glob("*-index.xml")]
