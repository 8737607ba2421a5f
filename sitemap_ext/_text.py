"""Make users' text safe for XML, reports and logs."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
# GitHub Actions obeys "::name" at the start of a line. It and Azure Pipelines obey "##[name" and
# "##vso[name" anywhere in a line.
_CI_COMMAND = re.compile(r"^(\s*):(?=:)|#(?=#(?:vso)?\[)", re.I)


def xml_text(text: str) -> str:
    """Return the text as one line, without the characters that XML 1.0 cannot hold."""
    return " ".join(_NOT_XML.sub("", " ".join(text.split())).split())


def _escaped(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def encodable(text: str) -> str:
    """Escape control characters and the undecodable bytes of file names, but keep line breaks."""
    return _NOT_XML.sub(_escaped, text)


def printable(text: str) -> str:
    """Return the text as one log line that neither a terminal nor a CI service will obey."""
    line = _LINE_BREAK.sub(_escaped, encodable(text))
    return _CI_COMMAND.sub(lambda match: f"{match[0][:-1]}\\x{ord(match[0][-1]):x}", line)
