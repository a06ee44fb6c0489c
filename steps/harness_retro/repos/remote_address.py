"""Reads the URL of a git remote, in any of its spellings: `https://`, `ssh://` or `user@host:path`."""

import re

from msgspec import Struct

HOST = r"(?P<host>[\w.-]+|\[[\da-f:]+\])"
_REPOSITORY = r"(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/*"
_WEB_URL = re.compile(rf"(?P<scheme>https?)://(?:.*@)?{HOST}(?P<rest>(?::\d+)?(?:/[\w.~-]+)*)/{_REPOSITORY}", re.A)
_SSH_URL = re.compile(rf"(?:ssh://(?:.*@)?|(?:[^/]*@)?(?=[^/]*:(?!//))){HOST}(?::\d+/|:/?|/){_REPOSITORY}", re.A)
_ANY_URL = re.compile(
    r"(?:(?!file:)[\w+]+://(?:[^/]*@)?(?P<host>\[[^]]*\]|[^/:]+)(?::\d*)?|(?!file:)(?:[^/]*@)?(?P<short>[^/:]+):)"
    r"/*(?P<path>[^?#]*?)(?:\.git)?/*(?:[?#].*)?",
    re.DOTALL,
)


class ForgeAddress(Struct, frozen=True):
    # In lower case.
    host: str
    # The forge's web address, with no credentials. For an ssh remote it is a guess.
    web: str
    # owner/name
    repository: str


def forge_address(url: str) -> ForgeAddress | None:
    """None unless the URL ends in `owner/name`. It is strict, because a token is sent to the result."""
    if not (found := _WEB_URL.fullmatch(url) or _SSH_URL.fullmatch(url)):
        return None
    host = found["host"].lower()
    web = f"{found['scheme']}://{host}{found['rest']}" if found.re is _WEB_URL else f"https://{host}"
    return ForgeAddress(host, web, found["repository"])


def canonical_name(url: str) -> str | None:
    """`host/path`, the same for a repository's ssh and web URLs, on a forge or not. None for a local folder.

    Harness ids are digests of it and stand in the labels of Jira issues, so its result must never change for any URL.
    """
    found = _ANY_URL.fullmatch(url)
    return f"{found['host'] or found['short']}/{found['path']}".lower() if found else None
