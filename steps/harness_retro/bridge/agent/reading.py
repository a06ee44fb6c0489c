"""What Jira holds now. An answer of another shape is never taken for "there is nothing"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from harness_retro.bridge.agent import Json
from harness_retro.bridge.agent.errors import UnavailableError
from harness_retro.bridge.agent.jira import JiraClient
from harness_retro.bridge.agent.params import KEY
from harness_retro.bridge.agent.rich_text import has_marker

_PAGE = 100


def part(answer: Json, name: str, kind: type) -> Any:
    if not isinstance(answer.get(name), kind):
        raise UnavailableError(f"Jira's answer has no '{name}'")
    return answer[name]


def key_of(issue: Json) -> str:
    key: str = part(issue, "key", str)
    if not KEY.fullmatch(key):
        raise UnavailableError("Jira's answer has no issue's key")
    return key


def read_issue(jira: JiraClient, key: str, *fields: str) -> tuple[str, Json]:
    """The issue's current key, which changes if it is moved, and the fields."""
    issue = jira.get(f"issue/{key}", fields=",".join(fields))
    return key_of(issue), part(issue, "fields", dict)


def labelled_issue(jira: JiraClient, label: str) -> str | None:
    """In any project, since it may have been moved. The oldest, since a clone takes the label with it."""
    query = {"jql": f'labels = "{label}" ORDER BY created ASC', "fields": "labels"}
    found = _cloud_search(jira, query) if jira.is_cloud else _pages(jira, "search", "issues", query)
    return next((key_of(issue) for issue in found if label in (part(issue, "fields", dict).get("labels") or ())), None)


def has_comment(jira: JiraClient, key: str, marker: str) -> bool:
    comments = _pages(jira, f"issue/{key}/comment", "comments", {})
    return any(has_marker(comment.get("body"), marker) for comment in comments)


def _pages(jira: JiraClient, path: str, name: str, query: Json) -> Iterator[Json]:
    """Jira may give fewer than were asked for."""
    start = 0
    while True:
        page = jira.get(path, **query, startAt=start, maxResults=_PAGE)
        items = part(page, name, list)
        yield from items
        start += len(items)
        if not items or start >= part(page, "total", int):
            return


def _cloud_search(jira: JiraClient, query: Json) -> Iterator[Json]:
    position: Json = {}
    while True:
        page = jira.get("search/jql", **query, **position, maxResults=_PAGE)
        yield from part(page, "issues", list)
        if page.get("isLast") or not page.get("nextPageToken"):
            return
        position = {"nextPageToken": page["nextPageToken"]}
