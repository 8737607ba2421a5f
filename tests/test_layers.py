"""Imports point down, as the manual's architecture page says."""

import ast

from tests.support.manual import ROOT

STAGES = {"_pages", "_dates", "_writer"}
ABOVE = {"_api", "_stream", "_deploy", "_cli"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def test_no_package_needs_a_host_that_is_not_its_own():
    for host in ("mkdocs", "sphinx"):
        users = {
            path.relative_to(ROOT).parts[0]
            for path in ROOT.glob("*sitemap_ext/**/*.py")
            if any(name.startswith(host) for name in imports(path))
        }
        assert users == {f"{host}_sitemap_ext"}


def test_stages_and_the_model_import_nothing_beside_or_above_them():
    for path in ROOT.glob("sitemap_ext/**/*.py"):
        own = path.relative_to(ROOT).parts[1].removesuffix(".py")
        if own not in {*ABOVE, "__init__", "__main__"}:
            used = {name.split(".")[1] for name in imports(path) if name.startswith("sitemap_ext.")}
            assert not used & ((STAGES | ABOVE) - {own}), path
