"""Normalise URLs, convert between URLs and file names, and tell when two name the same page."""

import os
import re
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

#: The site URL of a build that is not published. It stands for an empty URL, or for only a path.
LOCAL_SITE = "/"
#: Stands for the site URL where nothing says where a site is published. It is never printed.
UNKNOWN_SITE = "https://site.invalid/"

_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_NEEDS_NO_ENCODING = re.compile(r"[A-Za-z0-9._~/-]*").fullmatch
_NEEDS_ENCODING = re.compile(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9._~!$&'()*+,;=:@/?%-]+|%")
_ABSOLUTE = re.compile(r"(https?)://([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.I | re.S | re.A)
_HOST = re.compile(r"[a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\]")
_SESSION_NAME = r"(?:jsessionid|phpsessid|sessionid|session_id|aspsessionid\w*|cfid|cftoken)"
_SESSION_IN_PATH = re.compile(rf";{_SESSION_NAME}=[^/;]*", re.I)
_SESSION_IN_QUERY = re.compile(rf"{_SESSION_NAME}=", re.I)
_PAGE_ENDING = re.compile(r"(?:/index(?:\.html?)?|\.x?html?|/)\Z")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")

#: The form of a path below a site's URL that `normalise` would not change.
PLAIN_PATH = r"[A-Za-z0-9_~/-]*+(?:(?<=[^/])\.[A-Za-z0-9_~/-]*+)*+"
#: Matches most URLs that are in normal form, and none that is not.
is_plain_url = re.compile(
    r"https?://[a-z0-9][a-z0-9.-]*+/"
    r"(?:[A-Za-z0-9_~/-]++|(?<!/)\.|%[89A-F][0-9A-F]|%20)*+"
).fullmatch


def _encode(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] != "%" or text == "%":
        return quote(text, safe="", errors="surrogateescape")
    character = chr(int(text[1:], 16))
    return character if _UNRESERVED.match(character) else text.upper()


@lru_cache(maxsize=256)
def _origin(scheme: str, authority: str) -> str:
    if "@" in authority:
        raise ValueError("holds a user name or password")
    try:
        parts = urlsplit(f"//{authority}")
        host, port = parts.hostname or "", parts.port
        if not host.isascii():
            import idna

            host = idna.encode(host, uts46=True).decode("ascii")
    except ValueError:
        raise ValueError("has an invalid host name or port") from None
    if ":" in host:
        host = f"[{host}]"
    if not _HOST.fullmatch(host):
        raise ValueError("has no valid host name")
    default_port = 443 if scheme == "https" else 80
    return f"{scheme}://{host}" if port in (None, default_port) else f"{scheme}://{host}:{port}"


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def normalise(url: str) -> str:
    """Return an absolute URL in normal form: encoded once, with no fragment or session identifier.

    Raise ValueError with words that can follow the URL in a sentence.
    """
    return url if is_plain_url(url) else normalise_in_full(url)


def normalise_in_full(url: str) -> str:
    """Do every step of `normalise`, even for a URL that is in normal form already."""
    match = _ABSOLUTE.fullmatch(url.strip())
    if not match:
        raise ValueError("is not a full URL that starts with https:// or http://")
    scheme, authority, path, query = match.groups("")
    origin = _origin(scheme.lower(), authority)
    try:
        path, query = _NEEDS_ENCODING.sub(_encode, path), _NEEDS_ENCODING.sub(_encode, query)
    except UnicodeError:
        raise ValueError("is not valid Unicode") from None
    path = _without_dot_segments(_SESSION_IN_PATH.sub("", path) or "/")
    query = "&".join(part for part in query.split("&") if not _SESSION_IN_QUERY.match(part))
    return f"{origin}{path}?{query}" if query else origin + path


def resolve(base: str, link: str) -> str | None:
    """Return where a link on the page at `base` leads, or None if that is not a web URL."""
    try:
        link = link.strip()
        return normalise(link if _ABSOLUTE.match(link) else urljoin(base, link))
    except ValueError:
        return None


def has_session(url: str) -> bool:
    path, _, query = url.partition("?")
    return bool(_SESSION_IN_PATH.search(path)) or any(
        map(_SESSION_IN_QUERY.match, query.split("&"))
    )


def is_absolute(link: str) -> bool:
    return bool(_SCHEME.match(link)) or link.startswith("//")


def site_root(url: str) -> str:
    """Return a site URL in normal form, ending in one slash. Raise ValueError for a bad one."""
    url = url.strip()
    if "://" not in url:
        rest = re.sub(r"^(?:https?(?::/*|/+)|/+)", "", url, flags=re.I)
        if url.startswith("/") and not url.startswith("//"):
            rest = f"example.com/{rest}"
        raise ValueError(f"has no scheme; write 'https://{rest.rstrip('/')}/'")
    root = normalise(url)
    if "?" in root or "#" in url:
        raise ValueError("must name a directory, with no '?' or '#'")
    return root.removesuffix("/index.html").rstrip("/") + "/"


def site_root_or_local(url: str) -> str:
    """Like `site_root`, but return LOCAL_SITE for a URL that is empty or only a path."""
    is_path = re.fullmatch(r"(?:\.{0,2}/(?!/).*|\.{0,2})", url.strip())
    return LOCAL_SITE if is_path else site_root(url)


def without_credentials(text: str) -> str:
    """Hide the user name and password of every URL in a text, so that it is safe to log."""
    return re.sub(r"(?<=://)[^/\s]*@", "***@", text)


def origin_of(url: str) -> str:
    """Return the scheme and host of a normalised URL, ending in a slash."""
    return url[: url.index("/", len("https://")) + 1]


def is_loopback(url: str) -> bool:
    """Tell whether a URL in normal form names the machine that opens it."""
    this_machine = r"(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?"
    return bool(re.fullmatch(this_machine, urlsplit(url).hostname or ""))


def folder_of(url: str) -> str:
    """Return the URL of the directory that holds a page or a file."""
    return url.partition("?")[0].rpartition("/")[0] + "/"


def link_to(path: str, *, folders: bool = False) -> str:
    """Return the relative URL of a file in the site. `folders` drops a final index.html."""
    link = path if _NEEDS_NO_ENCODING(path) else quote(os.fsencode(path))
    return restyle(link, "directory") if folders else link


def path_of(link: str) -> str:
    """Return the file path that a relative URL spells."""
    return unquote(link.partition("?")[0], errors="surrogateescape")


def restyle(url: str, style: str) -> str:
    """Convert an absolute or relative URL to the given `url_style`."""
    if style == "host":
        return url
    folder, slash, name = url.rpartition("/")
    if name in ("index.html", "index"):
        return folder + slash
    return url.removesuffix(".html") if style == "bare" else url


def page_key(url: str) -> str:
    """Return a key that ignores `index.html`, an HTML suffix, a final slash and encoding."""
    path, mark, query = url.partition("?")
    return path_key(path_of(path)) + mark + query


def path_key(path: str) -> str:
    """Do what `page_key` does, for a path that starts with a slash and is not encoded."""
    return _PAGE_ENDING.sub("", path)


def same_page(one: str, other: str) -> bool:
    """Tell whether two normalised URLs are spellings of one page."""
    return one == other or page_key(one) == page_key(other)


def files_behind(path: str) -> tuple[str, ...]:
    """Return the files that a static host may serve for a decoded path, the likeliest first."""
    if not path or path.endswith("/"):
        return f"{path}index.html", f"{path}index.htm"
    return path, f"{path}.html", f"{path}/index.html"


def is_html(path: str) -> bool:
    return path.lower().endswith((".html", ".htm", ".xhtml"))


def without_query(url: str) -> str:
    """Return a URL with its query masked."""
    path, mark, _ = url.partition("?")
    return f"{path}?***" if mark else path
