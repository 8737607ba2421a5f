"""Write single files safely."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitemap_ext._messages import SitemapError


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn the file system's refusal into an error for the user."""
    try:
        yield
    except OSError as error:
        raise SitemapError(
            f"Could not write to {place}: {error.strerror or error}. Check that the folder is "
            "writable and that the disk has room, then run again.",
            "write-failed",
        ) from None


def write_file(path: Path, data: bytes) -> None:
    """Replace one file. An unchanged file is left alone, so that it wakes no file watcher."""
    with writing(path):
        if path.is_file() and path.read_bytes() == data:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".{path.name}.tmp")
        try:
            temporary.unlink(missing_ok=True)
            temporary.write_bytes(data)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
