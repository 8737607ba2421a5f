"""Read the last deploy's manifest from the places that the `previous` option names."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._dates.manifest import DamagedManifest, Manifest, manifest_name, parse_manifest
from sitemap_ext._generators import mike
from sitemap_ext._html.head import parse_page
from sitemap_ext._messages import Message, notice, warning
from sitemap_ext._options.previous import LIVE, VARIABLE, is_url
from sitemap_ext._protocol.urls import folder_of, link_to, resolve
from sitemap_ext._site.sitemaps.reader import Unreadable, decompressed, parse_sitemap, read_limited

_TIMEOUT = 30
_FRESH = {"Cache-Control": "no-cache", "Pragma": "no-cache"}
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


class Found(NamedTuple):
    """What one place gave."""

    place: str
    manifest: Manifest | None = None
    #: Why the place could not be read. None if it could, even if it has no manifest.
    problem: str | None = None


class LastDeploy(NamedTuple):
    manifest: Manifest | None
    messages: list[Message]


class PreviousReader:
    """Reads local places at once, before the generator cleans them, and URLs when asked."""

    def __init__(self, places: Sequence[str], root: Path, output: Path, filename: str) -> None:
        self._places = places
        self._filename = filename
        self._name = manifest_name(filename)
        self._local = {
            place: self._read_file(root / os.path.expanduser(place))
            for place in places
            if place != LIVE and not is_url(place)
        }
        if all(found.place != str(output / self._name) for found in self._local.values()):
            # This raises if the build is about to replace a manifest from a newer release.
            self._read_file(output)

    def read(self, site_url: str, *, offline: bool) -> LastDeploy | None:
        """Take the first manifest, and report each place before it that could not be read.

        Offline, no URL is read, and the result is None if there is then nothing to compare with.
        """
        tried: list[Found] = []
        for found in self._each_place(site_url, offline):
            tried.append(found)
            if found.manifest:
                break
        manifest = tried[-1].manifest if tried else None
        if failures := [f"{each.place}: {each.problem}" for each in tried if each.problem]:
            return LastDeploy(manifest, [_unreadable_warning(failures, manifest is not None)])
        if manifest or offline:
            return LastDeploy(manifest, []) if manifest else None
        places = " or ".join(each.place for each in tried)
        cause = f"There is no manifest at {places}" if tried else f"{VARIABLE} is none"
        text = (
            f"{cause}, so this is a first deploy and the dates come from git. Publish "
            f"{self._name} with the site, and later deploys will need no git history."
        )
        return LastDeploy(None, [notice("first-deploy", text)])

    def _each_place(self, site_url: str, offline: bool) -> Iterator[Found]:
        for place in self._places:
            if place in self._local:
                yield self._local[place]
            elif offline:
                continue
            elif place != LIVE:
                yield self._read_url(place)
            elif version := mike.building_version():
                yield from self._read_versions(mike.split_site_url(site_url)[0], version)
            else:
                yield self._read_url(site_url)

    def _read_versions(self, root: str, version: str) -> Iterator[Found]:
        """Try the version's own directory, and then that of mike's default version."""
        from sitemap_ext._site.http import get

        yield (own := self._read_url(root + version))
        if own.problem:
            return
        try:
            home = get(root, _TIMEOUT, _FRESH)
        except Unreadable as error:
            yield Found(root, problem=_fetch_problem(error))
            return
        if home.status not in (200, 404, 410):
            yield Found(root, problem=f"the server answered {home.status}")
        elif home.status == 200:
            # mike keeps the default version only as the target of the redirect at the root. If
            # the server itself redirects, the canonical URL names the version that it led to.
            head, _ = parse_page(home.body)
            default = resolve(root, head.refresh or next(iter(head.canonicals), "")) or root
            if default.startswith(root) and default not in (root, root + version):
                yield self._read_url(default.removesuffix("index.html"))

    def _read_file(self, path: Path) -> Found:
        path = path / self._name if path.is_dir() else path
        try:
            if path.exists() and not path.is_file():
                return Found(str(path), problem="it is not a regular file")
            with path.open("rb") as file:
                data = decompressed(read_limited(file))
            return Found(str(path), parse_manifest(data, str(path)))
        except (FileNotFoundError, NotADirectoryError):
            return Found(str(path))
        except OSError as error:
            return Found(str(path), problem=str(error.strerror))
        except (Unreadable, DamagedManifest) as error:
            return Found(str(path), problem=str(error))

    def _read_url(self, url: str) -> Found:
        from sitemap_ext._site.http import get

        path, mark, query = url.partition("?")
        if not path.lower().endswith(".json"):
            path = f"{path.rstrip('/')}/{link_to(self._name)}"
        # The query may hold a token, so messages name only the path.
        try:
            reply = get(path + mark + query, _TIMEOUT, _FRESH)
            if reply.status in (404, 410):
                return Found(path)
            # A storage service sends a file that was uploaded compressed as it is.
            body = decompressed(reply.body) if reply.status == 200 else b""
            is_page = bool(_HTML.match(body))
            if reply.status == 200 and not is_page:
                return Found(path, parse_manifest(body, path))
        except (Unreadable, DamagedManifest) as error:
            return Found(path, problem=_fetch_problem(error))
        # Some hosts answer like this for every missing file. A readable sitemap shows that the
        # site is up and needs no login.
        if (is_page or reply.status == 403) and self._has_sitemap(folder_of(path), mark + query):
            return Found(path)
        answer = "an HTML page, such as a login page" if is_page else reply.status
        return Found(path, problem=f"the server answered with {answer}")

    def _has_sitemap(self, directory: str, query: str) -> bool:
        from sitemap_ext._site.http import get

        for name in dict.fromkeys(("sitemap.xml", self._filename)):
            try:
                reply = get(directory + link_to(name) + query, _TIMEOUT, _FRESH)
                if reply.status == 200 and parse_sitemap(reply.body).kind != "text":
                    return True
            except Unreadable:
                continue
        return False


def _fetch_problem(error: Exception) -> str:
    """Return an error's text without any URL's query and without the advice to raise --timeout.

    A query may hold a token, and a build has no --timeout flag.
    """
    from sitemap_ext._site.http import TIMEOUT_FIX

    return re.sub(r"\?[^\s,;]+", "", str(error)).removesuffix(TIMEOUT_FIX)


def _unreadable_warning(failures: Sequence[str], has_fallback: bool) -> Message:
    result = "uses a later place in previous" if has_fallback else "is made like a first deploy"
    text = (
        f"Could not read the last deploy's manifest, so this build {result}. Publishing it could "
        "lose the site's dates. Build again when the manifest can be read, or set "
        f"{VARIABLE}=none to start afresh:"
    )
    return warning("previous-unreadable", text, failures)
