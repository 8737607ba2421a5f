"""Support sphinx-sitemap's settings, with the meaning that they have there."""

import os
from fnmatch import fnmatch
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace
from sphinx.application import Sphinx

from sitemap_ext import Message, Options, Page, SitemapError
from sitemap_ext.host import find_site_url, nearest_hreflang, published_url
from sphinx_sitemap_ext._locales import site_locales, source_language
from sphinx_sitemap_ext._multiversion import building_version, with_version

_ON = ("none", "", "true", "yes", "on", "1")
_OFF = ("false", "no", "off", "0")


class _Settings(NamedTuple):
    site_url: str | None = None
    sitemap_url_scheme: str | None = None
    sitemap_locales: tuple[str | None, ...] = ()
    sitemap_excludes: tuple[str, ...] = ()
    sitemap_show_lastmod: bool | None = None


class Legacy(NamedTuple):
    """What those settings do to each page."""

    excludes: tuple[str, ...] = ()
    #: What the scheme puts before and after a page's link, below the directory that it names.
    before: str = ""
    after: str = ""
    #: Where Sphinx's canonical tags point, if the settings overrule that.
    canonical_base: str | None = None


def default_settings() -> dict[str, Any]:
    lists = ("sitemap_locales", "sitemap_excludes")
    return {name: [] if name in lists else None for name in _Settings._fields}


def _read_settings(values: dict[str, Any]) -> _Settings:
    """Validate the settings as they were typed in conf.py or given with -D."""

    def rejected(name: str, accepted: str) -> SitemapError:
        text = f"{name}: {values[name]!r} is not accepted; use {accepted}."
        return SitemapError(text, "bad-option")

    def texts(name: str, *, or_none: bool = False) -> tuple[Any, ...]:
        given = values[name] or ()
        items = tuple(given) if isinstance(given, list | tuple | set) else (given,)
        if not all(isinstance(item, str) or (or_none and item is None) for item in items):
            raise rejected(name, "a list in which each item is text")
        return tuple(item and item.strip() for item in items)

    scheme, show = values["sitemap_url_scheme"] or "", str(values["sitemap_show_lastmod"]).lower()
    if not isinstance(scheme, str):
        raise rejected("sitemap_url_scheme", "text")
    if show not in (*_ON, *_OFF):
        raise rejected("sitemap_show_lastmod", "true or false")
    locales = texts("sitemap_locales", or_none=True)
    return _Settings(
        values["site_url"],
        scheme.strip(),
        tuple(None if str(each).lower() in ("", "none") else each for each in locales),
        texts("sitemap_excludes"),
        show in _ON,
    )


def reject_both_extensions(app: Sphinx) -> None:
    if "sphinx_sitemap" in (*app.config.extensions, *app.extensions):
        raise SitemapError(
            "sphinx_sitemap and sphinx_sitemap_ext are both loaded, and both write sitemap.xml. "
            "Remove sphinx_sitemap from extensions in conf.py; its settings keep working.",
            "two-extensions",
        )


def apply(
    app: Sphinx, values: dict[str, object], options: Options
) -> tuple[Options, Legacy, list[Message]]:
    old = _read_settings(values)
    if old.sitemap_show_lastmod is False:
        options = replace(options, lastmod=())
    base, scheme = options.site_url, old.sitemap_url_scheme or "{link}"
    if base is None or base == "/":
        return options, Legacy(old.sitemap_excludes), []

    language = app.config.language or "en"
    site_url, before, after = _expand(base, scheme, language, app.config.version)
    languages: dict[str, str] = {}
    messages = []
    if "{lang}" in scheme and old.sitemap_locales != (None,):
        locales = [each for each in old.sitemap_locales if each] or site_locales(app)
        for locale in (language, source_language(app), *locales) if locales else ():
            if tag := nearest_hreflang(locale):
                languages.setdefault(tag, _expand(base, scheme, locale, app.config.version)[0])
    elif any(old.sitemap_locales) and not options.languages:
        text = (
            "sitemap_locales has no effect, since the URLs do not depend on the language. "
            'Set sitemap_url_scheme, for example to "{lang}{link}", or set sitemap_languages.'
        )
        messages.append(Message("notice", "locales-unused", text))
    added = site_url.removeprefix(base).split("/")[:-1]
    if doubled := next((name for name in added if name in base.split("/")[3:][-3:]), None):
        text = (
            f"The site URL already has {doubled}/ in it, and sitemap_url_scheme adds it again, so "
            f"the sitemap lists URLs under {site_url}. Remove it from one of the two."
        )
        messages.append(Message("warning", "doubled-segment", text))
    overruled = bool(old.site_url or old.sitemap_url_scheme) and app.config.html_baseurl
    canonical_base = base_url(app) if overruled else None
    options = replace(options, site_url=site_url, languages=options.languages or languages)
    return options, Legacy(old.sitemap_excludes, before, after, canonical_base), messages


def base_url(app: Sphinx) -> str:
    """Return `html_baseurl`, with the directories that the platform or a version adds to it."""
    base = str(app.config.html_baseurl).rstrip("/") + "/"
    return with_version(published_url(base), building_version(app)) if "://" in base else base


def _expand(base: str, scheme: str, language: str, version: object) -> tuple[str, str, str]:
    """Return the directory that a scheme names, and the text before and after the link."""
    try:
        fields = {"lang": f"{language}/", "version": f"{version}/" if version else ""}
        start, after = scheme.format(link="\0", **fields).split("\0")
        folder, slash, before = start.lstrip("/").rpartition("/")
        return str(find_site_url({"site_url": base + folder + slash})), before, after
    except (KeyError, IndexError, AttributeError, ValueError, SitemapError):
        raise SitemapError(
            f"sitemap_url_scheme: {scheme!r} is not accepted; use {{link}} once, with {{lang}} and "
            "{version} if needed.",
            "bad-option",
        ) from None


def adapt(page: Page, legacy: Legacy) -> Page:
    link = quote(os.fsencode(page.path)) if page.link is None else page.link
    excluded = any(fnmatch(unquote(link), pattern) for pattern in legacy.excludes)
    return replace(
        page,
        link=legacy.before + link + legacy.after,
        omit="excluded" if excluded else page.omit,
        alias=legacy.canonical_base + link if legacy.canonical_base else None,
    )
