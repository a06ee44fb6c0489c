"""`harness-retro serve`. It reads the user's own settings alone."""

import argparse

from msgspec.structs import replace

from harness_retro.cli.options import Commands, add_command, home_and_settings
from harness_retro.core.settings import Settings
from harness_retro.core.system import require_unix
from harness_retro.engine.graph import Graph


def register(commands: Commands, graph: Graph) -> None:
    purpose = "serve a page of sessions and their history, and the HTTP routes"
    parser = add_command(commands, "serve", purpose, ["serve", "serve --port 9000"], serve)
    parser.add_argument("--port", metavar="N", type=int, help="the port to listen on; 0 takes a free one")
    parser.add_argument("--host", metavar="ADDRESS", help="the address to listen on; beyond loopback it needs a token")


def serve(arguments: argparse.Namespace, graph: Graph) -> int:
    require_unix("The server")
    from harness_retro.web import app
    from harness_retro.web.parts import Site

    home, settings = home_and_settings(graph)
    own, default = (it.get("serve", app.ServeSettings) for it in (settings, Settings(graph.pipeline.rules)))
    host = (arguments.host or own.host).strip() or default.host
    port = own.port if arguments.port is None else arguments.port
    app.serve(Site(home, lambda: home_and_settings(graph)[1]), replace(own, host=host, port=port))
    return 0
