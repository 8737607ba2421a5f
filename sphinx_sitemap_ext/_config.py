"""Read the options from conf.py."""

import sys
from collections.abc import Mapping
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from sphinx.application import Sphinx

from sitemap_ext import Message, Options, SitemapError
from sitemap_ext.host import find_site_url, parse_options
from sphinx_sitemap_ext import _legacy, _multiversion

PREFIX = "sitemap_"
#: These options change the pages, so Sphinx must write them again.
_IN_PAGES = ("sitemap_url_style", "sitemap_page_dates")
_SECRETS = ("previous", "indexnow_key")
_DEFAULTS = asdict(Options())


class Settings(NamedTuple):
    options: Options
    legacy: _legacy.Legacy
    messages: list[Message]


def register(app: Sphinx) -> None:
    # Sphinx checks a value against the type of its default, and converts -D by it. The core does
    # both better, so all but lists are registered as None, which also means "not set".
    defaults = {
        PREFIX + name: list(default) if isinstance(default, tuple) else None
        for name, default in _DEFAULTS.items()
    }
    for name, default in (defaults | _legacy.default_settings()).items():
        if name not in app.config:
            app.add_config_value(name, default, "html" if name in _IN_PAGES else "", Any)


def _value(app: Sphinx, name: str) -> object:
    value = app.config[name]
    is_list = name in ("sitemap_excludes", "sitemap_locales") or isinstance(
        _DEFAULTS.get(name.removeprefix(PREFIX)), tuple
    )
    if is_list and name in app.config.overrides and isinstance(value, str | list):
        items = value.split(",") if isinstance(value, str) else value
        return [item for item in items if item != ""]
    return value


def _typed_names(app: Sphinx) -> list[str]:
    """Return the names that conf.py or a -D flag sets."""
    return [*getattr(app.config, "_raw_config", ()), *app.config.overrides]


def _reject_misspellings(app: Sphinx) -> None:
    """Raise for a name that is close to an option's, since Sphinx would ignore it silently."""
    known = [*_DEFAULTS, *(name.removeprefix(PREFIX) for name in _legacy.default_settings())]
    for name in _typed_names(app):
        if name.lower().startswith(PREFIX) and name not in app.config and "." not in name:
            if guess := get_close_matches(name.lower().removeprefix(PREFIX), known, 1, 0.8):
                text = f"{name} is not a known name; did you mean {PREFIX}{guess[0]}?"
                raise SitemapError(text, "bad-option")


def take_secrets(app: Sphinx) -> dict[str, object]:
    """Remove the options that may hold a token from the configuration, and return them.

    Sphinx saves its configuration with the doctrees, which many sites publish by accident.
    """
    secrets = {name: _value(app, PREFIX + name) for name in _SECRETS}
    for name in _SECRETS:
        app.config[PREFIX + name] = None
        app.config.overrides.pop(PREFIX + name, None)
    return secrets


def read_settings(app: Sphinx, secrets: Mapping[str, object]) -> Settings:
    _reject_misspellings(app)
    values = {name: _value(app, PREFIX + name) for name in _DEFAULTS}
    values |= {name: value for name, value in secrets.items() if values[name] is None}
    options = parse_options(values, PREFIX)
    if _is_watched_by_autobuild():
        options = replace(options, report=None)
    version = _multiversion.building_version(app)
    old = {name: _value(app, name) for name in _legacy.default_settings()}
    # An empty html_baseurl is Sphinx's default. Written out, it means a local build.
    unset = "" if "html_baseurl" in _typed_names(app) else None
    base = find_site_url(
        {
            "sitemap_site_url": options.site_url,
            "site_url": app.config.site_url,
            "html_baseurl": app.config.html_baseurl or unset,
        },
        None if version else Path(app.outdir),
    )
    if base not in (None, "/") and "{version}" not in str(old["sitemap_url_scheme"]):
        base = _multiversion.with_version(str(base), version)
    return Settings(*_legacy.apply(app, old, replace(options, site_url=base)))


def _is_watched_by_autobuild() -> bool:
    """Recognise a build by sphinx-autobuild, in which a new report would start the next build.

    It sets no variable, but nothing else starts Sphinx with these words.
    """
    return sys.orig_argv[1:4] == ["-m", "sphinx", "build"] and bool(find_spec("sphinx_autobuild"))


def canonical_base(app: Sphinx, options: Options) -> str:
    """Return the URL that the pages' canonical tags start with."""
    base = _legacy.base_url(app)
    # An html_baseurl that is only a path gives way to the platform's URL.
    site_url = options.site_url or ""
    return site_url if "://" in site_url and "://" not in base else base
