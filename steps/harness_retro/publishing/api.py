"""What publishing asks of a forge. Gitea's API copies GitHub's, so the calls are shared. None can merge or close."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.http import Reply
from harness_retro.core.text import one_line, shorten
from harness_retro.publishing.forge import Remote, Ticket
from harness_retro.redaction.redactor import Redactor

_Answer = TypeVar("_Answer")


# What we read of the API's answers.


class Refusal(Struct, frozen=True):
    message: str
    # GitHub's message may be just "Validation Failed", with the reasons here.
    errors: list[object] | None = None

    def __str__(self) -> str:
        reasons = (error.get("message") for error in self.errors or () if isinstance(error, dict))
        return ": ".join([self.message, *map(str, filter(None, reasons))])


class Permissions(Struct, frozen=True):
    pull: bool = False
    push: bool = False


class Repository(Struct, frozen=True):
    full_name: str
    permissions: Permissions = Permissions()
    archived: bool = False
    has_issues: bool = True
    has_pull_requests: bool = True
    # Only Gitea has these. With an external tracker `has_issues` is true, though every call about issues fails.
    external_tracker: object = None
    has_code: bool = True
    mirror: bool = False
    empty: bool = False


class _Issue(Struct, frozen=True, kw_only=True):
    number: int
    html_url: str
    state: str
    body: str | None = None
    # Set if the number is a pull request's.
    pull_request: object = None

    def ticket(self, head: str = "") -> Ticket:
        return Ticket(self.number, self.html_url, self.body or "", self.state == "open", head)


class _RepositoryId(Struct, frozen=True):
    id: int


class _Branch(Struct, frozen=True):
    # None once a fork is deleted.
    repo: _RepositoryId | None = None
    ref: str = ""


class _Pull(_Issue, frozen=True, kw_only=True):
    head: _Branch
    base: _Branch


class Forge(ABC):
    def __init__(self, remote: Remote, user: str) -> None:
        """`user` is what messages call the credentials."""
        self._remote, self._user, self._name = remote, user, remote.repository
        # Environment variables for git, when it talks to the remote.
        self.git_variables: dict[str, str] = {}
        # Why a retro can have no issue here. It is known after `check_access`.
        self.why_no_issues: str | None = None

    def check_access(self) -> None:
        """Refuses a repository that can take no pull request. One that only lacks issues will do."""
        remote, reply = self._remote, self._call("GET", "")
        if reply.status == 404:
            raise BadInputError(f"{remote} does not exist, or {self._user} may not see it; check origin and access.")
        repository = self._read(reply, Repository)
        if obstacle := self._obstacle(repository):
            raise BadInputError(obstacle)
        # After a renaming on GitHub, gh follows the redirect only for a request without a body.
        self._name = repository.full_name
        if repository.external_tracker:
            self.why_no_issues = f"{remote} keeps its issues in an external tracker"
        elif not repository.has_issues:
            self.why_no_issues = f"{remote} has issues turned off"

    def issue(self, number: int) -> Ticket | None:
        """None if there is no such issue, or it is a pull request, was deleted or has moved to another repository."""
        if (reply := self._call("GET", f"/issues/{number}")).status in (404, 410):
            return None
        found = self._read(reply, _Issue)
        return found.ticket() if found.html_url.endswith(f"/{self._name}/issues/{number}") else None

    def open_issues(self) -> list[Ticket]:
        return [it.ticket() for it in self._pages("/issues?state=open", list[_Issue]) if not it.pull_request]

    def create_issue(self, title: str, body: str) -> Ticket:
        return self._read(self._call("POST", "/issues", title=title, body=body), _Issue).ticket()

    def open_pulls(self) -> list[Ticket]:
        """Without those from forks: anyone can open one."""
        pulls = self._pages("/pulls?state=open", list[_Pull])
        return [pull.ticket(pull.head.ref) for pull in pulls if pull.head.repo == pull.base.repo]

    def create_pull(self, head: str, base: str, title: str, body: str) -> Ticket:
        reply = self._call("POST", "/pulls", head=head, base=base, title=title, body=body)
        return self._read(reply, _Issue).ticket(head)

    def rewrite_pull(self, number: int, body: str) -> None:
        self._read(self._call("PATCH", f"/pulls/{number}", body=body), _Issue)

    @abstractmethod
    def _send(self, method: str, path: str, body: dict[str, str] | None) -> Reply:
        """With the credentials. `path` starts at the API's root."""

    @abstractmethod
    def _page_queries(self) -> Iterator[str]: ...

    @abstractmethod
    def _is_read_only(self, permissions: Permissions) -> bool: ...

    @abstractmethod
    def _explain_own(self, status: int, said: str) -> str | None:
        """The message for a refusal whose cause or remedy is particular to this forge."""

    def _obstacle(self, repository: Repository) -> str | None:
        remote = self._remote
        if repository.archived:
            return f"{remote} is archived, so it takes no pull request; unarchive it in its settings."
        if repository.mirror:
            return f"{remote} is a mirror, so it takes no pull request; point origin at the repository that it mirrors."
        if not (repository.has_code and repository.has_pull_requests):
            part = "pull requests" if repository.has_code else "code"
            return f"{remote} has {part} turned off; turn that on in its settings."
        if self._is_read_only(repository.permissions):
            return f"{self._user} cannot write to {remote}; get write access."
        return f"{remote} is empty; push the harness's own commits first." if repository.empty else None

    def _pages(self, path: str, kind: type[list[_Answer]]) -> Iterator[_Answer]:
        # Until an empty page, because the server may cap the size of one.
        pages = (self._read(self._call("GET", f"{path}&{query}"), kind) for query in self._page_queries())
        return itertools.chain.from_iterable(itertools.takewhile(bool, pages))

    def _call(self, method: str, path: str, **fields: str) -> Reply:
        """`path` starts at the repository, and the fields are the request's body."""
        return self._send(method, f"repos/{self._name}{path}", fields or None)

    def _read(self, reply: Reply, kind: type[_Answer]) -> _Answer:
        if reply.status >= 300 or (answer := reply.read_as(kind)) is None:
            raise BadInputError(self._explain(reply))
        return answer

    def _explain(self, reply: Reply) -> str:
        remote, status = self._remote, reply.status
        said = f" ({self._shown(str(refusal))})" if (refusal := reply.read_as(Refusal)) else ""
        # By now the repository itself has been found.
        if status == 404:
            return f"{self._user} may not use the issues or the pull requests of {remote}; get access to both."
        if 300 <= status < 400:
            return f"{remote} has moved; give origin its new address with `git remote set-url origin URL`."
        unknown = f"{remote} answered HTTP {status}{said}; publish again once that is mended."
        return self._explain_own(status, said) or unknown

    def _shown(self, said: str) -> str:
        return shorten(one_line(Redactor()(said)), 200).rstrip(".")
