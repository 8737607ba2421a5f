"""mkdocs-redirects: its stubs are written straight into the site, and are not among the files."""

from typing import Any

from mkdocs.structure.files import File


def stubs(plugin: Any, config: Any) -> list[File]:
    """Return a File for each stub that the plugin will write."""
    names = plugin.config["redirect_maps"]
    return [File(name, "", "", config.use_directory_urls) for name in names]
