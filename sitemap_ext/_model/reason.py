"""The common form of the reasons why a page is left out or has no date."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum


class Reason(Enum):
    """A reason, declared with all the words that the log, the report and the manual use for it."""

    def __init__(self, key: str, label: str | tuple[str, str], explanation: str, fix: str) -> None:
        #: The stable name in the JSON report.
        self.key = key
        #: The words that follow a number in the summary line, for one page and for several.
        self.label, self.plural = (label, label) if isinstance(label, str) else label
        self.explanation = explanation
        self.fix = fix


def count_reasons(reasons: Iterable[Reason]) -> str:
    """Count the reasons in words, the most frequent first: "2 redirects, 1 noindex"."""
    ranked = sorted(Counter(reasons).items(), key=lambda pair: (-pair[1], pair[0].key))
    return ", ".join(
        f"{number:,} {reason.label if number == 1 else reason.plural}" for reason, number in ranked
    )
