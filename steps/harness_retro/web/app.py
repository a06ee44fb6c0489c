"""The server: a Flask application, put together from its parts, under waitress."""

import logging
import re
import signal
import socket
import sys
import time
from collections.abc import Callable

from flask import Flask, Response, jsonify, render_template, request
from markupsafe import Markup
from msgspec import Struct
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from harness_retro.core.console import say
from harness_retro.core.errors import BadInputError, RetroError
from harness_retro.core.limits import MEGABYTE
from harness_retro.core.text import local_time
from harness_retro.web.access import TOKEN_VARIABLE, Access, access_for
from harness_retro.web.bridge import bridge_part
from harness_retro.web.parts import Part, Section, Site
from harness_retro.web.watchdog import watchdog_part

# To add routes and a section of the page, add a function here. Sections stand in this order.
PARTS: list[Callable[[Site], Part]] = [watchdog_part, bridge_part]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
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


def create_app(site: Site, access: Access) -> Flask:
    app, parts = Flask(__name__), [make(site) for make in PARTS]
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.add_template_filter(_with_code, "with_code")
    for part in parts:
        app.register_blueprint(part.routes)
    self_guarded = {part.routes.name for part in parts if part.has_own_token}

    @app.before_request
    def guard() -> None:
        access.check_host(request)
        # The page that asks for the token needs its style sheet.
        if request.blueprint not in self_guarded and request.endpoint != "static":
            access.check_token(request)

    @app.get("/")
    def page() -> str:
        as_of = local_time(time.time(), with_seconds=True)
        return render_template("page.html", as_of=as_of, sections=[(part, _section(part)) for part in parts])

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(RetroError, lambda error: (jsonify(error=str(error)), 500))
    return app


def _section(part: Part) -> Section:
    """A damaged file spoils only its own part's section, not the whole page."""
    try:
        return part.section()
    except RetroError as error:
        return Section([str(error)])


def _with_code(sentence: str) -> Markup:
    """Escapes it, and shows what stands between two backticks as code."""
    pieces = enumerate(re.split(r"`([^`]+)`", sentence))
    return Markup().join(Markup("<code>{}</code>").format(piece) if place % 2 else piece for place, piece in pieces)


def _refusal(error: HTTPException) -> tuple[Response | str, int, list[tuple[str, str]]]:
    """A page for a browser, which asks for one, and JSON for a program."""
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    is_route = request.blueprint is not None
    if not is_route and request.accept_mimetypes.best_match(("application/json", "text/html")) == "text/html":
        # Relative, because a proxy may serve the page under a path.
        root = "../" * (request.path.count("/") - 1)
        page = render_template("refusal.html", error=error, root=root, token_variable=TOKEN_VARIABLE)
        return page, error.code or 500, headers
    return jsonify(error=error.description), error.code or 500, headers


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise BadInputError(
            f"cannot listen on {host}, port {port} ({reason}); choose another --host or --port."
        ) from None
