"""Build the MkDocs site here, and print the seconds spent importing and running the plugin.

A share this small is lost in the noise between two builds, so it is timed directly.
"""

import time
from collections.abc import Callable
from functools import wraps
from importlib import import_module

from mkdocs.commands.build import build
from mkdocs.config import load_config

spent: list[float] = []


def timed(function: Callable[..., object]) -> Callable[..., object]:
    @wraps(function)
    def wrapper(*arguments: object, **keywords: object) -> object:
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        spent.append(time.perf_counter() - start)
        return result

    return wrapper


plugin = vars(timed(import_module)("mkdocs_sitemap_ext._plugin"))["SitemapPlugin"]
for name, method in list(vars(plugin).items()):
    if name.startswith("on_"):
        setattr(plugin, name, timed(method))
build(load_config())
print(sum(spent))
