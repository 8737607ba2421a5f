"""mkdocs-static-i18n: it builds the site again for each language, with the same plugins."""

from typing import Any

from msgspec.structs import replace

from sitemap_ext import Page


def is_building_a_translation(config: Any) -> bool:
    return bool(getattr(config.plugins.get("i18n"), "building", False))


def localised(page: Page, file: Any) -> Page:
    """Give a page its language and its translations, or leave it out if it is a fallback."""
    if not hasattr(file, "locale"):
        return page
    language = file.locale_alternate_of
    if file.locale != language and page.path.startswith(f"{language}/"):
        return replace(page, omit="fallback")
    if page.path.removeprefix(f"{language}/") in ("404.html", "404/index.html"):
        return replace(page, omit="helper")
    translations = {
        locale: other.url for locale, other in file.alternates.items() if other.locale == locale
    }
    return replace(page, language=language, translations=translations if page.rendered else {})
