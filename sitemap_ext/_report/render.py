"""Write a report as JSON, or as one HTML file."""

from importlib.resources import files

import msgspec

from sitemap_ext._model import Omitted
from sitemap_ext._report import Report
from sitemap_ext._text import encodable


def render_report(report: Report, suffix: str) -> bytes:
    """JSON, or one HTML file that carries the same JSON and needs nothing else."""
    data = msgspec.json.encode(_printable(msgspec.to_builtins(report)))
    if suffix.lower() == ".json":
        return msgspec.json.format(data) + b"\n"
    labels = msgspec.json.encode({reason.key: reason.label for reason in Omitted})
    template = files(__package__).joinpath("report.html").read_bytes()
    # No page's text can close the script element that holds it.
    return template.replace(b"__REASONS__", labels).replace(
        b"__REPORT__", data.replace(b"<", b"\\u003c")
    )


def _printable(value: object) -> object:
    """File names need not be valid Unicode, but JSON must be."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return encodable(value) if isinstance(value, str) else value
