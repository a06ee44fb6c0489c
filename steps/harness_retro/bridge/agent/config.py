"""The agent's flags, and its credentials, which come from the environment alone."""

from __future__ import annotations

import argparse
import base64
import os
import re
import ssl
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from harness_retro.bridge.agent import AGENT_VERSION, advice, hub
from harness_retro.bridge.agent.errors import FatalError
from harness_retro.bridge.agent.transport import Transport, is_loopback

_ADDRESS = re.compile(
    r"(?i:https?)://(?:[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[\da-fA-F:]+\])(?::(?P<port>\d{1,5}))?(?:/[\w.~%-]+)*", re.ASCII
)
_VARIABLES = f"""environment:
  {hub.TOKEN_VARIABLE}  the token that the hub was started with
  {advice.TOKEN_VARIABLE:26}  an API token (Cloud) or a personal access token (Data Center)
  {advice.EMAIL_VARIABLE:26}  for Cloud only: the address of the token's owner

A Cloud token with scopes works only with --jira {advice.GATEWAY};
{advice.CLOUD_ID}.
It needs {advice.SCOPES}.

examples:
  %(prog)s check --hub http://127.0.0.1:8787 --jira https://jira.example.com
  %(prog)s --hub http://127.0.0.1:8787 --jira https://jira.example.com"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FatalError(f"{message}; see `{self.prog} --help`.")


def build_parser(program: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=program,
        description="Carry the commands of a harness-retro hub into Jira.",
        epilog=_VARIABLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("check", nargs="?", choices=["check"], metavar="check", help="try the hub and Jira, and change nothing")
    add("--hub", metavar="URL", required=True, type=_address, help="the address of `harness-retro serve`")
    add("--jira", metavar="URL", required=True, type=_address, help="Jira's address, with its context path if any")
    add("--ca-file", metavar="FILE", type=_path, help="certificates (PEM) to trust besides the system's")
    add("--journal", metavar="FILE", type=_path, default="~/.harness-retro-agent/journal.jsonl", help="%(default)s")
    add("--once", action="store_true", help="end when the hub has nothing more")
    add("--timeout", metavar="S", type=_seconds, default=60, help="seconds to wait for an answer (%(default)s)")
    add(
        "--settle",
        metavar="S",
        type=_seconds,
        default=300,
        help="seconds to look for an unanswered write (%(default)s)",
    )
    add("--version", action="version", version=str(AGENT_VERSION), help="show the agent's version and exit")
    return parser


def hub_transport(arguments: argparse.Namespace) -> Transport:
    return _transport("the hub", arguments.hub, f"Bearer {_token(hub.TOKEN_VARIABLE)}", arguments)


def jira_transport(arguments: argparse.Namespace) -> Transport:
    token = _token(advice.TOKEN_VARIABLE)
    authorization = f"Basic {_basic()}" if _variable(advice.EMAIL_VARIABLE) else f"Bearer {token}"
    return _transport("Jira", arguments.jira, authorization, arguments)


def scrub(text: str) -> str:
    """Without the credentials, and without anything that a terminal would obey."""
    for secret in (_basic(), _variable(advice.TOKEN_VARIABLE), _variable(hub.TOKEN_VARIABLE)):
        # A shorter one is a placeholder, and would match inside ordinary words.
        text = text.replace(secret, "<redacted>") if len(secret) >= 8 else text
    return "".join(character if character.isprintable() else " " for character in text)


def is_in_the_clear(address: str) -> bool:
    return urlsplit(address).scheme == "http" and not is_loopback(address)


def _transport(name: str, address: str, authorization: str, arguments: argparse.Namespace) -> Transport:
    tls = ssl.create_default_context() if urlsplit(address).scheme == "https" else None
    try:
        if tls and arguments.ca_file:
            tls.load_verify_locations(arguments.ca_file)
            # Python 3.13 began to refuse a CA that lacks the key usage extension, as many companies' own do.
            tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
    except OSError as error:
        raise FatalError(f"{arguments.ca_file}: {error.strerror}; --ca-file takes certificates in PEM form.") from None
    return Transport(name, address, authorization, tls, arguments.timeout)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _token(name: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := _variable(name)):
        fault = "holds a space or a character that no token has" if token else "is not set"
        raise FatalError(f"{name} {fault}; put the token in that environment variable.")
    return token


def _basic() -> str:
    return base64.b64encode(
        os.fsencode(f"{_variable(advice.EMAIL_VARIABLE)}:{_variable(advice.TOKEN_VARIABLE)}")
    ).decode()


def _address(text: str) -> str:
    found = _ADDRESS.fullmatch(address := text.strip().rstrip("/"))
    if "/ex/jira/" in address and not found:
        raise argparse.ArgumentTypeError(
            f"write the address as {advice.GATEWAY}, with the id filled in; {advice.CLOUD_ID}"
        )
    if not found or int(found["port"] or 0) > 65535:
        raise argparse.ArgumentTypeError("write the address as https://host[:port][/path], with no credentials in it")
    return address


def _path(text: str) -> Path:
    """Two links to one journal must share its lock."""
    return Path(os.path.realpath(os.path.expanduser(text)))


def _seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(?:\.[0-9]+)?", text) or not float(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds above zero")
    return float(text)
