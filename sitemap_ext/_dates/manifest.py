"""The manifest: what each page of a deploy looked like, and its date.

It is stored user data. Every later release must read every format that was ever written.
"""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from sitemap_ext._messages import SitemapError

FORMAT = 1
#: Raise this with every change that gives some page another fingerprint.
FINGERPRINT_VERSION = 1

_Time = Annotated[datetime, Meta(tz=True)]


class DamagedManifest(ValueError):
    """The data is not a manifest. The text says what is wrong with it."""


class PageState(Struct, frozen=True, omit_defaults=True):
    fingerprint: str
    #: A digest of the files that the page is made from. Empty if none is known.
    files: str = ""
    lastmod: _Time | None = None
    #: For a page that shows the day or the commit of its build: its fingerprint without them.
    unstamped: str = ""
    #: In how many deploys in a row the page has changed although its files did not.
    streak: int = 0
    #: The ids that links may point to, in the page's order. None if they are not known.
    anchors: tuple[str, ...] | None = None

    def shows_the_same(self, other: "PageState") -> bool:
        """Tell whether two pages have the same content, apart from their build's day or commit."""
        same_without_stamps = bool(self.unstamped) and self.unstamped == other.unstamped
        return same_without_stamps or self.fingerprint == other.fingerprint


class _Versions(Struct, frozen=True):
    format: Annotated[int, Meta(ge=1)]
    fingerprint_version: int = 0


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    fingerprint_version: int = FINGERPRINT_VERSION
    #: A digest of the `content_ignore` option.
    content_ignore: str = ""
    site_url: str
    #: No date in the manifest is later than this, and every change after it gets a later one.
    deployed: _Time | None = None
    #: A digest of the site's configuration and hooks.
    config: str = ""
    #: The commit that was built, and its committer date. None if they are not known.
    commit: str | None = None
    commit_time: _Time | None = None
    #: The sources of the redirects that lead to a listed page. None if they are not known.
    redirects: tuple[str, ...] | None = None
    #: By the page's URL below the site URL.
    pages: dict[str, PageState]

    @property
    def scheme(self) -> tuple[int, str]:
        """Two manifests' fingerprints can be compared only if this is equal."""
        return self.fingerprint_version, self.content_ignore


def manifest_name(filename: str) -> str:
    """Return the manifest's file name for a value of the `filename` option."""
    return f"{filename[: -len('.xml')]}-manifest.json"


def parse_manifest(data: bytes, place: str = "The manifest") -> Manifest:
    """Parse a manifest. Raise DamagedManifest, or SitemapError if a newer release wrote it."""
    try:
        text = data.decode("utf-8-sig")
        versions = msgspec.json.decode(text, type=_Versions)
        if versions.format > FORMAT or versions.fingerprint_version > FINGERPRINT_VERSION:
            raise SitemapError(
                f"{place} was written by a newer release of sitemap-ext, and replacing it would "
                "lose the site's dates. Upgrade sitemap-ext.",
                "newer-manifest",
            )
        return msgspec.json.decode(text, type=Manifest)
    except (UnicodeDecodeError, msgspec.DecodeError, RecursionError) as error:
        raise DamagedManifest(f"it is damaged or is not a manifest ({error})") from None


def render_manifest(manifest: Manifest) -> bytes:
    """Write a manifest with one line for each page, so that it is easy to compare."""
    encode = msgspec.json.Encoder().encode
    head = encode(msgspec.structs.replace(manifest, pages={})).removesuffix(b"}}")
    lines = (b"\n%b:%b" % (encode(url), encode(page)) for url, page in manifest.pages.items())
    return head + b",".join(lines) + b"\n}}\n"
