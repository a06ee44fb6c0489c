"""GitHub, through `gh` and its login."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import TypeVar

import msgspec

from harness_retro.core.errors import BadInputError
from harness_retro.core.process import run_limited
from harness_retro.core.text import one_line, shorten
from harness_retro.publishing.forge import Remote, Ticket
from harness_retro.redaction.redactor import Redactor

_FIELDS = "number,url,body,state"
_ALL_OPEN = ("--state", "open", "--limit", "1000")
_PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
_SECONDS = 120
_NO_SUCH_ISSUE = "could not resolve to an issue"
_Answer = TypeVar("_Answer")


class _Issue(msgspec.Struct, frozen=True, rename="camel"):
    """As `gh --json` prints it."""

    number: int
    url: str
    body: str
    state: str

    def ticket(self, head: str = "") -> Ticket:
        return Ticket(self.number, self.url, self.body, self.state == "OPEN", head)


class _Pull(_Issue, frozen=True):
    head_ref_name: str
    is_cross_repository: bool


class GitHub:
    def __init__(self, remote: Remote, checkout: Path) -> None:
        self._remote, self._checkout = remote, checkout
        self._repository = str(remote).partition("://")[2]
        self.git_variables: dict[str, str] = {}

    def check_access(self) -> None:
        if not shutil.which("gh"):
            raise BadInputError(f"{self._remote} is reached through gh; install it and run `gh auth login`.")

    def issue(self, number: int) -> Ticket | None:
        try:
            found = self._json(_Issue, "issue", "view", str(number), "--json", _FIELDS).ticket()
        except BadInputError as error:
            if _NO_SUCH_ISSUE in str(error).lower():
                return None
            raise
        return found if found.url.endswith(f"/issues/{number}") else None

    def open_issues(self) -> list[Ticket]:
        return [issue.ticket() for issue in self._json(list[_Issue], "issue", "list", *_ALL_OPEN, "--json", _FIELDS)]

    def create_issue(self, title: str, body: str) -> Ticket:
        return self._created("issue", "create", "--title", title, body=body)

    def open_pulls(self) -> list[Ticket]:
        pulls = self._json(list[_Pull], "pr", "list", *_ALL_OPEN, "--json", f"{_FIELDS},headRefName,isCrossRepository")
        return [pull.ticket(pull.head_ref_name) for pull in pulls if not pull.is_cross_repository]

    def create_pull(self, head: str, base: str, title: str, body: str) -> Ticket:
        return self._created("pr", "create", "--head", head, "--base", base, "--title", title, body=body)

    def rewrite_pull(self, number: int, body: str) -> None:
        self._gh("pr", "edit", str(number), "--body-file", "-", stdin=body)

    def _created(self, *arguments: str, body: str) -> Ticket:
        url = re.search(r"https?://\S+/(\d+)\s*$", self._gh(*arguments, "--body-file", "-", stdin=body))
        if url is None:
            raise BadInputError(f"`gh {arguments[0]} create` printed no address; publish again to go on.")
        return Ticket(int(url[1]), url[0].strip(), body)

    def _json(self, kind: type[_Answer], *arguments: str) -> _Answer:
        try:
            return msgspec.convert(json.loads(self._gh(*arguments)), kind)
        except (ValueError, msgspec.ValidationError):
            raise BadInputError(f"`gh {' '.join(arguments[:2])}` printed no JSON; upgrade gh.") from None

    def _gh(self, *arguments: str, stdin: str = "") -> str:
        environment = {name: value for name, value in os.environ.items() if name != "GH_FORCE_TTY"} | _PLAIN
        command = ["gh", *arguments, "--repo", self._repository]
        ended = run_limited(command, self._checkout, environment, _SECONDS, stdin.encode(), limit=1 << 28)
        if ended.exit_code != 0:
            said = f"no answer in {_SECONDS} s" if ended.exit_code is None else ended.stderr
            raise BadInputError(
                f"`gh {' '.join(arguments[:2])}` failed ({shorten(one_line(Redactor()(said)), 200).rstrip('.')}); "
                f"check `gh auth status` and your access to {self._remote}, and publish again."
            )
        return ended.stdout
