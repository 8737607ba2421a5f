"""Baidu's push API."""

from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlencode, urlsplit

from sitemap_ext._deploy.submit.engine import Engine, Outcome, Refusal, json_of
from sitemap_ext._protocol.urls import resolve

_BATCH = 2_000


class Baidu(Engine):
    name = "Baidu"
    default_endpoint = "http://data.zz.baidu.com/urls"
    variable = "BAIDU_TOKEN"
    where_from = "Set it to the site's push token from Baidu's Search Resource Platform."
    causes: ClassVar = {401: "The token is not valid. Check BAIDU_TOKEN."}

    _QUOTA = "Today's quota is used up. Submit these tomorrow, or leave them to the sitemap."
    _SITE = "Baidu does not know this site. Verify it there, and check --site-url."

    def send(self, urls: Sequence[str], outcome: Outcome) -> None:
        # A batch over the quota is refused whole, and only a success tells what is left of it.
        # So the first batch is one address.
        start, size = 0, 1
        try:
            while start < len(urls):
                if size <= 0:
                    raise Refusal(self._QUOTA)
                batch = urls[start : start + size]
                remain = self._push(batch, outcome)
                start += len(batch)
                size = _BATCH if remain is None else min(remain, _BATCH)
                outcome.notes[:] = [] if remain is None else [f"Today's quota has {remain:,} left."]
        except Refusal as refusal:
            outcome.refuse(str(refusal), urls[start:])

    def _push(self, batch: Sequence[str], outcome: Outcome) -> int | None:
        query = urlencode({"site": urlsplit(self.site_url).netloc, "token": self.secret}, safe=":")
        body, headers = "\n".join(batch).encode(), {"Content-Type": "text/plain"}
        reply = self._request("POST", f"{self.endpoint}?{query}", body, headers)
        data = json_of(reply)
        if reply.status != 200 or not isinstance(data.get("success"), int):
            said = str(data.get("message") or "")
            cause = self._QUOTA if "quota" in said else self._SITE if "site" in said else None
            raise self._refusal(
                reply, said, cause or ("token" in said and self.causes[401]) or None
            )
        taken = list(batch)
        for key, cause in (
            (
                "not_same_site",
                "Baidu says that these are not on the verified site. Check --site-url.",
            ),
            ("not_valid", "Baidu says that these are not valid addresses. Check them."),
        ):
            named = data.get(key) if isinstance(data.get(key), list) else []
            rejected = {resolve("", str(url)) for url in named or ()}
            outcome.refuse(cause, [url for url in taken if url in rejected])
            taken = [url for url in taken if url not in rejected]
        if data["success"] >= len(taken):
            outcome.accepted += taken
        else:
            cause = f"Baidu took {data['success']:,} of these without saying which."
            outcome.refuse(f"{cause} Submit them again.", taken)
        return data["remain"] if isinstance(data.get("remain"), int) else None
