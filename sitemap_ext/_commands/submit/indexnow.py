"""IndexNow, which Bing, Yandex, Naver, Seznam and Yep share."""

import json
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlsplit

from sitemap_ext._commands.submit.engine import Engine, is_web_page, json_of
from sitemap_ext._commands.submit.outcome import Outcome
from sitemap_ext._protocol.limits import INDEXNOW_KEY_FORM

_BATCH = 10_000


class IndexNow(Engine):
    name = "IndexNow"
    default_endpoint = "https://api.indexnow.org/indexnow"
    variable = "INDEXNOW_KEY"
    secret_form = INDEXNOW_KEY_FORM
    secret_help = "Set it to the indexnow_key of the build: 8 to 128 letters, digits and hyphens."
    causes: ClassVar = {
        400: "The request was not understood. Check the URLs and --endpoint.",
        403: (
            "The key was not accepted. Build with indexnow_key set to the same key, and submit "
            "only after its file is published."
        ),
        422: "The URLs do not belong to the key's host and directory. Check --site-url.",
    }

    def _batch_size(self) -> int:
        return _BATCH

    def _send(self, batch: Sequence[str], outcome: Outcome) -> None:
        fields = {
            "host": urlsplit(self.site_url).netloc,
            "key": self.secret,
            "keyLocation": f"{self.site_url}{self.secret}.txt",
            "urlList": batch,
        }
        headers = {"Content-Type": "application/json; charset=utf-8"}
        reply = self._request("POST", self._url(), json.dumps(fields).encode(), headers)
        if reply.status not in (200, 202) or is_web_page(reply):
            raise self._failure(reply, json_of(reply).get("message"))
        outcome.accepted += batch
        if reply.status == 202 and not outcome.notes:
            outcome.notes.append("The key check is pending (202), so keep the key file published.")
