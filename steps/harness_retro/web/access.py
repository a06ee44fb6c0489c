"""Who may ask: the Host check, and the token that anything beyond loopback needs."""

import hmac
import ipaddress
import os
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field

from flask import Request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from harness_retro.core.errors import BadInputError

TOKEN_VARIABLE = "HARNESS_RETRO_SERVE_TOKEN"
SHORTEST_TOKEN = 16
TOKEN_SHAPE = re.compile(rf"[A-Za-z0-9._~+/-]{{{SHORTEST_TOKEN},}}=*")
_HOST_HEADER = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+?)\.?)(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Access:
    is_public: bool
    names: frozenset[str]
    token: str = field(repr=False)

    def check_host(self, request: Request) -> None:
        """Against DNS rebinding: a foreign page can point its own name at this machine, though not a bare address."""
        host = _host_of(request)
        if not (_is_loopback(host) or host in self.names or (self.is_public and _address(host))):
            raise Forbidden("this server does not go by that name; add the name to the setting serve.names.")

    def check_token(self, request: Request) -> None:
        """A browser sends the token as a password, with any user name."""
        if not self.token:
            # A proxy on this machine connects from loopback, but brings another Host.
            if not (_is_loopback(request.remote_addr or "") and _is_loopback(_host_of(request))):
                raise Forbidden(f"a request from beyond loopback needs a token; set {TOKEN_VARIABLE} for the server.")
            return
        given = request.authorization and (request.authorization.token or request.authorization.get("password"))
        if not hmac.compare_digest((given or "").encode(), self.token.encode()):
            challenge = WWWAuthenticate("basic", {"realm": "harness-retro"})
            raise Unauthorized("send the server's token, as a bearer token or a password.", www_authenticate=challenge)


def access_for(host: str, names: Iterable[str]) -> Access:
    """`host` is the address that the server listens on."""
    token, is_public = os.environ.get(TOKEN_VARIABLE, "").strip(), not _is_loopback(host.lower())
    remedy = f"put {SHORTEST_TOKEN} or more letters and digits in {TOKEN_VARIABLE}, as from `openssl rand -hex 16`."
    if token and not TOKEN_SHAPE.fullmatch(token):
        raise BadInputError(f"the server's token is too short or has odd characters; {remedy}")
    if is_public and not token:
        raise BadInputError(f"{host} is beyond loopback, so the server needs a token; {remedy}")
    own = (host, socket.gethostname()) if is_public else ()
    return Access(is_public, frozenset(map(_bare, (*names, *own))) - {""}, token)


def _host_of(request: Request) -> str:
    return _bare(request.headers.get("Host", ""))


def _bare(host: str) -> str:
    """The host without its port. Empty if the text is no valid host."""
    found = _HOST_HEADER.fullmatch(host.strip().lower())
    return (found["address"] or found["name"]) if found else ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"
