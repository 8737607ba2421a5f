"""What happened to each URL of a submission."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sitemap_ext._text import printable

#: "unknown" means that the URL was sent, but no reply says whether it was accepted.
Status = Literal["rejected", "unknown", "not sent"]


class NotAccepted(Exception):
    """A request was not accepted. The text gives the cause and the fix."""

    def __init__(self, status: Status, text: str) -> None:
        super().__init__(text)
        self.status = status


@dataclass
class Submission:
    accepted: list[str] = field(default_factory=list)
    #: The other URLs, by their status and by the text that gives the cause and the fix.
    failed: dict[tuple[Status, str], list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def fail(self, status: Status, cause: str, urls: Sequence[str]) -> None:
        if urls:
            self.failed.setdefault((status, cause), []).extend(urls)

    def without_status(self, urls: Sequence[str]) -> list[str]:
        """Return those of the URLs that are neither accepted nor failed yet."""
        known = set(self.accepted).union(*self.failed.values())
        return [url for url in urls if url not in known]

    def failure_lines(self) -> Iterator[str]:
        for (status, cause), urls in self.failed.items():
            yield from (f"{status} {url}" for url in urls)
            yield f"  {printable(cause)}"

    def as_text(self, engine: str) -> str:
        accepted = (f"accepted {url}" for url in self.accepted)
        totals = self._totals(engine) if self.accepted or self.failed else "nothing to submit"
        return "\n".join([*accepted, *self.failure_lines(), *self.notes, f"sitemap-ext: {totals}"])

    def _totals(self, engine: str) -> str:
        rejected, unknown, unsent = (
            sum(len(urls) for (status, _), urls in self.failed.items() if status == wanted)
            for wanted in ("rejected", "unknown", "not sent")
        )
        text = f"{engine} accepted {len(self.accepted):,}; {rejected + unsent:,} not accepted"
        counts = {"rejected": rejected, "not sent": unsent}
        if parts := [f"{number:,} {status}" for status, number in counts.items() if number]:
            text += f" ({', '.join(parts)})"
        return f"{text}; {unknown:,} sent, outcome unknown" if unknown else text
