"""mkdocs-redirects: its stubs are written straight into the site, and are not among the files."""

from typing import Any

from mkdocs.structure.files import File


def stubs(config: Any) -> list[File]:
    """Return a File for each stub that the plugin will write."""
    plugin = config.plugins.get("redirects")
    names = plugin.config["redirect_maps"] if plugin else ()
    return [File(name, "", "", config.use_directory_urls) for name in names]
