"""What submitting is like at every search engine."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import quote_plus, urlsplit

from sitemap_ext._deploy.http import NoAnswer, Reply, request
from sitemap_ext._deploy.read.reader import Unreadable
from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.urls import normalise


@dataclass
class Outcome:
    accepted: list[str] = field(default_factory=list)
    #: The cause and its remedy, to the addresses that it kept from being accepted.
    refused: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def refuse(self, cause: str, urls: Sequence[str]) -> None:
        if urls:
            self.refused.setdefault(cause, []).extend(urls)

    def refusals(self) -> Iterator[str]:
        for cause, urls in self.refused.items():
            yield from (f"not accepted {url}" for url in urls)
            yield f"  {cause}"

    def as_text(self, engine: str) -> str:
        refused = sum(map(len, self.refused.values()))
        totals = f"{engine} accepted {len(self.accepted):,}; {refused:,} not accepted"
        summary = f"sitemap-ext: {totals if refused or self.accepted else 'nothing to submit'}"
        accepted = (f"accepted {url}" for url in self.accepted)
        return "\n".join([*accepted, *self.refusals(), *self.notes, summary])


class Refusal(Exception):
    """A cause and its remedy."""


class Engine(ABC):
    """What the three services have in common: an endpoint, a secret, and replies to explain."""

    name: str
    default_endpoint: str
    variable: str
    secret_form = r"^[!-~]+$"
    where_from: str
    causes: ClassVar[Mapping[int, str]]

    def __init__(self, site_url: str, endpoint: str | None, timeout: float) -> None:
        self.site_url = site_url
        self.timeout = timeout
        try:
            self.endpoint = normalise(endpoint or self.default_endpoint)
        except ValueError as error:
            raise SitemapError(f"--endpoint {error}.", "bad-option") from None
        if urlsplit(self.endpoint).path == "/":
            self.endpoint = self.endpoint[:-1] + urlsplit(self.default_endpoint).path

    @property
    def secret(self) -> str:
        value = os.environ.get(self.variable, "").strip()
        if not re.match(self.secret_form, value):
            problem = "does not have the right form" if value else "is not set"
            raise SitemapError(f"{self.variable} {problem}. {self.where_from}", "no-secret")
        return value

    @abstractmethod
    def send(self, urls: Sequence[str], outcome: Outcome) -> None:
        """Put each address into `outcome`, as accepted or as refused."""

    def _request(self, method: str, url: str, body: bytes | None, headers: dict[str, str]) -> Reply:
        try:
            return request(method, url, self.timeout, body, headers)
        except (NoAnswer, Unreadable) as error:
            raise Refusal(f"No answer: {error}. Check the network and run again.") from None

    def _refusal(self, reply: Reply, said: object = None, cause: str | None = None) -> Refusal:
        cause = cause or self.causes.get(reply.status)
        if reply.status == 429:
            pause = f"in {reply.retry_after:.0f} seconds" if reply.retry_after else "later"
            cause = f"Too many requests. Run again {pause}."
        elif reply.status >= 500:
            cause = "The service is failing. Run again later."
        words = str(said or "")
        for form in (self.secret, quote_plus(self.secret)):
            words = words.replace(form, "***")
        quoted = f" ({' '.join(words.split())[:200]})" if words else ""
        cause = cause or "That is no documented reply. Check --endpoint."
        return Refusal(f"{self.name} answered {reply.status}{quoted}. {cause}")


def json_of(reply: Reply) -> dict[str, Any]:
    try:
        data = json.loads(reply.body)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
