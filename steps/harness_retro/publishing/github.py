"""GitHub, through `gh api` and its login.

No other command of gh is used. Those carry GraphQL queries that are fixed at their release, and fail once GitHub
retires a field: before 2.82.1, `gh pr edit` asks for classic projects.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.http import Reply
from harness_retro.core.process import run_limited
from harness_retro.publishing.api import Forge, Permissions
from harness_retro.publishing.forge import Remote

_PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
_SECONDS = 120
# The newest thousand, since each page costs a process and a busy repository has many more.
_PAGES = 10
# What `--include` prints: the status line, the headers and the body.
_REPLY = re.compile(r"HTTP/\S+ (\d{3}).*?\n\r?\n(.*)", re.DOTALL)


class GitHub(Forge):
    def __init__(self, remote: Remote, checkout: Path) -> None:
        super().__init__(remote, "the account that gh is logged in to")
        self._checkout = checkout
        if not shutil.which("gh"):
            raise BadInputError(f"{remote} is reached through gh; install it and run `gh auth login`.")

    def _send(self, method: str, path: str, body: dict[str, str] | None) -> Reply:
        inherited = {name: value for name, value in os.environ.items() if name != "GH_FORCE_TTY"}
        # As a variable, because `--hostname` takes no port.
        environment = inherited | _PLAIN | {"GH_HOST": self._remote.address.partition("://")[2]}
        command = ["gh", "api", path, "--include", "--method", method, *(("--input", "-") if body else ())]
        ended = run_limited(command, self._checkout, environment, _SECONDS, json.dumps(body).encode(), limit=1 << 28)
        if ended.exit_code is not None and (reply := _REPLY.match(ended.stdout)):
            return Reply(int(reply[1]), reply[2].encode(errors="replace"))
        said = f"no answer in {_SECONDS} s" if ended.exit_code is None else ended.stderr
        raise BadInputError(
            f"gh did not reach {self._remote} ({self._shown(said)}); check `gh auth status`, and publish again."
        )

    def _page_queries(self) -> Iterator[str]:
        return (f"per_page=100&page={page + 1}" for page in range(_PAGES))

    def _is_read_only(self, permissions: Permissions) -> bool:
        # An app's token, such as that of a workflow, is shown no permission at all, whatever it may do.
        return permissions.pull and not permissions.push

    def _explain_own(self, status: int, said: str) -> str | None:
        if status in (401, 403):
            return f"{self._remote} refuses {self._user}{said}; check `gh auth status`, and publish again."
        return None
