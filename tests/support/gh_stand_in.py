"""Plays gh, with its issues and pull requests in a JSON file beside the program."""

import json
import sys
from pathlib import Path

file = Path(sys.argv[0]).with_name("gh.json")
state = json.loads(file.read_text())
kind, verb, *rest = sys.argv[1:]
number = int(rest.pop(0)) if rest[0].isdigit() else None
flags = dict(zip(rest[::2], rest[1::2], strict=True))
state["calls"].append([kind, verb, flags])
tickets = state["tickets"]


def shown(ticket):
    return {field: ticket[field] for field in flags["--json"].split(",")}


if refusal := state.get("refusals", {}).get(f"{kind} {verb}"):
    sys.exit(refusal)
if verb == "list":
    print(json.dumps([shown(ticket) for ticket in tickets if ticket["kind"] == kind]))
elif verb == "view":
    if number > len(tickets):
        sys.exit(f"GraphQL: Could not resolve to an issue or pull request with the number of {number}.")
    print(json.dumps(shown(tickets[number - 1])))
elif verb == "edit":
    tickets[number - 1]["body"] = sys.stdin.read()
else:
    number = len(tickets) + 1
    url = f"https://{flags['--repo']}/{'issues' if kind == 'issue' else 'pull'}/{number}"
    ticket = {"kind": kind, "number": number, "url": url, "state": "OPEN", "body": sys.stdin.read()}
    tickets.append(ticket | {"headRefName": flags.get("--head"), "isCrossRepository": False})
    print(url)
file.write_text(json.dumps(state))
