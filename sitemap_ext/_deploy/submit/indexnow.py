"""IndexNow, which Bing, Yandex, Naver, Seznam and Yep share."""

import json
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlsplit

from sitemap_ext._deploy.submit.engine import Engine, Outcome, Refusal, json_of
from sitemap_ext._progress import track
from sitemap_ext._protocol.limits import INDEXNOW_KEY_FORM

_BATCH = 10_000


class IndexNow(Engine):
    name = "IndexNow"
    default_endpoint = "https://api.indexnow.org/indexnow"
    variable = "INDEXNOW_KEY"
    secret_form = INDEXNOW_KEY_FORM
    where_from = "Set it to the indexnow_key of the build: 8 to 128 letters, digits and hyphens."
    causes: ClassVar = {
        400: "The request was not understood. Check the addresses and --endpoint.",
        403: (
            "The key was not accepted. Build with indexnow_key set to the same key, and submit "
            "only after its file is published."
        ),
        422: "The addresses do not belong to the key's host and folder. Check --site-url.",
    }

    def send(self, urls: Sequence[str], outcome: Outcome) -> None:
        fields = {
            "host": urlsplit(self.site_url).netloc,
            "key": self.secret,
            "keyLocation": f"{self.site_url}{self.secret}.txt",
        }
        headers = {"Content-Type": "application/json; charset=utf-8"}
        for start in track(range(0, len(urls), _BATCH), "Submitting", worth_a_bar=2):
            batch = urls[start : start + _BATCH]
            try:
                body = json.dumps({**fields, "urlList": batch}).encode()
                reply = self._request("POST", self.endpoint, body, headers)
                if reply.status not in (200, 202):
                    raise self._refusal(reply, json_of(reply).get("message"))
            except Refusal as refusal:
                outcome.refuse(str(refusal), urls[start:])
                return
            outcome.accepted += batch
            if reply.status == 202 and not outcome.notes:
                outcome.notes.append(
                    "The key check is pending (202), so keep the key file published."
                )
