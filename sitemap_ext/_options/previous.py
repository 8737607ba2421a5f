"""The values of the `previous` option."""

import os
import re

from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.urls import normalise

LIVE = "live"
VARIABLE = "SITEMAP_EXT_PREVIOUS"


def is_url(place: str) -> bool:
    return "://" in place


def parse_places(given: tuple[str, ...]) -> tuple[str, ...]:
    """Give each place its normal form, and drop "none". Raise ValueError for a bad one."""
    places = []
    for place in given:
        word = place.lower()
        if word in ("true", "yes", "on"):
            raise ValueError("is not a place; use live, a URL or a path")
        # A query may hold a token, which a message about a missing path would print.
        if re.match(r"https?:/?[^/]|www\.", word) or ("?" in word and not is_url(word)):
            raise ValueError("is not a full URL; start it with https://")
        if word not in ("", "none", "false", "no", "off"):
            places.append(LIVE if word == LIVE else normalise(place) if is_url(place) else place)
    return tuple(places)


def places_to_read(option: tuple[str, ...]) -> tuple[str, ...] | None:
    """Apply the environment variable to the option. Return None if `previous` is not in use."""
    if not (override := os.environ.get(VARIABLE, "").strip()):
        return option or None
    try:
        places = parse_places((override,))
    except ValueError as error:
        raise SitemapError(f"{VARIABLE} {error}.", "bad-option") from None
    return places if places or option else None
