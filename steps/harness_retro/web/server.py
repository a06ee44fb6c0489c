"""The application under waitress."""

import logging
import signal
import socket
import sys

from msgspec import Struct
from waitress.server import create_server

from harness_retro.core.console import say
from harness_retro.core.errors import BadInputError
from harness_retro.core.limits import MEGABYTE
from harness_retro.web.access import access_for
from harness_retro.web.app import create_app
from harness_retro.web.parts import Site

# waitress takes in a whole body before any token is checked. A route may set a lower limit.
LARGEST_BODY = 4 * MEGABYTE


class ServeSettings(Struct, frozen=True):
    host: str
    port: int
    names: list[str]


def serve(site: Site, settings: ServeSettings) -> None:
    """Returns on SIGTERM or an interrupt. The first line printed has the address, for port 0 too."""
    host = settings.host
    app = create_app(site, access_for(host, settings.names))
    # It warns of every request that waits for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listening(host, settings.port) as listener:
        server = create_server(app, sockets=[listener], ident="harness-retro", max_request_body_size=LARGEST_BODY)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        server.run()


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise BadInputError(
            f"cannot listen on {host}, port {port} ({reason}); choose another --host or --port."
        ) from None
