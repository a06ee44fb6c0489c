"""The Jira that jira820 is not: Cloud too, with a sign-in, a context path, short pages and a search that lags."""

import base64
import json
import re
import secrets

from tests.support.bridge.stand_in import Answer, StandIn

EMAIL, TOKEN = "owner@example.com", secrets.token_hex(12)
PAGE = 2
CLOUD_ID = "11223344-a1b2-3b33-c444-def123456789"
# Their names are not those of their statuses.
TRANSITIONS = {"11": ("Done", "In Progress"), "21": ("Finish", "Done"), "31": ("Reopen", "To Do")}


def refusal(status, message, **by_field):
    return Answer(status, {"errorMessages": [message] if message else [], "errors": by_field})


class Jira(StandIn):
    def __init__(self, is_cloud, **options):
        super().__init__(**options)
        self.is_cloud, self.issues, self.moved = is_cloud, {}, {}
        self.lag, self.needs_resolution, self.is_expired, self.ignores_jql = 0, False, False, False
        self._context = "" if is_cloud else "/jira"
        self.scopes = None

    def behind_the_gateway(self, *scopes):
        """As for a token with scopes, which Cloud takes only at api.atlassian.com/ex/jira/<cloudId>."""
        self._context, self.scopes = f"/ex/jira/{CLOUD_ID}", scopes

    @property
    def address(self):
        return self.url + self._context

    @property
    def credentials(self):
        return {"JIRA_TOKEN": TOKEN, "JIRA_EMAIL": EMAIL if self.is_cloud else ""}

    @property
    def writes(self):
        return self.seen("^(POST|PUT) ")

    def add(self, **fields):
        key = f"AURORA-{len(self.issues) + 1}"
        blank = {"summary": "By hand", "labels": [], "duedate": None, "status": {"name": "To Do"}}
        self.issues[key] = {**blank, "comments": [], "indexed": 0, **fields}
        return key

    def move(self, key, new_key):
        self.issues[new_key], self.moved[key] = self.issues.pop(key), new_key

    def answer(self, call):
        found = re.fullmatch(rf"{self._context}/rest/api/([23])/(.+)", call.path)
        if not found or (found[1] != "23"[self.is_cloud] and found[2] != "serverInfo"):
            return Answer(404, "<html>Oops</html>", {"Content-Type": "text/html"})
        if found[2] == "serverInfo":
            return Answer(200, {"deploymentType": "Cloud" if self.is_cloud else "Server", "version": "9.12.0"})
        if self.is_expired:
            return Answer(200, {"issues": [], "total": 0}, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
        basic = base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        if call.headers.get("Authorization") != (f"Basic {basic}" if self.is_cloud else f"Bearer {TOKEN}"):
            return Answer(401, "Client must be authenticated to access this resource.")
        needed = (
            "read:jira-user" if found[2] == "myself" else f"{'read' if call.method == 'GET' else 'write'}:jira-work"
        )
        if self.scopes is not None and needed not in self.scopes:
            return Answer(401, {"code": 401, "message": "Unauthorized; scope does not match"})
        return self._route(call, *found[2].split("/"))

    def _route(self, call, resource, key=None, part="fields"):
        if resource == "myself":
            return Answer(200, {"displayName": "The Owner"})
        if resource == "search":
            return self._search(call) if (key == "jql") == self.is_cloud else refusal(410, "The API has been removed.")
        if key is None:
            return self._create(call.body["fields"])
        if (key := self.moved.get(key, key)) not in self.issues:
            return refusal(404, "Issue does not exist or you do not have permission to see it.")
        return getattr(self, f"_{call.method.lower()}_{part}")(call, key, self.issues[key])

    def _search(self, call):
        label = re.fullmatch(r'labels = "([\w-]+)" ORDER BY created ASC', call.query["jql"])[1]
        keys = [key for key, it in self.issues.items() if it["indexed"] <= self.now()]
        keys = [key for key in keys if self.ignores_jql or label in self.issues[key]["labels"]]
        start = int(call.query.get("nextPageToken" if self.is_cloud else "startAt", 0))
        page = {"issues": [self._get_fields(call, key, self.issues[key]).body for key in keys[start : start + PAGE]]}
        if not self.is_cloud:
            return Answer(200, {**page, "startAt": start, "total": len(keys)})
        more = {"nextPageToken": str(start + PAGE)} if start + PAGE < len(keys) else {}
        return Answer(200, {**page, **more, "isLast": not more})

    def _create(self, fields):
        if fields["project"] != {"key": "AURORA"}:
            return refusal(400, None, project="valid project is required")
        if fields["issuetype"]["name"] not in ("Task", "Bug"):
            return refusal(400, None, issuetype="valid issue type is required")
        if "description" in fields and (fault := self._bad_text(fields["description"])):
            return fault
        return Answer(201, {"id": "1", "key": self.add(**fields, indexed=self.now() + self.lag)})

    def _bad_text(self, body):
        size = len(json.dumps(body, ensure_ascii=False) if self.is_cloud else body)
        is_sound = isinstance(body, dict if self.is_cloud else str) and size <= 32_767
        return None if is_sound else refusal(400, "The text is too long, or of the wrong kind.")

    def _get_fields(self, call, key, issue):
        return Answer(200, {"key": key, "fields": {name: issue[name] for name in call.query["fields"].split(",")}})

    def _put_fields(self, call, key, issue):
        issue.update(call.body.get("fields", {}))
        issue["labels"] = issue["labels"] + [step["add"] for step in call.body.get("update", {}).get("labels", ())]
        return Answer(204)

    def _get_comment(self, call, key, issue):
        start = int(call.query["startAt"])
        page = [{"body": body} for body in issue["comments"][start : start + PAGE]]
        return Answer(200, {"comments": page, "startAt": start, "total": len(issue["comments"])})

    def _post_comment(self, call, key, issue):
        if fault := self._bad_text(call.body["body"]):
            return fault
        issue["comments"].append(call.body["body"])
        return Answer(201, {"id": str(len(issue["comments"]))})

    def _get_transitions(self, call, key, issue):
        values = [{"id": "7", "name": "Won't Do"}, {"id": "8", "name": "Done"}]
        fields = {"resolution": {"required": True, "allowedValues": values}} if self.needs_resolution else {}
        offered = [(number, *names) for number, names in TRANSITIONS.items() if names[1] != issue["status"]["name"]]
        transitions = [{"id": n, "name": name, "to": {"name": to}, "fields": fields} for n, name, to in offered]
        return Answer(200, {"transitions": transitions})

    def _post_transitions(self, call, key, issue):
        if self.needs_resolution != ("fields" in call.body):
            return refusal(400, None, resolution="It is required, or is not on the screen.")
        issue.update(call.body.get("fields", {}), status={"name": TRANSITIONS[call.body["transition"]["id"]][1]})
        return Answer(204)
