"""Users' text in a form that any output can hold."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """One line of text, without the characters that XML 1.0 cannot hold."""
    return " ".join(_NOT_XML.sub("", " ".join(text.split())).split())


def printable(text: str) -> str:
    """Text for a log or a report: control characters and stray bytes are shown, not obeyed."""
    return _NOT_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
