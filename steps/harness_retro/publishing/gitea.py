"""Gitea and Forgejo, through their API."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct

from harness_retro.core import http
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import one_line, shorten
from harness_retro.publishing.forge import Remote, Ticket
from harness_retro.redaction.redactor import REDACTED, Redactor

_TOKEN_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_SCOPES = "the scopes write:issue and write:repository"
_SECONDS = 30
_Answer = TypeVar("_Answer")


# What we read of the API's answers.


class _Version(Struct, frozen=True):
    version: str


class _Refusal(Struct, frozen=True):
    message: str


class _Permissions(Struct, frozen=True):
    push: bool


class _Repository(Struct, frozen=True):
    permissions: _Permissions
    archived: bool = False
    empty: bool = False
    has_issues: bool = False
    has_pull_requests: bool = False


class _Issue(Struct, frozen=True, kw_only=True):
    number: int
    html_url: str
    state: str
    body: str | None = None
    # Set if the number is a pull request's.
    pull_request: object = None

    def ticket(self, head: str = "") -> Ticket:
        return Ticket(self.number, self.html_url, self.body or "", self.state == "open", head)


class _Branch(Struct, frozen=True):
    repo_id: int
    ref: str = ""


class _Pull(_Issue, frozen=True, kw_only=True):
    head: _Branch
    base: _Branch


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
        self.git_variables = _for_git(remote.address, self._token)

    def check_access(self) -> None:
        # Asked with no token, which another kind of forge must not get. A private Gitea answers 403.
        reply = self._send("GET", "version", {})
        answer = reply.read_as(_Version) if reply.status == 200 else reply.read_as(_Refusal)
        if reply.status not in (200, 403) or answer is None:
            raise BadInputError(
                f"{self._remote.address} does not answer as Gitea or Forgejo (HTTP {reply.status}); set GITEA_URL to "
                "the forge's web address, or publish.forge to github if that is what it is."
            )
        repository = self._read(self._call("GET", ""), _Repository)
        if not repository.permissions.push or repository.archived:
            raise BadInputError(f"the token in {self._variable} cannot write to {self._remote}; get write access.")
        if repository.empty:
            raise BadInputError(f"{self._remote} is empty; push the harness's own commits first.")
        if not (repository.has_issues and repository.has_pull_requests):
            raise BadInputError(f"{self._remote} has issues or pull requests turned off; turn them on in its settings.")

    def issue(self, number: int) -> Ticket | None:
        if (reply := self._call("GET", f"/issues/{number}")).status == 404:
            return None
        found = self._read(reply, _Issue)
        return None if found.pull_request else found.ticket()

    def open_issues(self) -> list[Ticket]:
        return [issue.ticket() for issue in self._pages("/issues?state=open&type=issues", list[_Issue])]

    def create_issue(self, title: str, body: str) -> Ticket:
        return self._read(self._call("POST", "/issues", title=title, body=body), _Issue).ticket()

    def open_pulls(self) -> list[Ticket]:
        pulls = self._pages("/pulls?state=open", list[_Pull])
        return [pull.ticket(pull.head.ref) for pull in pulls if pull.head.repo_id == pull.base.repo_id]

    def create_pull(self, head: str, base: str, title: str, body: str) -> Ticket:
        return self._read(self._call("POST", "/pulls", head=head, base=base, title=title, body=body), _Issue).ticket(
            head
        )

    def rewrite_pull(self, number: int, body: str) -> None:
        self._read(self._call("PATCH", f"/pulls/{number}", body=body), _Issue)

    def _pages(self, path: str, kind: type[list[_Answer]]) -> Iterator[_Answer]:
        # Until an empty page, because the server may cap the size of one.
        pages = (self._read(self._call("GET", f"{path}&limit=50&page={page}"), kind) for page in itertools.count(1))
        return itertools.chain.from_iterable(itertools.takewhile(bool, pages))

    def _call(self, method: str, path: str, **fields: str) -> http.Reply:
        """`path` starts at the repository, and the fields are the request's body."""
        headers = {"Authorization": f"token {self._token}"}
        return self._send(method, f"repos/{self._remote.repository}{path}", headers, fields or None)

    def _send(self, method: str, path: str, headers: dict[str, str], body: dict[str, str] | None = None) -> http.Reply:
        try:
            return http.send(method, f"{self._remote.address}/api/v1/{path}", body, headers=headers, seconds=_SECONDS)
        except http.UnreachableError as error:
            raise BadInputError(
                f"{self._remote.address} cannot be reached ({self._shown(str(error))}); check "
                "that the forge is up, or set GITEA_URL to its web address, and publish again."
            ) from None

    def _read(self, reply: http.Reply, kind: type[_Answer]) -> _Answer:
        if reply.status >= 300 or (answer := reply.read_as(kind)) is None:
            raise BadInputError(self._explain(reply))
        return answer

    def _explain(self, reply: http.Reply) -> str:
        remote, variable, status = self._remote, self._variable, reply.status
        if status == 401:
            return f"{remote.address} does not accept the token in {variable}; put a valid one there, with {_SCOPES}."
        if status == 403:
            return f"{remote.address} forbids this to the token in {variable}; use one with {_SCOPES}."
        if status == 404:
            return f"{remote} does not exist, or the token in {variable} may not see it; check origin and the token."
        if 300 <= status < 400:
            return f"{remote} has moved; give origin its new address with `git remote set-url origin URL`."
        said = self._shown(refusal.message) if (refusal := reply.read_as(_Refusal)) else ""
        return f"{remote} answered HTTP {status}{f' ({said})' if said else ''}; publish again once that is mended."

    def _shown(self, said: str) -> str:
        return shorten(one_line(Redactor()(said.replace(self._token, REDACTED))), 200)


def _for_git(address: str, token: str) -> dict[str, str]:
    """Variables that make git send the token to this forge alone. As variables, it is in no process list or file."""
    # After a redirect git would send the header to the new address, wherever that is.
    options = {"extraHeader": f"Authorization: token {token}", "followRedirects": "false"}
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(options))}
    for slot, (name, value) in enumerate(options.items(), start=first):
        variables |= {f"GIT_CONFIG_KEY_{slot}": f"http.{address}/.{name}", f"GIT_CONFIG_VALUE_{slot}": value}
    return variables
