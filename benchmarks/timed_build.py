"""Build the MkDocs site here, and print the plugin's CPU time divided by the rest of the build's.

That covers importing the plugin, its event handlers and the git processes that they start. Both
times come from one process, so a change in the machine's speed affects them alike.
"""

import resource
import time
from collections.abc import Callable
from functools import wraps
from importlib import import_module

import mkdocs.config.defaults  # noqa: F401
from mkdocs.commands.build import build
from mkdocs.config import load_config

spent: list[float] = []


def timed(function: Callable[..., object]) -> Callable[..., object]:
    @wraps(function)
    def wrapper(*arguments: object, **keywords: object) -> object:
        start = time.process_time()
        result = function(*arguments, **keywords)
        spent.append(time.process_time() - start)
        return result

    return wrapper


plugin = vars(timed(import_module)("mkdocs_sitemap_ext._plugin"))["SitemapPlugin"]
for name, method in list(vars(plugin).items()):
    if name.startswith("on_"):
        setattr(plugin, name, timed(method))
config = load_config()
config.plugins.on_startup(command="build", dirty=False)
build(config)
children = resource.getrusage(resource.RUSAGE_CHILDREN)
print((sum(spent) + children.ru_utime + children.ru_stime) / (time.process_time() - sum(spent)))
