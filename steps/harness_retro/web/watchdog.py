"""The watchdog's route and its section of the page."""

import re
from datetime import datetime

from flask import Blueprint, Response, jsonify, render_template, request
from msgspec import to_builtins
from werkzeug.exceptions import BadRequest

from harness_retro.core.text import local_time
from harness_retro.watchdog.operations import Watchdog
from harness_retro.watchdog.overview import COLUMNS, overview_of
from harness_retro.web.parts import Part, Section, Site

DEFAULT_LIMIT, LARGEST_LIMIT = 50, 1000


def watchdog_part(site: Site) -> Part:
    routes = Blueprint("watchdog", __name__)

    @routes.get("/api/watchdog/history")
    def history() -> Response:
        return jsonify(to_builtins(Watchdog(site.home, site.settings).history(_limit())))

    def section() -> Section:
        watchdog = Watchdog(site.home, site.settings)
        rows = [(it, local_time(datetime.fromisoformat(it.at).timestamp())) for it in watchdog.history(DEFAULT_LIMIT)]
        overview = overview_of(watchdog)
        html = render_template("watchdog.html", columns=COLUMNS, overview=overview, history=rows)
        return Section(overview.warnings, html)

    return Part("Watchdog", routes, section)


def _limit() -> int:
    text, *more = request.args.getlist("limit") or [str(DEFAULT_LIMIT)]
    if more or not re.fullmatch(r"[0-9]{1,9}", text) or not 1 <= int(text) <= LARGEST_LIMIT:
        raise BadRequest(f"limit must be one whole number from 1 to {LARGEST_LIMIT}.")
    return int(text)
