"""Render a report as JSON, or as one HTML file."""

import re
from collections.abc import Iterable
from importlib.resources import files

import msgspec

from sitemap_ext._model import Omitted, Undated
from sitemap_ext._model.reasons import Reason
from sitemap_ext._report import Report
from sitemap_ext._text import encodable


def render_report(report: Report, suffix: str) -> bytes:
    """Render JSON if `suffix` is `.json`, and otherwise an HTML page that needs no other file."""
    data = _encodable(msgspec.to_builtins(report))
    if suffix.lower() == ".json":
        return msgspec.json.format(msgspec.json.encode(data)) + b"\n"
    reasons = {"omitted": _describe(Omitted), "undated": _describe(Undated)}
    parts = {
        b"STYLE": _resource("report.css"),
        b"SCRIPT": _resource("report.js"),
        b"REASONS": _script_json(reasons),
        b"REPORT": _script_json(data),
    }
    # One pass, so that a page's text is never taken for a placeholder.
    return re.sub(rb"__([A-Z]+)__", lambda match: parts[match[1]], _resource("report.html"))


def _resource(name: str) -> bytes:
    return files(__package__).joinpath(name).read_bytes()


def _describe(reasons: Iterable[Reason]) -> dict[str, dict[str, str]]:
    fields = ("label", "plural", "explanation", "fix")
    return {reason.key: {name: getattr(reason, name) for name in fields} for reason in reasons}


def _script_json(value: object) -> bytes:
    """Encode JSON so that no text in it can close the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


def _encodable(value: object) -> object:
    """Escape the undecodable bytes of file names, because JSON must be valid Unicode."""
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return encodable(value) if isinstance(value, str) else value
