"""Short digests of texts and files."""

import hashlib
import os
from collections.abc import Iterable

#: A larger file is hashed as it is, without reading all of it into memory.
_LARGEST_TEXT = 1 << 23


def digest(*texts: str) -> str:
    data = "\0".join(texts).encode(errors="surrogatepass")
    return hashlib.sha256(data).hexdigest()[:16]


class FileDigests:
    """Hashes each file once. Line endings do not count, since they vary between checkouts."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of(self, paths: Iterable[str | os.PathLike[str]]) -> str:
        """Return one digest for the files' contents, whatever their names and order.

        It is empty if none of the files exists.
        """
        found = sorted(set(filter(None, (self._file(os.fspath(path)) for path in paths))))
        return digest(*found) if found else ""

    def _file(self, path: str) -> str:
        if path not in self._known:
            self._known[path] = _hash_file(path) if os.path.isfile(path) else ""
        return self._known[path]


def _hash_file(path: str) -> str:
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > _LARGEST_TEXT:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
