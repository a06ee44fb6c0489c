"""From a draft to Jira, through `serve` and the bundle on Python 3.9."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft4Validator, ValidationError

from harness_retro.bridge.agent import advice
from harness_retro.bridge.commands import Comment, FieldChange, NewIssue
from harness_retro.bridge.keys import jira_keys
from tests.support.bridge.agent_rig import COMMENT, ISSUE
from tests.support.bridge.drafts import LATER, VERDICT, retro
from tests.support.bridge.jira_stand_in import CLOUD_ID, Jira
from tests.support.bridge.parts import commands, emulator, home, installed, python39, queue, user_settings
from tests.support.bridge.stand_in import Answer
from tests.support.serving import served
from tests.support.world import CHECKOUT, edit, fake_secret, process

OPENAPI = CHECKOUT.parent / "shared" / "jira" / "cloud-v3.openapi.json"
MANUAL = CHECKOUT / "docs" / "bridge.md"
HOSTILE = r'{code} \[~admin\] !a.png! a|b " OR project = X \\ &lt;b&gt; é😀'


def scopes_in(text):
    return set(re.findall(r"\b(?:read|write):[\w:-]+", text))


def run_agent(bundle, hub, jira, *more):
    return process([*python39(), bundle, *more, "--hub", hub.url, "--jira", jira.address, "--once"]).ok()


def test_the_bundle_is_one_file_that_says_its_version(world):
    world.cli("bridge", "bundle", "--out", "one/agent.pyz").ok()
    assert process([*python39(), "one/agent.pyz", "--version"]).ok().out == "3\n"
    assert process([*python39(), "--version"]).out.startswith("Python 3.9.")
    assert world.cli("bridge", "agent", "--version").ok().out == "3\n"


@pytest.mark.parametrize("pretence", ["sys.version_info = (3, 8)", "sys.platform = 'win32'"])
def test_the_bundle_says_what_it_needs(bundle, pretence):
    program = f"import pkgutil, runpy, sys; {pretence}; runpy.run_path({bundle!r})"
    assert process([*python39(), "-c", program]).err == "The agent needs Python 3.9 or newer, on Linux, macOS or WSL.\n"


@pytest.mark.parametrize("command", ["push", "status", "retry", "dismiss", "bundle", "agent"])
def test_the_manual_has_every_command_and_flag(world, command):
    text, manual = world.cli("bridge", command, "--help").ok().out, MANUAL.read_text()
    assert (f"examples:\n  harness-retro bridge {command}" in text, f"bridge {command}" in manual) == (True, True)
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []


def test_the_demos_backlog_goes_into_an_independent_data_center(world, bundle, monkeypatch):
    user_settings("jira: {project: AURORA}\nbridge: {pause_seconds: 0}")
    monkeypatch.setenv("JIRA_TOKEN", "any")
    with emulator() as jira, served() as hub:
        [from_the_manual] = re.findall(r"^draft=.*", MANUAL.read_text(), re.MULTILINE)
        draft = Path(process(["sh", "-c", f'{from_the_manual}; printf %s "$draft"']).ok().out)
        monkeypatch.chdir(harness := draft.parents[2])
        before = jira.count()
        assert "Jira  ok, Data Center 8.20.8" in run_agent(bundle, hub, jira, "check").out
        world.cli("bridge", "push").ok()
        run_agent(bundle, hub, jira)
        keys = jira_keys(home(), harness)
        items = dict(re.findall(r"^- \[ \] (RT-\d+) (.*)", draft.read_text(), re.MULTILINE))
        assert list(keys) == list(items)
        assert dict(re.findall(r"(RT-\d+) +(\S+) +in Jira", world.cli("bridge", "status").out)) == keys
        guard = next(number for number, title in items.items() if "pass the calls that it blocked wrongly" in title)
        other = min(items.keys() - {guard})
        assert re.search(r"It was wrong in \d+ of its", jira.issue(keys[guard])["description"])
        done, comments = len(commands("state = 'done'")), len(jira.comments(keys[other]))

        shop, claude = harness.with_name("shop"), harness.with_name("claude")
        world.cli("run", shop, "--claude-dir", claude, "--name", "2026-10-19", "--since", "2026-10-12").ok()
        following = draft.with_name("2026-10-19.md")
        assert all(f"{number} → {key}" in following.read_text() for number, key in keys.items())
        for path in draft.parent.glob("2026-10-19*"):
            path.unlink()

        theirs = {"summary": "Their title", "description": "Their words"}
        jira.ask(f"issue/{keys[guard]}", "PUT", {"fields": theirs})
        backlog = f"- [x] {other} Renamed\n- [ ] {guard} {items[guard]}, due 2026-12-01"
        retro(harness, backlog, name=LATER, findings="", verdicts=[VERDICT | {"id": other}])
        for _ in range(2):
            world.cli("bridge", "push", "--name", LATER).ok()
            world.cli("bridge", "agent", "--hub", hub.url, "--jira", jira.address, "--once").ok()
        assert f"0 in the queue, 0 failed, 0 uncertain, {done + 4} done" in world.cli("bridge", "status").out
        assert jira.issue(keys[guard]).items() >= (theirs | {"duedate": "2026-12-01"}).items()
        closed = jira.issue(keys[other])
        assert (closed["summary"], closed["status"]["name"]) == (f"{other} Renamed", "Done")

        # A hub that has lost everything finds the issues by their labels, and the comment by its marker.
        (home() / "bridge.sqlite3").unlink()
        edit(harness / "docs" / "retro" / f"{LATER}.md", "[x]", "[ ]")
        world.cli("bridge", "push", "--name", LATER).ok()
        with queue() as it:
            it.add("other", "labels", FieldChange(key=keys[guard], labels=["more"]))
        run_agent(bundle, hub, jira)
        assert [row["error"] for row in commands()] == [None] * 3 + ["Jira accepted the labels and did not add them"]
        assert (jira.count(), len(jira.comments(keys[other]))) == (before + len(items), comments + 1)
        assert jira_keys(home(), harness).items() < keys.items()


def test_a_refused_token_is_a_warning_until_the_agent_is_started_with_a_good_one(world, bundle, monkeypatch):
    user_settings("jira: {project: AURORA}\nbridge: {pause_seconds: 0}")
    retro(world.harness)
    world.cli("bridge", "push").ok()
    with Jira(is_cloud=False) as jira, served() as hub:
        monkeypatch.setenv("JIRA_TOKEN", expired := fake_secret(24))
        jira.fail("myself", Answer(401, {"message": f"{expired} has expired"}))
        assert process([*python39(), bundle, "--hub", hub.url, "--jira", jira.address]).code == 3
        for text in (world.cli("bridge", "status").ok().out, hub.ask("/").text):
            assert re.search(r"Jira refused the credentials .* start it again.*401: .*redacted.* has expired", text)
        assert expired.encode() not in (home() / "bridge.sqlite3").read_bytes()
        monkeypatch.setenv("JIRA_TOKEN", jira.credentials["JIRA_TOKEN"])
        run_agent(bundle, hub, jira)
    assert world.cli("bridge", "status").ok().out.startswith("Commands: 0 in the queue, 0 failed, 0 uncertain, 1 done")


@pytest.fixture
def cloud(world, bundle, monkeypatch):
    """The stand-in after every kind of request, with hostile text in each. The token has the manual's scopes."""
    user_settings("jira: {project: AURORA}\nbridge: {pause_seconds: 0}")
    with Jira(is_cloud=True) as jira, served() as hub:
        for name, value in jira.credentials.items():
            monkeypatch.setenv(name, value)
        jira.behind_the_gateway(*scopes_in(MANUAL.read_text()))
        jira.ignores_jql = jira.needs_resolution = True
        keys = [jira.add() for _ in range(3)]
        retro(world.harness, f"- [ ] RT-1 {HOSTILE} due 2026-11-20", findings=f"### RT-1 A\n{HOSTILE}\nnext\n")
        world.cli("bridge", "push").ok()
        retro(world.harness, f"- [x] RT-1 New {HOSTILE}", name=LATER, findings="", verdicts=[VERDICT])
        world.cli("bridge", "push").ok()
        with queue() as it:
            it.add("other", "labels", FieldChange(key=keys[0], labels=["more"]))
            it.add("other", "comment", Comment(**COMMENT | {"text": ""}))
            it.add("other", "issue", NewIssue(**ISSUE, description="x\n" * 40_000))
        run_agent(bundle, hub, jira)
    assert {row["state"] for row in commands()} == {"done"}
    return jira


