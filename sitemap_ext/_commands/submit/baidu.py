"""Baidu's push API."""

from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlsplit

from sitemap_ext._commands.submit.engine import Engine, json_of
from sitemap_ext._commands.submit.outcome import Failure, Outcome
from sitemap_ext._protocol.urls import resolve

_BATCH = 2_000

_QUOTA = "Today's quota is used up. Submit these tomorrow, or leave them to the sitemap."
_BAD_TOKEN = "The token is not valid. Check BAIDU_TOKEN."
#: The cause and the fix, by a word in Baidu's error message.
_CAUSES = {
    "quota": _QUOTA,
    "site": "Baidu does not know this site. Verify it there, and check --site-url.",
    "token": _BAD_TOKEN,
}
#: The lists of rejected URLs in a successful reply.
_REJECTIONS = {
    "not_same_site": "Baidu says that these are not on the verified site. Check --site-url.",
    "not_valid": "Baidu says that these are not valid URLs. Check them.",
}


class Baidu(Engine):
    name = "Baidu"
    default_endpoint = "http://data.zz.baidu.com/urls"
    variable = "BAIDU_TOKEN"
    secret_help = "Set it to the site's push token from Baidu's Search Resource Platform."
    causes: ClassVar = {401: _BAD_TOKEN}
    safe_to_repeat = False
    advice_if_unknown = "Submitting these again may spend quota twice."

    # A batch over the quota is rejected whole, and only a success tells what is left of it. So the
    # first batch is one URL.
    _quota_left = 1

    def _batch_size(self) -> int:
        if self._quota_left <= 0:
            raise Failure("not sent", _QUOTA)
        return min(self._quota_left, _BATCH)

    def _send(self, batch: Sequence[str], outcome: Outcome) -> None:
        token = self._query.get("token") or self.secret
        url = self._url(defaults={"site": urlsplit(self.site_url).netloc, "token": token})
        reply = self._request(
            "POST", url, "\n".join(batch).encode(), {"Content-Type": "text/plain"}
        )
        data = json_of(reply)
        if reply.status != 200 or not isinstance(data.get("success"), int):
            said = str(data.get("message") or "")
            cause = next((text for word, text in _CAUSES.items() if word in said), None)
            raise self._failure(reply, said, cause)
        remaining = list(batch)
        for key, cause in _REJECTIONS.items():
            named = data[key] if isinstance(data.get(key), list) else []
            rejected = {resolve("", str(each)) for each in named}
            outcome.fail("rejected", cause, [each for each in remaining if each in rejected])
            remaining = [each for each in remaining if each not in rejected]
        if data["success"] >= len(remaining):
            outcome.accepted += remaining
        elif data["success"] > 0:
            failure = self._unknown(f"Baidu took {data['success']:,} of these without saying which")
            outcome.fail(failure.status, str(failure), remaining)
        else:
            outcome.fail("rejected", "Baidu took none of these, and gave no reason.", remaining)
        self._quota_left, outcome.notes = _BATCH, []
        if isinstance(data.get("remain"), int):
            self._quota_left = data["remain"]
            outcome.notes = [f"Today's quota has {self._quota_left:,} left."]
