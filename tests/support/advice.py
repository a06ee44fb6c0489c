"""For the tests of findings: a harness with dated commits, a session a day, and the findings as the draft has them."""

import json
import os
import re
import shutil
from typing import NamedTuple

from tests.support.world import NAME, append, git, process, rows, write

FIRST = "2026-10-10"
# Before both periods.
LONG_AGO = "09-01"
_FINDING = re.compile(
    r"^### (RT-\d+) ([^\n]*) <!-- key: (\S+) -->\n.*?<!-- retro:\1 -->\n(.*?)<!-- /retro:\1 -->",
    re.MULTILINE | re.DOTALL,
)


class Shown(NamedTuple):
    number: str
    title: str
    evidence: str

    @property
    def ids(self):
        """Of the examples, for `show`."""
        return re.findall(r"^- \d{4}-\d\d-\d\d \d\d:\d\d \(`(\S+)`\)", self.evidence, re.MULTILINE)

    def says(self, *parts):
        text = f"{self.title}\n{self.evidence}"
        assert [part for part in parts if part not in text] == [], text
        return self


class Retro:
    def __init__(self, world):
        self.world = world

    def commit(self, files, day=LONG_AGO):
        """At nine, so before that day's session. None removes a file."""
        harness = self.world.harness
        if not (harness / ".git").exists():
            git(harness, "init")
        for name, content in files.items():
            (harness / name).unlink() if content is None else write(harness / name, content)
        git(harness, "add", "--", *files)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"2026-{day}T09:00:00Z")
        process(["git", "commit", "-m", "Change"], cwd=harness, env=os.environ | dates).ok()

    def sessions(self, count, first="11-02"):
        """One a day at ten. Each has begun some work, so that what follows is an answer to the agent."""
        month, day = first.split("-")
        days = [f"{month}-{int(day) + number:02}" for number in range(count)]
        sessions = [self.world.session(f"s{it}", start=f"2026-{it}T10:00") for it in days]
        for session in sessions:
            session.prompt("hello")
            session.reply("Hello.")
        return sessions

    def fork(self, original, name):
        """As the SDK makes it: each record gets a new uuid, and names the one that it copies."""
        copy = self.world.session(name, start="2026-11-25T10:00")
        for record in rows(original.path):
            source = {"sessionId": original.session, "messageUuid": record["uuid"]}
            new = {"uuid": f"{name}-{record['uuid']}", "sessionId": name, "forkedFrom": source}
            append(copy.path, json.dumps(record | new) + "\n")
        return copy

    def findings(self, *flags):
        """By key, in the draft's order. Every id that they print must lead `show` to one record."""
        self.world.run(*flags).ok()
        found = findings_in(self.world.draft)
        for identity in {identity for finding in found.values() for identity in finding.ids}:
            assert len(re.findall(r"^> ", self.world.cli("show", identity).ok().out, re.MULTILINE)) == 1, identity
        return found

    def only(self, key, *flags):
        found = self.findings(*flags)
        assert list(found) == [key], found
        return found[key]

    def forget(self):
        """Removes the retro, so that no finding has a number."""
        shutil.rmtree(self.world.work)
        for path in self.world.retros.glob(f"{NAME}.*"):
            path.unlink()

    def first(self):
        """The retro of October's first nine days."""
        self.world.run("--until", "2026-10-09", since="2026-10-01", name=FIRST).ok()
        return findings_in(self.world.retros / f"{FIRST}.md")

    def number(self, key, first=False):
        """Leaves a retro as a release would have that raised this key: with its number in the metrics file."""
        self.first() if first else self.world.run().ok()
        name = FIRST if first else NAME
        kept = self.world.kept(name)
        given = {"id": f"RT-{len(kept['findings']) + 1}", "key": key}
        write(self.world.retros / f"{name}.metrics.json", kept | {"findings": [*kept["findings"], given]})
        shutil.rmtree(self.world.harness / ".retro" / name)
        return self.first() if first else self.findings()

    def verdicts(self):
        """By the key of the finding of the first retro: the verdict, and the cases then and now."""
        self.world.run().ok()
        keys = {it["id"]: it["key"] for it in self.world.kept(FIRST)["findings"]}
        return {keys[it["id"]]: (it["verdict"], *it["counts"]) for it in self.world.kept()["verdicts"]}


def findings_in(draft):
    return {key: Shown(number, title, text) for number, title, key, text in _FINDING.findall(draft.read_text())}


def settings(content):
    """The project's settings, with a line for each value."""
    return {".claude/settings.json": json.dumps(content, indent=1)}


def instructions(*lines):
    """A CLAUDE.md that is not thin. The given lines begin at line 7."""
    return {"CLAUDE.md": "\n".join(["# Shop", *(f"Paragraph {number}." for number in range(5)), *lines, ""])}


def say(session, text):
    """The owner's prompt, and the agent's answer."""
    identity = session.prompt(text)
    session.reply("Done.")
    return identity


def shell(session, command, output="ok"):
    return session.call("Bash", {"command": command}, output)


def fail(session, command, output="boom", code=1):
    return session.call("Bash", {"command": command}, f"Exit code {code}\n{output}", is_error=True)


def refuse(session, command):
    """As a permission rule does."""
    text = f"Permission to use Bash with command {command} has been denied."
    return session.call("Bash", {"command": command}, text, is_error=True)


def hook_run(session, command, event="PostToolUse", seconds=0.1, kind="success", trigger="", **fields):
    trigger = trigger or f"{session.session}-{len(rows(session.path))}"
    attachment = {"type": f"hook_{kind}", "hookEvent": event, "toolUseID": trigger, "command": command}
    return session.record("attachment", attachment=attachment | {"durationMs": seconds * 1000} | fields)
