"""The four commands. Each compares before it writes, so each may be begun again at any point."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from harness_retro.bridge.agent import Json
from harness_retro.bridge.agent.errors import CommandError
from harness_retro.bridge.agent.jira import JiraClient
from harness_retro.bridge.agent.reading import has_comment, key_of, labelled_issue, part, read_issue
from harness_retro.bridge.agent.rich_text import rich

_RESOLUTIONS = ("done", "fixed")


@dataclass(frozen=True)
class Attempt:
    jira: JiraClient
    # An earlier attempt may have made the issue or the comment.
    was_posted: bool
    # Yields each time to look for it in Jira: just once, or, after such an attempt, until `--settle` has passed.
    looks: Iterable[None]


def ensure_issue(attempt: Attempt, params: Json) -> Json:
    jira, label = attempt.jira, params["label"]
    for _ in attempt.looks:
        if key := labelled_issue(jira, label):
            return {"key": key, "created": attempt.was_posted}
    if attempt.was_posted:
        raise CommandError(f"no issue with the label {label} has shown up since")
    fields = {
        "project": {"key": params["project"]},
        "issuetype": {"name": params["issue_type"]},
        "summary": params["summary"],
        "labels": [label],
    }
    # Jira refuses a field that is not on the project's screen, even an empty one.
    if params.get("description"):
        fields["description"] = rich(params["description"], jira.is_cloud)
    if params.get("duedate"):
        fields["duedate"] = params["duedate"]
    return {"key": key_of(jira.create("issue", {"fields": fields})), "created": True}


def ensure_fields(attempt: Attempt, params: Json) -> Json:
    jira = attempt.jira
    key, now = read_issue(jira, params["key"], "summary", "duedate", "labels")
    fields = {name: params[name] for name in ("duedate", "summary") if params.get(name, now.get(name)) != now.get(name)}
    missing = _missing_labels(params, now)
    # Setting the field would drop the labels that people have added.
    change = {"fields": fields, "update": {"labels": [{"add": label} for label in missing]} if missing else {}}
    if fields or missing:
        jira.write("PUT", f"issue/{key}", {name: content for name, content in change.items() if content})
    if missing and _missing_labels(params, read_issue(jira, key, "labels")[1]):
        raise CommandError("Jira accepted the labels and did not add them")
    return _changed([*fields, *(["labels"] if missing else [])], key, params)


def ensure_comment(attempt: Attempt, params: Json) -> Json:
    """Comments are read from the issue, not from the search index, so one that stays absent was not made."""
    jira, marker = attempt.jira, params["marker"]
    key, _ = read_issue(jira, params["key"], "summary")
    if any(has_comment(jira, key, marker) for _ in attempt.looks):
        return _changed(["comment"] if attempt.was_posted else [], key, params)
    answer = jira.create(f"issue/{key}/comment", {"body": rich(params["text"], jira.is_cloud, ending=marker)})
    part(answer, "id", str)
    return _changed(["comment"], key, params)


def ensure_status(attempt: Attempt, params: Json) -> Json:
    jira, wanted = attempt.jira, params["status"].casefold()
    key, now = read_issue(jira, params["key"], "status")
    if (status := now["status"]["name"]).casefold() == wanted:
        return _changed([], key, params)
    offered = part(jira.get(f"issue/{key}/transitions", expand="transitions.fields"), "transitions", list)
    chosen = next((transition for transition in offered if transition["to"]["name"].casefold() == wanted), None)
    if chosen is None:
        targets = ", ".join(transition["to"]["name"] for transition in offered) or "none"
        raise CommandError(f"{key} cannot go from {status} to {params['status']}; it can go to: {targets}")
    jira.write("POST", f"issue/{key}/transitions", {"transition": {"id": chosen["id"]}, **_resolution(chosen)})
    return _changed(["status"], key, params)


def _resolution(transition: Json) -> Json:
    """Many workflows require a resolution on the way to their last status."""
    field = (transition.get("fields") or {}).get("resolution") or {}
    fitting = [value for value in field.get("allowedValues") or () if value["name"].casefold() in _RESOLUTIONS]
    return {"fields": {"resolution": {"id": fitting[0]["id"]}}} if field.get("required") and fitting else {}


def _missing_labels(params: Json, fields: Json) -> list[str]:
    return [label for label in params.get("labels", ()) if label not in (fields.get("labels") or ())]


def _changed(names: list[str], key: str, params: Json) -> Json:
    """The key is given only if the issue has moved."""
    return {"changed": names} if key == params["key"] else {"changed": names, "key": key}


COMMANDS: dict[str, Callable[[Attempt, Json], Json]] = {
    command.__name__: command for command in (ensure_issue, ensure_fields, ensure_comment, ensure_status)
}
