"""Describe the public interface as plain data. Run as a script, print it as JSON."""

import inspect
import json
from importlib.metadata import distribution

import msgspec

import sitemap_ext
from sitemap_ext._cli import main


def _default(value):
    return "required" if value in (msgspec.NODEFAULT, inspect.Parameter.empty) else repr(value)


def _arguments(thing):
    """Each argument's name, how it is passed, and its default."""
    arguments = inspect.signature(thing).parameters.values()
    return [
        f"{each.name}: {each.kind.description} = {_default(each.default)}" for each in arguments
    ]


def _flags(command, name="sitemap-ext"):
    yield name, sorted(flag for each in command.params for flag in each.opts + each.secondary_opts)
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _flags(subcommand, f"{name} {word}")


def interface():
    entry_points = distribution("sitemap-ext").entry_points
    return {
        "names": {name: _arguments(getattr(sitemap_ext, name)) for name in sitemap_ext.__all__},
        "commands": dict(_flags(main)),
        "entry_points": sorted(
            f"{each.group}: {each.name} = {each.value}" for each in entry_points
        ),
    }


if __name__ == "__main__":
    print(json.dumps(interface(), indent=1))