def test_finding_text_stays_text_in_adf_and_never_enters_jql(cloud):
    issue, literal = cloud.issues["AURORA-4"], '{code} [~admin] !a.png! a|b " OR project = X \\ <b> é😀'
    assert issue["summary"] == f"RT-1 New {literal}"
    assert {"type": "text", "text": literal} in issue["description"]["content"][2]["content"]
    assert {call.query["jql"].split('"')[1] for call in cloud.seen("search")} == {issue["labels"][0], ISSUE["label"]}

    schema = Draft4Validator(json.loads(installed("adf", "full.json").read_text()))
    texts = [text for it in cloud.issues.values() for text in (it.get("description"), *it["comments"]) if text]
    assert [schema.is_valid(text) for text in texts] == [True] * 4
    texts[0]["content"][0]["content"][0]["text"] = ""
    assert not schema.is_valid(texts[0])


@pytest.mark.skipif(not OPENAPI.exists(), reason="Atlassian's OpenAPI description is not beside the checkout")
def test_cloud_requests_are_those_that_atlassian_describes(cloud):
    api = json.loads(OPENAPI.read_text())
    assert len({check_request(api, call) for call in cloud.calls}) == 10
    [edit_call, *_] = cloud.seen("PUT")
    edit_call.body = {"update": {"labels": [{"append": "x"}]}}
    with pytest.raises(ValidationError):
        check_request(api, edit_call)


