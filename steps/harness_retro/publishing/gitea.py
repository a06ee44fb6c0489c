"""Gitea and Forgejo, through their API."""

import contextlib
import http.client
import itertools
import json
import os
import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json
from harness_retro.core.text import one_line, shorten
from harness_retro.publishing.forge import Ticket
from harness_retro.publishing.remote import Remote
from harness_retro.redaction.redactor import REDACTED, Redactor

_TOKEN_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_SCOPES = "the scopes write:issue and write:repository"
_SECONDS = 30


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would carry the token to wherever a redirect points."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Gitea:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._variable = next((name for name in _TOKEN_VARIABLES if os.environ.get(name, "").strip()), "GITEA_TOKEN")
        self._token = os.environ.get(self._variable, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise BadInputError(
                f"{self._variable} {'holds no token' if self._token else 'is not set'}; create a token with {_SCOPES} "
                f"at {remote.address}/user/settings/applications and put it there."
            )
        # In the environment, so that it is in no process list or config file, and for this forge's URLs alone.
        slot = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        self.git_variables = {
            "GIT_CONFIG_COUNT": str(slot + 1),
            f"GIT_CONFIG_KEY_{slot}": f"http.{remote.address}/.extraHeader",
            f"GIT_CONFIG_VALUE_{slot}": f"Authorization: token {self._token}",
        }

    def check_access(self) -> None:
        # Asked with no token, which another kind of forge must not get. A private Gitea answers 403.
        status, answer = self._send("GET", "version", {})
        if not isinstance(answer, dict) or (status, *answer.keys() & {"version", "message"}) not in (
            (200, "version"),
            (403, "message"),
        ):
            raise BadInputError(
                f"{self._remote.address} does not answer as Gitea or Forgejo (HTTP {status}); set GITEA_URL to the "
                "forge's web address, or publish.forge to github if that is what it is."
            )
        repository = self._call("GET", "")
        if not repository["permissions"]["push"] or repository.get("archived"):
            raise BadInputError(f"the token in {self._variable} cannot write to {self._remote}; get write access.")
        if repository.get("empty"):
            raise BadInputError(f"{self._remote} is empty; push the harness's own commits first.")
        if not (repository.get("has_issues") and repository.get("has_pull_requests")):
            raise BadInputError(f"{self._remote} has issues or pull requests turned off; turn them on in its settings.")

    def issue(self, number: int) -> Ticket | None:
        found = self._call("GET", f"/issues/{number}", may_be_absent=True)
        return _ticket(found) if found and not found.get("pull_request") else None

    def open_issues(self) -> list[Ticket]:
        return list(map(_ticket, self._pages("/issues?state=open&type=issues")))

    def create_issue(self, title: str, body: str) -> Ticket:
        return _ticket(self._call("POST", "/issues", {"title": title, "body": body}))

    def open_pulls(self) -> list[Ticket]:
        pulls = self._pages("/pulls?state=open")
        return [_ticket(pull) for pull in pulls if pull["head"]["repo_id"] == pull["base"]["repo_id"]]

    def create_pull(self, head: str, base: str, title: str, body: str) -> Ticket:
        return _ticket(self._call("POST", "/pulls", {"head": head, "base": base, "title": title, "body": body}))

    def rewrite_pull(self, number: int, body: str) -> None:
        self._call("PATCH", f"/pulls/{number}", {"body": body})

    def _pages(self, path: str) -> Iterator[Json]:
        # Until an empty page, because the server may cap the size of one.
        pages = (self._call("GET", f"{path}&limit=50&page={page}") for page in itertools.count(1))
        return itertools.chain.from_iterable(itertools.takewhile(bool, pages))

    def _call(self, method: str, path: str, body: Json | None = None, may_be_absent: bool = False) -> Any:
        headers = {"Authorization": f"token {self._token}", "Content-Type": "application/json"}
        status, answer = self._send(method, f"repos/{self._remote.repository}{path}", headers, body)
        if status == 404 and may_be_absent:
            return None
        if status >= 300 or answer is None:
            raise BadInputError(self._refusal(status, answer))
        return answer

    def _send(self, method: str, path: str, headers: dict[str, str], body: Json | None = None) -> tuple[int, Any]:
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self._remote.address}/api/v1/{path}", data, headers, method=method)
        try:
            try:
                response = urllib.request.build_opener(_NoRedirects).open(request, timeout=_SECONDS)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response, contextlib.suppress(ValueError):
                return response.status, json.loads(response.read())
            return response.status, None
        except (OSError, http.client.HTTPException) as error:
            raise BadInputError(
                f"{self._remote.address} cannot be reached ({self._shown(getattr(error, 'reason', error))}); check "
                "that the forge is up, or set GITEA_URL to its web address, and publish again."
            ) from None

    def _refusal(self, status: int, answer: Any) -> str:
        remote, variable = self._remote, self._variable
        said = self._shown(answer.get("message", "") if isinstance(answer, dict) else "")
        if status == 401:
            return f"{remote.address} does not accept the token in {variable}; put a valid one there, with {_SCOPES}."
        if status == 403:
            return f"{remote.address} forbids this to the token in {variable}; use one with {_SCOPES}."
        if status == 404:
            return f"{remote} does not exist, or the token in {variable} may not see it; check origin and the token."
        if 300 <= status < 400:
            return f"{remote} has moved; give origin its new address with `git remote set-url origin URL`."
        return f"{remote} answered HTTP {status}{f' ({said})' if said else ''}; publish again once that is mended."

    def _shown(self, said: object) -> str:
        return shorten(one_line(Redactor()(str(said).replace(self._token, REDACTED))), 200)


def _ticket(data: Json) -> Ticket:
    head = (data.get("head") or {}).get("ref", "")
    return Ticket(data["number"], data["html_url"], data.get("body") or "", data["state"] == "open", head)
