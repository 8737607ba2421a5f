"""Sphinx's events, wired to the core."""

from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util import logging

from sitemap_ext import SitemapError
from sitemap_ext.host import Build
from sphinx_sitemap_ext import _config, _legacy
from sphinx_sitemap_ext._pages import collect_pages, page_link

log = logging.getLogger("sitemap-ext")

# epub, json and htmlhelp fire the HTML events too, but make no site.
_BUILDERS = ("html", "dirhtml", "singlehtml")


class _Stopped(ExtensionError, BdbQuit):
    """Since 8.2, sphinx-build answers every exception with a traceback and asks for a bug report.

    The one that it lets pass with only the exit status is the debugger's.
    """


@contextmanager
def _as_sphinx_error() -> Iterator[None]:
    try:
        yield
    except SitemapError as error:
        log.error("%s", error.line)
        raise _Stopped(error.line) from None


class _Extension:
    def __init__(self) -> None:
        self._build: Build
        self._site_url: str | None = None
        self._generated: set[str] = set()

    def builder_inited(self, app: Sphinx) -> None:
        """Fail on a bad option before the build, not after it."""
        if app.builder.name in _BUILDERS:
            with _as_sphinx_error():
                options = _config.read_settings(app).options
                self._site_url = None if options.site_url == "/" else options.site_url
                root = app.confdir or app.srcdir
                self._build = Build(app.outdir, options, root=root, docs=app.srcdir)

    def html_page_context(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if app.builder.name not in _BUILDERS:
            return
        if doctree is None:
            self._generated.add(name)
        if context.get("pageurl"):
            # Sphinx leaves dirhtml's canonical unencoded, and up to 8.0 names a file that is not
            # there.
            base = app.config.html_baseurl.rstrip("/") + "/"
            # An html_baseurl that is only a path gives way to the platform's URL.
            base = base if "://" in base else self._site_url or base
            context["pageurl"] = self._build.canonical_url(base + page_link(app, name))

    def build_finished(self, app: Sphinx, exception: BaseException | None) -> None:
        if exception is not None or app.builder.name not in _BUILDERS:
            return
        with _as_sphinx_error():
            settings = _config.read_settings(app)
            pages = collect_pages(app, self._build, self._generated)
            self._generated = set()
            report = self._build.finish(
                (_legacy.adapt(page, settings.legacy) for page in pages),
                settings.options,
                has_own_sitemap="sphinx_immaterial" in app.extensions,
                url_setting="html_baseurl in conf.py",
                messages=settings.messages,
            )
        for message in report.messages:
            if message.level == "warning":
                log.warning("%s", str(message), type="sitemap", subtype=message.code)
            else:
                log.info("%s", str(message))
        log.info("%s", report.summary)


def setup(app: Sphinx) -> dict[str, Any]:
    with _as_sphinx_error():
        _legacy.reject_both_extensions(app)
    _config.register(app)
    extension = _Extension()
    app.connect("builder-inited", extension.builder_inited, priority=900)
    # First, so that a theme or an extension that sets its own canonical has the last word.
    app.connect("html-page-context", extension.html_page_context, priority=100)
    # Last, so that redirect stubs and other late changes are on disk.
    app.connect("build-finished", extension.build_finished, priority=900)
    return {
        "version": version("sitemap-ext"),
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
