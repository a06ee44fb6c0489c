"""The HTTP client. Our requests carry tokens, so it follows no redirect and shows no proxy a request in clear text.

It is slow to import. The bridge's agent has its own, because that is copied to other machines.
"""

import http.client
import json
import urllib.request
from collections.abc import Mapping
from typing import TypeVar

import msgspec

_Record = TypeVar("_Record")


class UnreachableError(Exception):
    """No whole reply came. The text may quote the URL, so the caller takes its token out before showing it."""


class Reply(msgspec.Struct, frozen=True):
    status: int
    body: bytes

    def read_as(self, kind: type[_Record]) -> _Record | None:
        """None if the body is no JSON, or has another shape."""
        try:
            return msgspec.convert(json.loads(self.body), kind)
        except (ValueError, RecursionError, msgspec.ValidationError):
            return None


def send(
    method: str,
    url: str,
    body: Mapping[str, str] | None = None,
    *,
    seconds: float,
    headers: Mapping[str, str] | None = None,
    limit: int | None = None,
) -> Reply:
    """Sends the body as JSON. Every status is a reply, a redirect too. At most `limit` bytes of it are read."""
    try:
        request = urllib.request.Request(url, headers=dict(headers or {}), method=method)
        if body is not None:
            request.data = json.dumps(body).encode()
            request.add_header("Content-Type", "application/json")
        with _opener(request.type).open(request, timeout=seconds) as response:
            return Reply(response.status, response.read(limit))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UnreachableError(str(getattr(error, "reason", error))) from None


def _opener(scheme: str) -> urllib.request.OpenerDirector:
    """Without urllib's usual handlers, which would carry our headers to wherever a redirect points."""
    opener = urllib.request.OpenerDirector()
    # A proxy only tunnels HTTPS, but would read all of a plain request.
    if scheme == "https":
        opener.add_handler(urllib.request.ProxyHandler())
    for handler in (urllib.request.HTTPHandler(), urllib.request.HTTPSHandler(), urllib.request.UnknownHandler()):
        opener.add_handler(handler)
    return opener
