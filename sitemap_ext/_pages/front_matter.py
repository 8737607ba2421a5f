"""Read a page's own settings from YAML front matter, or from the fields that open a reST file."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from sitemap_ext._model import PageSettings
from sitemap_ext._options.convert import Invalid, convert_field, field_name, truth
from sitemap_ext._protocol.times import implausible_date, parse_time

_YAML_BLOCK = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_RST_PREAMBLE = re.compile(r"(?:\s*\n|\.\. (?!\S+::).*\n(?:[ \t]+.*\n)*)*")
_RST_FIELD = re.compile(r":([^:\n]+):(.*(?:\n[ \t]+.*)*)\n*")
_OUR_KEYS = ("lastmod", "date", "title", "description")
_NO_SETTINGS = PageSettings()


class FrontMatter(NamedTuple):
    settings: PageSettings = _NO_SETTINGS
    opted_out: bool = False
    problems: tuple[str, ...] = ()


def _load_yaml(text: str) -> object:
    """Parse YAML with every value as text, so that we can explain an impossible date."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None


def read_markdown_meta(text: str) -> dict[str, Any]:
    block = _YAML_BLOCK.match(text)
    meta = _load_yaml(block[1]) if block else None
    return meta if isinstance(meta, dict) else {}


def read_rst_meta(text: str) -> dict[str, Any]:
    preamble = _RST_PREAMBLE.match(text)
    meta, position = {}, preamble.end() if preamble else 0
    while field := _RST_FIELD.match(text, position):
        meta[field[1]], position = field[2].strip().strip("`"), field.end()
    return meta


def relevant(meta: Mapping[Any, Any]) -> dict[str, Any]:
    """Return the part of a page's front matter that a sitemap can depend on."""
    named = ((field_name(key), value) for key, value in meta.items())
    return {
        name: value
        for name, value in named
        if name in _OUR_KEYS or name == "sitemap" or name.startswith("sitemap_")
    }


def _unpacked(value: object) -> object:
    """Parse a list or a mapping that is given as text, as Sphinx and MyST store them."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        return _load_yaml(re.sub("[“”]", '"', value) if '"' not in value else value) or value
    return value


def read_settings(meta: Mapping[Any, Any]) -> FrontMatter:
    """Validate a page's settings. A bad value is reported, and the other settings still apply."""
    meta = relevant(meta)
    if not meta:
        return FrontMatter()
    given = {"lastmod": meta.get("lastmod")}
    for name, value in meta.items():
        if name.startswith("sitemap_"):
            value = _unpacked(value)
            if name == "sitemap_depends_on" and isinstance(value, str):
                value = re.split(r"\s*[,\n]\s*", value.strip())
            given[name.removeprefix("sitemap_")] = value
    problems, values = [], {}
    block = _unpacked(meta.get("sitemap"))
    if isinstance(block, Mapping):
        given.update(block)
    elif block not in (None, "", "null") and truth(block) is None:
        problems.append(
            f"sitemap: {block!r} is not accepted; use false, or a mapping with "
            f"{', '.join(PageSettings.__struct_fields__)}."
        )
    for key, value in given.items():
        try:
            if value not in (None, "", "null"):
                name, values[name] = convert_field(key, value, PageSettings)
        except Invalid as error:
            problems.append(str(error))
    if (lastmod := values.get("lastmod")) and (problem := implausible_date(lastmod)):
        problems.append(
            f"lastmod: {values.pop('lastmod')} {problem}; use the day of the last change."
        )
    return FrontMatter(PageSettings(**values), truth(block) is False, tuple(problems))


def publication_date(meta: Mapping[Any, Any]) -> date | None:
    """Return `date`, or `date.created` as in Material's blog. Raise ValueError for a bad one."""
    value = _unpacked(relevant(meta).get("date"))
    if isinstance(value, Mapping):
        value = value.get("created")
    try:
        return parse_time(value) if value else None
    except ValueError as error:
        raise ValueError(f"date: {value!r} {error}.") from None
