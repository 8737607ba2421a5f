"""Read a page's own settings from Markdown front matter, or the fields that open a reST file."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from sitemap_ext._model import PageSettings
from sitemap_ext._options.convert import Invalid, convert_field, field_name, truth
from sitemap_ext._protocol.times import implausible_date, parse_time

_YAML_BLOCK = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_UNFENCED_FIELD = re.compile(r" {0,3}([\w-]+):(.*(?:\n(?: {4}|\t)[ \t]*\S.*)*)\n?", re.ASCII)
_RST_PREAMBLE = re.compile(r"(?:\s*\n|\.\. (?!\S+::).*\n(?:[ \t]+.*\n)*)*")
_RST_FIELD = re.compile(r":([^:\n]+):(.*(?:\n[ \t]+.*)*)\n*")
_OUR_KEYS = ("lastmod", "date", "title", "description")
#: The ways to leave a value out. Sphinx, and front matter without fences, give them as text.
_UNSET = (None, "", "null", "~")
_NO_SETTINGS = PageSettings()


class FrontMatter(NamedTuple):
    settings: PageSettings = _NO_SETTINGS
    opted_out: bool = False
    problems: tuple[str, ...] = ()


_NO_FRONT_MATTER = FrontMatter()


@cache
def _loader() -> Any:
    """Return MkDocs' YAML loader, except that an impossible date or an unknown tag is no error.

    MkDocs drops all of such front matter, and a page that it hides would then be listed.
    """
    import yaml

    def timestamp_or_text(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> object:
        try:
            return loader.construct_yaml_timestamp(node)
        except (ValueError, AttributeError):
            return node.value

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", timestamp_or_text)
    Loader.add_multi_constructor("", lambda *_: None)
    return Loader


def load_yaml(text: str, *, as_text: bool = False) -> object:
    """Parse YAML as front matter, or with every value as text. Return None if it is not valid."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader if as_text else _loader())
    except (yaml.YAMLError, ValueError, LookupError, RecursionError):
        return None


def split_markdown(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter of a Markdown text as MkDocs reads it, and the text after it."""
    if block := _YAML_BLOCK.match(text):
        value = load_yaml(block[1])
        return (value, text[block.end() :]) if isinstance(value, dict) else ({}, text)
    parts: dict[str, list[str]] = {}
    position = 0
    while field := _UNFENCED_FIELD.match(text, position):
        parts.setdefault(field[1].lower(), []).extend(map(str.strip, field[2].split("\n")))
        position = field.end()
    return {key: " ".join(lines) for key, lines in parts.items()}, text[position:]


def read_markdown_meta(text: str) -> dict[str, Any]:
    return split_markdown(text)[0]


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
        text = re.sub("[“”]", '"', value) if '"' not in value else value
        return load_yaml(text, as_text=True) or value
    return value


def read_settings(meta: Mapping[Any, Any]) -> FrontMatter:
    """Validate a page's settings. A bad value is reported, and the other settings still apply."""
    if not (meta and (meta := relevant(meta))):
        return _NO_FRONT_MATTER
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
        given.update({field_name(key): value for key, value in block.items()})
    elif block not in _UNSET and truth(block) is None:
        problems.append(
            f"sitemap: {block!r} is not accepted; use false, or a mapping with "
            f"{', '.join(PageSettings.__struct_fields__)}."
        )
    # Material's search plugin has `search: {exclude: true}`, so people write the same for us.
    exclude = given.pop("exclude", None)
    if exclude not in _UNSET and truth(exclude) is None:
        problems.append(f"exclude: {exclude!r} is not accepted; use true or false.")
    for key, value in given.items():
        try:
            if value not in _UNSET:
                name, values[name] = convert_field(key, value, PageSettings)
        except Invalid as error:
            problems.append(str(error))
    if (lastmod := values.get("lastmod")) and (problem := implausible_date(lastmod)):
        problems.append(
            f"lastmod: {values.pop('lastmod')} {problem}; use the day of the last change."
        )
    opted_out = truth(block) is False or truth(exclude) is True
    return FrontMatter(PageSettings(**values), opted_out, tuple(problems))


def publication_date(meta: Mapping[Any, Any]) -> date | None:
    """Return `date`, or `date.created` as in Material's blog. Raise ValueError for a bad one."""
    value = _unpacked(relevant(meta).get("date"))
    if isinstance(value, Mapping):
        value = value.get("created")
    try:
        return parse_time(value) if value else None
    except ValueError as error:
        raise ValueError(f"date: {value!r} {error}.") from None
