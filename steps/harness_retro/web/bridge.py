"""The hub: the routes of the bridge's agent, and the bridge's section of the page."""

import hmac
import json
import os

from flask import Blueprint, Response, jsonify, render_template, request
from msgspec import ValidationError, convert, to_builtins
from msgspec.structs import replace
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, Unauthorized

from harness_retro.bridge.agent.hub import NAME, SCHEMA, SCHEMA_HEADER, TOKEN_VARIABLE
from harness_retro.bridge.agent.params import KEY
from harness_retro.bridge.agent.runner import LONGEST_ERROR
from harness_retro.bridge.commands import Report, Trouble
from harness_retro.bridge.database import transaction
from harness_retro.bridge.overview import ROWS, read_overview
from harness_retro.bridge.queue import Queue
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import shorten
from harness_retro.redaction.redactor import Redactor
from harness_retro.web.access import SHORTEST_TOKEN, TOKEN_SHAPE
from harness_retro.web.parts import Part, Section, Site

LARGEST_BODY = 64_000
_STATUSES = ("done", "failed", "uncertain")
_OPTIONAL_KEYS = {"result": dict, "error": str, "jira_calls": int, "rate_limited": int}


def bridge_part(site: Site) -> Part:
    routes, token = Blueprint("bridge", __name__, url_prefix="/bridge"), _token()

    @routes.before_request
    def guard() -> None:
        _require_token(token)
        # waitress has read the body by now, and gives the length of a chunked one too.
        if (request.content_length or 0) > LARGEST_BODY:
            raise RequestEntityTooLarge(f"a body may have at most {LARGEST_BODY:,} bytes.")
        if not NAME.fullmatch(request.args.get("agent", "")):
            raise BadRequest("name the agent in the query, as ?agent=NAME, with up to 64 letters, digits and dashes.")

    @routes.post("/claim")
    def claim() -> Response:
        pause = site.settings.get("bridge.pause_seconds", int)
        with transaction(site.home) as sql:
            return jsonify(command=to_builtins(Queue(sql).claim(request.args["agent"], pause)))

    @routes.get("/commands/<command_id>")
    def look_up(command_id: str) -> Response:
        with transaction(site.home) as sql:
            return jsonify(command=to_builtins(Queue(sql).look_up(command_id, request.args["agent"])))

    @routes.post("/commands/<command_id>/result")
    def result(command_id: str) -> Response:
        report = _redacted(_report(), Redactor(site.settings.secret_patterns))
        with transaction(site.home) as sql:
            return jsonify(recorded=Queue(sql).record(command_id, request.args["agent"], report))

    @routes.post("/commands/<command_id>/trouble")
    def trouble(command_id: str) -> Response:
        told = _trouble()
        told = replace(told, message=_redacted_words(told.message, Redactor(site.settings.secret_patterns)))
        with transaction(site.home) as sql:
            return jsonify(recorded=Queue(sql).note_trouble(command_id, request.args["agent"], told))

    @routes.after_request
    def add_schema(response: Response) -> Response:
        response.headers[SCHEMA_HEADER] = str(SCHEMA)
        return response

    def section() -> Section:
        overview = read_overview(site.home, site.settings, bool(token))
        return Section(overview.warnings, render_template("bridge.html", overview=overview, rows=ROWS))

    return Part("Jira bridge", routes, section, has_own_token=True)


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not TOKEN_SHAPE.fullmatch(token):
        raise BadInputError(
            f"{TOKEN_VARIABLE} needs {SHORTEST_TOKEN} or more letters and digits, as from `openssl rand -hex 16`."
        )
    return token


def _require_token(token: str) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if not (hmac.compare_digest(given.strip().encode(), token.encode()) and token and scheme.lower() == "bearer"):
        fault = (
            "this is not the hub's token; give both sides the same" if token else "the hub has no token; start it with"
        )
        raise Unauthorized(f"{fault} {TOKEN_VARIABLE}.", www_authenticate=WWWAuthenticate("bearer"))


def _body() -> object:
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        return None


def _trouble() -> Trouble:
    try:
        return convert(_body(), Trouble)
    except (ValidationError, UnicodeError) as error:
        raise BadRequest(f"send a JSON object of 'kind', 'message' and 'wait_seconds' ({error}).") from None


def _report() -> Report:
    body = _body()
    if not isinstance(body, dict) or body.get("status") not in _STATUSES:
        raise BadRequest(f"send a JSON object whose 'status' is one of {', '.join(_STATUSES)}.")
    for key, kind in _OPTIONAL_KEYS.items():
        if body.get(key) is not None and not isinstance(body[key], kind):
            raise BadRequest(f"'{key}' has the wrong type.")
    return Report(body["status"], **{key: body.get(key) for key in _OPTIONAL_KEYS})


def _redacted(report: Report, redact: Redactor) -> Report:
    error = report.error and _redacted_words(report.error, redact)
    result = redact.value(report.result)
    # One of the user's patterns may fit an issue's key, which every later command needs.
    if report.result and KEY.fullmatch(str(report.result.get("key"))):
        result["key"] = report.result["key"]
    return replace(report, result=result, error=error)


def _redacted_words(text: str, redact: Redactor) -> str:
    """They hold Jira's own words, which may quote anything."""
    return shorten(redact(text.encode(errors="replace").decode()), LONGEST_ERROR)
