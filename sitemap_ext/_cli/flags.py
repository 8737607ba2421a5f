"""The options as command-line flags, made from their declaration."""

import re
from collections.abc import Callable, Mapping

import click
from msgspec import inspect as types

from sitemap_ext._messages import SitemapError
from sitemap_ext._options import Options, parse_options
from sitemap_ext._options.convert import bare, description, fields_of

_EXAMPLES = {
    "rules": "'{match: api/, priority: 0.3}'",
    "news": "'{name: Our blog, language: en, match: blog/}'",
    "languages": "de=https://example.com/de/",
}


def option_flags(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(fields_of(Options).items()):
        flag, kind = name.replace("_", "-"), bare(field.type)
        text = description(field).replace("`", "")
        if name in _EXAMPLES:
            text += f" For example {_EXAMPLES[name]}."
        if isinstance(kind, types.BoolType):
            declare = click.option(f"--{flag}/--no-{flag}", default=None, help=text)
        elif isinstance(kind, types.UnionType):
            # True when it stands alone.
            declare = click.option(
                f"--{flag}", is_flag=False, flag_value="true", metavar="[VALUE]", help=text
            )
            command = click.option(f"--no-{flag}", is_flag=True, hidden=True)(command)
        else:
            many = isinstance(kind, types.VarTupleType | types.DictType)
            item = kind.item_type if isinstance(kind, types.VarTupleType) else kind
            words = "|".join(map(str, item.values)) if isinstance(item, types.LiteralType) else ""
            text += " May be repeated." if many else ""
            declare = click.option(f"--{flag}", multiple=many, metavar=words or "VALUE", help=text)
        command = declare(command)
    return command


def options_from_flags(flags: Mapping[str, object]) -> Options:
    values: dict[str, object] = {}
    for name in fields_of(Options):
        value = False if flags.get(f"no_{name}") else flags[name]
        if value not in (None, ()):
            values[name] = _unpack(name, value)
    return parse_options(values, "--")


def _unpack(name: str, value: object) -> object:
    given = [str(each) for each in value] if isinstance(value, tuple) else [str(value)]
    if name in ("formats", "lastmod"):
        return " ".join(given).strip("[]")
    if name not in _EXAMPLES:
        return value
    items = [_mapping(name, text) for text in given]
    if name == "rules":
        return [rule for item in items for rule in (item if isinstance(item, list) else [item])]
    return {key: each for item in items if isinstance(item, dict) for key, each in item.items()}


def _mapping(name: str, text: str) -> object:
    """YAML, JSON, or `key=value,key=value`."""
    import yaml

    if re.match(r"\s*[\w@-]+=", text):
        return dict(pair.split("=", 1) for pair in re.split(r",\s*(?=[\w@-]+=)", text.strip()))
    try:
        value = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        value = None
    if isinstance(value, dict) or (name == "rules" and isinstance(value, list)):
        return value
    raise SitemapError(
        f"--{name}: {text!r} is not accepted; write it like {_EXAMPLES[name]}.", "bad-option"
    )
