"""The Python objects that a page documents, and the files that define them."""

import inspect
import re
import sys
from contextlib import suppress
from pathlib import Path

_ID = re.compile(
    r"""<(?P<tag>\w+)(?:\s[^<>]*?)?\sid=["']?(?P<name>[^\W\d][\w.]*)(?=["'\s>])[^<>]*"""
)
_OBJECT_CLASS = re.compile(r"""class=["']?[^<>"'=]*\bdoc-(?:object|heading)\b""")


def mkdocstrings_objects(html: str) -> list[str]:
    """Return the dotted names of the objects that mkdocstrings shows in a page's HTML."""
    if "doc-" not in html or not _OBJECT_CLASS.search(html):
        return []
    # An ordinary heading may be named like a package.
    return [
        match["name"]
        for match in _ID.finditer(html)
        if "." in match["name"] or match["tag"] == "a" or _OBJECT_CLASS.search(match[0])
    ]


def defining_file(thing: object) -> Path | None:
    """Return the file that defines a module, a class or a function. Nothing is imported.

    A string is the dotted name of one. For the name of plain data, the file is that of its owner.
    """
    if not isinstance(thing, str):
        return _file_of(thing)
    module, attributes = thing, list[str]()
    while module and module not in sys.modules:
        module, _, attribute = module.rpartition(".")
        attributes.insert(0, attribute)
    thing = sys.modules.get(module)
    file = _file_of(thing)
    for attribute in attributes:
        thing = getattr(thing, attribute, None)
        file = _file_of(thing) or file
    return file


def _file_of(thing: object) -> Path | None:
    thing = thing.fget if isinstance(thing, property) else thing
    with suppress(ValueError):
        thing = inspect.unwrap(thing) if callable(thing) and not inspect.isclass(thing) else thing
    if inspect.isclass(thing) or inspect.isroutine(thing):
        # A package may put its own name into `__module__`, but code knows where it was written.
        owner = getattr(thing, "__qualname__", "")
        for each in (thing, *(vars(thing).values() if inspect.isclass(thing) else ())):
            if inspect.isfunction(each) and each.__code__.co_qualname.startswith(owner):
                if (written_in := Path(each.__code__.co_filename)).is_file():
                    return written_in
        thing = sys.modules.get(getattr(thing, "__module__", None) or "")
    file = vars(thing).get("__file__") if inspect.ismodule(thing) else None
    return Path(file) if isinstance(file, str) else None
