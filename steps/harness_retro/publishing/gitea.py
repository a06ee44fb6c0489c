"""Gitea and Forgejo, through HTTP and a token."""

import itertools
import os
import re
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.core import http
from harness_retro.core.errors import BadInputError
from harness_retro.publishing.api import Forge, Permissions, Refusal
from harness_retro.publishing.forge import Remote
from harness_retro.redaction.redactor import REDACTED

_TOKEN_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_SCOPES = "the scopes write:issue and write:repository"
_SECONDS = 30


class _Version(Struct, frozen=True):
    version: str


class Gitea(Forge):
    def __init__(self, remote: Remote) -> None:
        variable = next((name for name in _TOKEN_VARIABLES if os.environ.get(name, "").strip()), "GITEA_TOKEN")
        super().__init__(remote, f"the token in {variable}")
        self._token = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise BadInputError(
                f"{variable} {'holds no token' if self._token else 'is not set'}; create a token with {_SCOPES} "
                f"at {remote.address}/user/settings/applications and put it there."
            )
        self.git_variables = _for_git(remote.address, self._token)

    def check_access(self) -> None:
        # Asked with no token, which another kind of forge must not get. A private Gitea answers 403.
        reply = self._request("GET", "version", None, {})
        answer = reply.read_as(_Version) if reply.status == 200 else reply.read_as(Refusal)
        if reply.status not in (200, 403) or answer is None:
            raise BadInputError(
                f"{self._remote.address} does not answer as Gitea or Forgejo (HTTP {reply.status}); set GITEA_URL to "
                "the forge's web address, or publish.forge to github if that is what it is."
            )
        super().check_access()

    def _send(self, method: str, path: str, body: dict[str, str] | None) -> http.Reply:
        return self._request(method, path, body, {"Authorization": f"token {self._token}"})

    def _request(self, method: str, path: str, body: dict[str, str] | None, headers: dict[str, str]) -> http.Reply:
        try:
            return http.send(method, f"{self._remote.address}/api/v1/{path}", body, headers=headers, seconds=_SECONDS)
        except http.UnreachableError as error:
            raise BadInputError(
                f"{self._remote.address} cannot be reached ({self._shown(str(error))}); check "
                "that the forge is up, or set GITEA_URL to its web address, and publish again."
            ) from None

    def _page_queries(self) -> Iterator[str]:
        return (f"limit=50&page={page}" for page in itertools.count(1))

    def _is_read_only(self, permissions: Permissions) -> bool:
        return not permissions.push

    def _explain_own(self, status: int, said: str) -> str | None:
        if status == 401:
            return f"{self._remote.address} does not accept {self._user}; put a valid one there, with {_SCOPES}."
        if status == 403:
            return f"{self._remote.address} forbids this to {self._user}{said}; use one with {_SCOPES}."
        return None

    def _shown(self, said: str) -> str:
        return super()._shown(said.replace(self._token, REDACTED))


def _for_git(address: str, token: str) -> dict[str, str]:
    """Variables that make git send the token to this forge alone. As variables, it is in no process list or file."""
    # After a redirect git would send the header to the new address, wherever that is.
    options = {"extraHeader": f"Authorization: token {token}", "followRedirects": "false"}
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(options))}
    for slot, (name, value) in enumerate(options.items(), start=first):
        variables |= {f"GIT_CONFIG_KEY_{slot}": f"http.{address}/.{name}", f"GIT_CONFIG_VALUE_{slot}": value}
    return variables