@pytest.mark.skipif(not OPENAPI.exists(), reason="Atlassian's OpenAPI description is not beside the checkout")
def test_the_scopes_in_the_manual_and_the_advice_are_those_that_atlassian_asks_for_our_calls(cloud):
    api = json.loads(OPENAPI.read_text())
    operations = [api["paths"][path][method.lower()] for method, path in (check_request(api, it) for it in cloud.calls)]
    needed = {scope for operation in operations for way in operation["security"] for scope in way.get("OAuth2", ())}
    assert scopes_in(MANUAL.read_text()) == scopes_in(advice.SCOPES) == needed


def check_request(api, call):
    # The one call that is made before the kind of Jira is known.
    path = call.path.removeprefix(f"/ex/jira/{CLOUD_ID}").replace("/2/serverInfo", "/3/serverInfo")
    [template] = [it for it in api["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", it), path)]
    operation = api["paths"][template][call.method.lower()]
    parameters = {it["name"]: it["schema"] for it in operation.get("parameters", ()) if it["in"] == "query"}
    for name, text in call.query.items():
        as_type = {"integer": int, "array": lambda text: text.split(","), "string": str}[parameters[name]["type"]]
        Draft4Validator(parameters[name]).validate(as_type(text))
    assert ("requestBody" in operation) == (call.body is not None)
    if call.body is not None:
        schema = operation["requestBody"]["content"][call.headers["Content-Type"]]["schema"]
        Draft4Validator({"allOf": [schema], "components": api["components"]}).validate(call.body)
        # These schemas let unknown keys pass.
        assert call.body.keys() <= api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"].keys()
    return call.method, template
