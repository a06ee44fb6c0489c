"""Which forge the harness's `origin` is on, and what a ticket there is."""

import os
import re
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.repos import git
from harness_retro.repos.remote_address import HOST, forge_address

GITEA, GITHUB = "gitea", "github"
_NAMES = {GITEA: GITEA, "forgejo": GITEA, GITHUB: GITHUB}
_FORGE_URL = re.compile(rf"https?://{HOST}(?::\d+)?(?:/[\w.~-]+)*", re.A)


class Remote(Struct, frozen=True):
    forge: str
    # The forge's web address, with no credentials.
    address: str
    # owner/name
    repository: str

    def __str__(self) -> str:
        return f"{self.address}/{self.repository}"


class Ticket(Struct, frozen=True):
    """An issue or a pull request."""

    number: int
    url: str
    body: str
    is_open: bool = True
    # A pull request's branch.
    head: str = ""


def find_remote(checkout: Path, setting: str) -> Remote:
    if setting and setting.strip().lower() not in _NAMES:
        raise BadInputError(f"the setting publish.forge cannot be '{setting}'; use gitea or github.")
    # With and without `insteadOf`, which may spell out a short name or lead to a mirror.
    urls = [git.ask(checkout, "remote", "get-url", "origin"), git.ask(checkout, "config", "remote.origin.url")]
    if not urls[0]:
        raise BadInputError(f"{checkout} has no remote named origin; add it with `git remote add origin URL`.")
    for url in filter(None, urls):
        if remote := parse_remote(url, _NAMES.get(setting.strip().lower())):
            return remote
    raise BadInputError(
        f"the origin of {checkout} is not on a forge; point it at Gitea, Forgejo or GitHub "
        "with `git remote set-url origin URL`."
    )


def parse_remote(url: str, forge: str | None) -> Remote | None:
    if not (found := forge_address(url)):
        return None
    # github.com-work is the usual ssh alias for a second account.
    is_github = re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:[-_]\w+)?", found.host) is not None
    if (forge or (GITHUB if is_github else GITEA)) == GITHUB:
        return Remote(GITHUB, "https://github.com" if is_github else found.web, found.repository)
    return Remote(GITEA, _named_address() or found.web, found.repository)


def _named_address() -> str:
    address = os.environ.get("GITEA_URL", "").strip().rstrip("/")
    if address and not _FORGE_URL.fullmatch(address):
        raise BadInputError("GITEA_URL is no web address; write it as https://git.example.com, with no credentials.")
    return address
