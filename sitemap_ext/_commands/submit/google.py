"""Google's Search Console API, which takes a sitemap and not pages."""

from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import quote

from sitemap_ext._commands.submit.engine import Engine, is_web_page, json_of
from sitemap_ext._commands.submit.outcome import Outcome


class Google(Engine):
    name = "Google"
    default_endpoint = "https://searchconsole.googleapis.com/webmasters/v3"
    variable = "GOOGLE_ACCESS_TOKEN"
    secret_help = (
        "Set it to an OAuth token with the scope https://www.googleapis.com/auth/webmasters."
    )
    causes: ClassVar = {
        400: "The sitemap's URL does not fit the property. Check --site-url and --property.",
        401: "The token is not valid or has expired. Get a new GOOGLE_ACCESS_TOKEN.",
        403: (
            "The account may not submit for this property. Make it a full user in Search Console, "
            "enable the API, and check --property and the token's scope."
        ),
        404: "Search Console does not know this property. Check --property.",
    }
    #: Search Console's name for the site, if not its URL.
    site_property: str | None = None

    def _batch_size(self) -> int:
        return 1

    def _send(self, batch: Sequence[str], outcome: Outcome) -> None:
        site = quote(self.site_property or self.site_url, safe="")
        url = self._url(f"/sites/{site}/sitemaps/{quote(batch[0], safe='')}")
        reply = self._request("PUT", url, None, {"Authorization": f"Bearer {self.secret}"})
        if reply.status not in (200, 204) or is_web_page(reply):
            error = json_of(reply).get("error")
            raise self._failure(reply, error.get("message") if isinstance(error, dict) else error)
        outcome.accepted += batch
