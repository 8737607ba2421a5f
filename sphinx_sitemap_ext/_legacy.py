"""sphinx-sitemap's settings, with the meaning that they have there."""

from fnmatch import fnmatch
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sphinx.application import Sphinx

from sitemap_ext import Options, Page, SitemapError
from sitemap_ext._messages import Message, notice
from sitemap_ext._options.convert import Invalid, convert
from sitemap_ext._protocol.languages import nearest_hreflang
from sitemap_ext._protocol.urls import LOCAL_SITE, link_to, path_of, resolve, site_root
from sphinx_sitemap_ext._locales import site_locales, source_language


class _Settings(Struct):
    site_url: str | None = None
    sitemap_url_scheme: str | None = None
    sitemap_locales: tuple[str | None, ...] = ()
    sitemap_excludes: tuple[str, ...] = ()
    sitemap_show_lastmod: bool | None = None


class Legacy(NamedTuple):
    """What those settings do to each page."""

    excludes: tuple[str, ...] = ()
    #: What the scheme puts round a page's link, below the folder that it names.
    before: str = ""
    after: str = ""
    #: Where Sphinx's canonical tags point, if the settings overrule that.
    canonical_base: str | None = None


def default_settings() -> dict[str, Any]:
    lists = ("sitemap_locales", "sitemap_excludes")
    return {name: [] if name in lists else None for name in _Settings.__struct_fields__}


def refuse_both(app: Sphinx) -> None:
    if "sphinx_sitemap" in (*app.config.extensions, *app.extensions):
        raise SitemapError(
            "sphinx_sitemap and sphinx_sitemap_ext are both loaded, and both write sitemap.xml. "
            "Remove sphinx_sitemap from extensions in conf.py; its settings keep working.",
            "two-extensions",
        )


def apply(
    app: Sphinx, values: dict[str, object], options: Options
) -> tuple[Options, Legacy, list[Message]]:
    try:
        old = convert(values, _Settings)
    except Invalid as error:
        raise SitemapError(str(error), "bad-option") from None
    if old.sitemap_show_lastmod is False:
        options = replace(options, lastmod=())
    base, scheme = options.site_url, old.sitemap_url_scheme or "{link}"
    if base is None or base == LOCAL_SITE:
        return options, Legacy(), []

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
            "sitemap_locales has no effect, since the addresses do not depend on the language. "
            'Set sitemap_url_scheme, for example to "{lang}{link}", or set sitemap_languages.'
        )
        messages.append(notice("locales-unused", text))
    overruled = bool(old.site_url or old.sitemap_url_scheme) and app.config.html_baseurl
    canonical_base = app.config.html_baseurl.rstrip("/") + "/" if overruled else None
    options = replace(options, site_url=site_url, languages=options.languages or languages)
    return options, Legacy(old.sitemap_excludes, before, after, canonical_base), messages


def _expand(base: str, scheme: str, language: str, version: object) -> tuple[str, str, str]:
    """The folder that a scheme names, and the text before and after the link inside it."""
    try:
        fields = {"lang": f"{language}/", "version": f"{version}/" if version else ""}
        start, after = scheme.format(link="\0", **fields).split("\0")
        folder, slash, before = start.lstrip("/").rpartition("/")
        return site_root(base + folder + slash), before, after
    except (KeyError, IndexError, AttributeError, ValueError):
        raise SitemapError(
            f"sitemap_url_scheme: {scheme!r} is not accepted; use {{link}} once, with {{lang}} and "
            "{version} if needed.",
            "bad-option",
        ) from None


def adapt(page: Page, legacy: Legacy) -> Page:
    link = link_to(page.path) if page.link is None else page.link
    excluded = any(fnmatch(path_of(link), pattern) for pattern in legacy.excludes)
    return replace(
        page,
        link=legacy.before + link + legacy.after,
        omit="excluded" if excluded else page.omit,
        alias=resolve(legacy.canonical_base, f"./{link}") if legacy.canonical_base else None,
    )
