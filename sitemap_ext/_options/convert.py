"""Convert values, as people type them, to the types that a Struct declares.

A declaration can add to a type, through `Meta(extra=...)`:

- `parse`: a function that gives the value its final form, or raises ValueError with words that
  follow the value in a sentence;
- `accepts`: the words for what is allowed, where the type alone says too little;
- `secret`: true if no message may show the value;
- `prose`: true if the word "none" is a value like any other, and does not mean "not set".
"""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect as types

from sitemap_ext._protocol.urls import without_credentials

S = TypeVar("S", bound=msgspec.Struct)

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class Invalid(ValueError):
    """A value was rejected. The text names the field, the value and what is accepted."""


class _Mismatch(Exception):
    """A value is not of the type that was tried."""


@cache
def fields_of(struct: type[msgspec.Struct]) -> dict[str, types.Field]:
    return {field.name: field for field in cast(types.StructType, types.type_info(struct)).fields}


def description(field: types.Field) -> str:
    schema = field.type.extra_json_schema if isinstance(field.type, types.Metadata) else None
    return str((schema or {}).get("description", ""))


def field_name(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def truth(value: object) -> bool | None:
    """Read a word such as "yes" or "0" as true or false. Return None for any other value."""
    return _TRUTHS.get(str(value).strip().lower())


def closest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(name, list(known), 1, cutoff)), None)


def bare(kind: types.Type) -> types.Type:
    """Return a type without its annotations and without its `None` alternative."""
    if isinstance(kind, types.Metadata):
        return bare(kind.type)
    if isinstance(kind, types.UnionType) and kind.includes_none and len(kind.types) == 2:
        return bare(next(t for t in kind.types if not isinstance(t, types.NoneType)))
    return kind


def accepted(kind: types.Type) -> str:
    """Describe in words what a type allows."""
    match kind:
        case types.Metadata(extra=extra):
            return str((extra or {}).get("accepts") or accepted(kind.type))
        case types.UnionType():
            return " or ".join(accepted(t) for t in kind.types if not isinstance(t, types.NoneType))
        case types.BoolType():
            return "true or false"
        case types.IntType(ge=low, le=high):
            limit = f" to {high:,}" if high is not None else ""
            return f"a whole number from {low:,}{limit}"
        case types.FloatType(ge=low, le=high):
            return f"a number from {low:.1f} to {high:.1f}"
        case types.LiteralType(values=values):
            return "one of " * (len(values) > 1) + ", ".join(map(str, values))
        case types.VarTupleType(item_type=item):
            return f"a list in which each item is {accepted(item)}"
        case types.StructType(fields=fields):
            return "a mapping with " + ", ".join(field.name for field in fields)
    return "text"


def convert(values: Mapping[Any, object], struct: type[S], prefix: str = "") -> S:
    """Build a Struct from values, where None means "not set". Raise Invalid for a bad one.

    In messages, `prefix` goes before the field's name.
    """
    converted = dict(
        convert_field(key, value, struct, prefix)
        for key, value in values.items()
        if value is not None or field_name(key) not in fields_of(struct)
    )
    for name, field in fields_of(struct).items():
        if field.required and name not in converted:
            raise Invalid(f"{prefix}{name} is missing; give {accepted(field.type)}.")
    return struct(**converted)


def convert_field(
    key: object, value: object, struct: type[msgspec.Struct], prefix: str = ""
) -> tuple[str, Any]:
    name, fields = field_name(key), fields_of(struct)

    def spelt(name: str) -> str:
        return prefix + (name.replace("_", "-") if prefix == "--" else name)

    if name not in fields:
        guess = closest(name, fields)
        hint = f"did you mean {spelt(guess)}?" if guess else f"use one of {', '.join(fields)}."
        raise Invalid(f"{prefix}{key} is not a known name; {hint}")
    try:
        return name, _convert(value, fields[name].type, spelt(name))
    except _Mismatch:
        problem = f"is not accepted; use {accepted(fields[name].type)}"
        if _is_marked(fields[name].type, "secret"):
            raise Invalid(f"{spelt(name)}: the value (not shown) {problem}.") from None
        raise _invalid(spelt(name), value, problem) from None


def _is_marked(kind: types.Type, mark: str) -> bool:
    """Tell whether a type, or one of its alternatives, is declared with this key in `extra`."""
    if isinstance(kind, types.Metadata):
        return bool((kind.extra or {}).get(mark)) or _is_marked(kind.type, mark)
    return isinstance(kind, types.UnionType) and any(_is_marked(t, mark) for t in kind.types)


def _invalid(name: str, value: object, problem: object) -> Invalid:
    shown = without_credentials(repr(value) if isinstance(value, str) else str(value))
    return Invalid(f"{name}: {shown[:200]} {problem}.")


def _convert(value: object, kind: types.Type, name: str) -> Any:
    match kind:
        case types.Metadata(extra=extra):
            converted = _convert(value, kind.type, name)
            parse = (extra or {}).get("parse")
            try:
                return parse(converted) if parse and converted is not None else converted
            except ValueError as error:
                if (extra or {}).get("secret"):
                    raise Invalid(f"{name}: the value (not shown) {error}.") from None
                raise _invalid(name, value, error) from None
        case types.UnionType():
            is_none = value is None or (
                str(value).lower() == "none" and not _is_marked(kind, "prose")
            )
            if kind.includes_none and (is_none or value is False or value == ""):
                if not any(isinstance(t, types.BoolType) for t in kind.types):
                    return None
            for option in kind.types:
                try:
                    return _convert(value, option, name)
                except _Mismatch:
                    continue
        case types.BoolType() if truth(value) is not None:
            return truth(value)
        case types.IntType() | types.FloatType():
            return _number(value, kind)
        case types.LiteralType(values=values):
            word = "none" if value is False else str(value).strip().lower()
            if word in values:
                return word
        case types.StrType(pattern=pattern) if isinstance(value, str | os.PathLike):
            text = os.fspath(value).strip()
            if len(text) >= (kind.min_length or 0) and (not pattern or re.search(pattern, text)):
                return text
        case types.VarTupleType(item_type=item):
            items = _items(value, words=isinstance(item, types.LiteralType))
            if len(items) >= (kind.min_length or 0):
                return tuple(_convert(each, item, name) for each in items)
        case types.DictType() if isinstance(value, Mapping):
            # YAML reads Norway's language code, a bare `no`, as false.
            keys = ("no" if key is False else key for key in value)
            return {
                _convert(key, kind.key_type, name): _convert(item, kind.value_type, name)
                for key, item in zip(keys, value.values(), strict=True)
            }
        case types.StructType(cls=struct):
            if isinstance(value, struct):
                value = msgspec.structs.asdict(value)
            if isinstance(value, Mapping):
                return convert(value, struct, f"{name}.")
        case types.AnyType():
            return value
    raise _Mismatch


def _number(value: object, kind: types.IntType | types.FloatType) -> float:
    try:
        number = float(str(value))
    except ValueError:
        raise _Mismatch from None
    if not (kind.ge or 0) <= number <= (2**53 if kind.le is None else kind.le):
        raise _Mismatch
    if isinstance(kind, types.FloatType):
        return number
    if not number.is_integer():
        raise _Mismatch
    return int(number)


def _items(value: object, *, words: bool) -> list[object]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if words and (value is False or isinstance(value, str)):
        return [word for word in re.findall(r"[^\s,]+", value or "") if word.lower() != "none"]
    return [value]
