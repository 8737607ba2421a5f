"""sphinx-apidoc and similar tools: they write a stub for each module, often before the build."""

import re
from typing import Any

from sphinx_sitemap_ext._configured import source_text

_TITLE = re.compile(r"^(?:([^\w\s])\1+\n)?.+\n([^\w\s])\2+[ \t]*$", re.M)
_PROSE = re.compile(r"^(?!\.\.(?:\s|$)|:[\w-]+:(?:\s|$))\S", re.M)
_AUTODOC = re.compile(r"^\.\. auto\w+::", re.M)


def stubs(app: Any) -> set[str]:
    """Return the documents that are named after their object and have no text of their own.

    autodoc has already recorded the module of each one.
    """
    renamed = getattr(app.config, "autosummary_filename_map", {})
    named = {
        entry.docname
        for name, entry in app.env.domaindata["py"]["objects"].items()
        if entry.docname.rpartition("/")[2] == renamed.get(name, name)
    }
    return {name for name in named if _is_stub(source_text(app.env.doc2path(name)))}


def _is_stub(text: str) -> bool:
    return bool(_AUTODOC.search(text)) and not _PROSE.search(_TITLE.sub("", text))
