"""Find the file that defines a Python object which an extension has already imported."""

import inspect
import sys
from contextlib import suppress
from pathlib import Path


def defining_file(thing: object) -> Path | None:
    """Return the file of a module, a class or a function. Return None for any other value."""
    thing = thing.fget if isinstance(thing, property) else thing
    with suppress(ValueError):
        thing = inspect.unwrap(thing) if callable(thing) and not inspect.isclass(thing) else thing
    if inspect.isclass(thing) or inspect.isroutine(thing):
        thing = sys.modules.get(getattr(thing, "__module__", None) or "")
    file = vars(thing).get("__file__") if inspect.ismodule(thing) else None
    return Path(file) if isinstance(file, str) else None


def file_of_name(name: str) -> Path | None:
    """Return the file that defines a dotted name. For plain data, that is the file of its owner."""
    module, attributes = name, list[str]()
    while module and module not in sys.modules:
        module, _, attribute = module.rpartition(".")
        attributes.insert(0, attribute)
    thing: object = sys.modules.get(module)
    file = defining_file(thing)
    for attribute in attributes:
        thing = getattr(thing, attribute, None)
        file = defining_file(thing) or file
    return file
