"""A scratch harness with a project's transcripts, and the two ways to run the product on them."""

import json
import os
import random
import re
import shutil
import sqlite3
import string
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness_retro.cli.main import main
from harness_retro.transcripts.claude.writer import TranscriptWriter
from harness_retro.transcripts.store.logs import log_bytes

CHECKOUT = Path(__file__).resolve().parents[2]
STEPS = [
    *("discover", "slice", "sessions_check", "checks", "check_counts", "metrics", "corrections", "hook_export"),
    *("labels_check", "corpus_build", "hook_replay", "leftovers", "harness", "check_proposals", "recall"),
    *("apply_labels", "findings", "surroundings", "numbering", "patches", "summary", "compare", "draft", "report"),
]
ALWAYS = ["discover", "sessions_check", "checks", "leftovers", "harness", "recall", "numbering"]
SINCE, NAME = "2026-11-01", "2026-11-08"
ALLOW, BLOCK = {"expected": "allow", "why": "only reads"}, {"expected": "block", "why": "writes with no plan"}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def ran(self):
        return re.findall(r"^\.  (\w+)", self.out, re.MULTILINE)

    @property
    def reran(self):
        """Without the steps that run every time."""
        return [step for step in self.ran if step not in ALWAYS]

    def line(self, step):
        return re.search(rf"^(?:\. |--) {step} .*", self.out, re.MULTILINE)[0]

    def ok(self):
        assert self.code == 0, self.err
        return self

    def refused(self, *words):
        """Bad input: exit code 3 and one line that holds all the words."""
        assert (self.code, len(self.err.strip().splitlines())) == (3, 1), self.err
        for word in words:
            assert str(word) in self.err


class World:
    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys
        self.project = "/p/repo"
        self.checkout = CHECKOUT
        self.claude = Path(os.environ["CLAUDE_CONFIG_DIR"])
        self.store = Path(os.environ["HARNESS_RETRO_HOME"], "events.sqlite3")
        self.harness = root / "harness"
        self.harness.mkdir()
        self.retros = self.harness / "docs" / "retro"
        self.fixtures = self.retros / "fixtures"
        self.work = self.harness / ".retro" / NAME
        self.draft = self.retros / f"{NAME}.md"

    def session(self, name="s1", start="2026-11-02T10:00", cwd=None, folder=None):
        cwd = cwd or self.project
        path = self.claude / "projects" / (folder or re.sub(r"[^A-Za-z0-9]", "-", cwd)) / f"{name}.jsonl"
        return TranscriptWriter(path, name, cwd, start)

    def local_project(self, code_paths=None):
        folder = self.root / "repo"
        folder.mkdir()
        self.project = str(folder)
        if code_paths is not None:
            write(folder / ".claude" / "code-paths", code_paths)
        return folder

    def blocks(self, count, hook="guard.sh", session=None):
        session = session or self.session()
        for number in range(count):
            session.blocked("Bash", {"command": f"git log -{number + 1}"}, hook, "BLOCKED: not here")
        return session

    def settings(self, text):
        return write(self.harness / ".claude" / "harness-retro.yaml", text)

    def label(self, *labels, since=SINCE, **more):
        by_id = {f"{since}-{number:03}": label for number, label in enumerate(labels, start=1) if label}
        return write(self.fixtures / f"hook-labels-{since}.json", {"labels": by_id, **more})

    def label_corrections(self, labels, name=NAME):
        return write(self.fixtures / f"correction-labels-{name}.json", {"labels": labels})

    def cli(self, *arguments):
        self._capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *self._capsys.readouterr())

    def run(self, *flags, since=SINCE, name=NAME):
        named = [*(["--since", since] if since else []), *(["--name", name] if name else [])]
        return self.cli("run", self.project, *named, *flags)

    def document(self, *flags, since=SINCE):
        return json.loads(self.cli("metrics", self.project, *(["--since", since] if since else []), *flags).ok().out)

    def metrics(self, *flags, **period):
        return self.document(*flags, **period)["metrics"]

    def candidates(self):
        return self.document("--corrections")

    def from_an_empty_store(self):
        """The metrics and the candidates, as a first run finds them."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HARNESS_RETRO_HOME", tempfile.mkdtemp())
            return self.figures()

    def figures(self):
        return self.document(), self.candidates()

    def kept(self, name=NAME):
        return json.loads((self.retros / f"{name}.metrics.json").read_text())

    def kept_files(self):
        return {path: path.read_bytes() for path in self.retros.rglob("*") if path.is_file()}

    def doit_command(self, *arguments, **variables):
        variables = {"project": self.project, "since": SINCE, "name": NAME} | variables
        pairs = [f"{name}={value}" for name, value in variables.items() if value is not None]
        command, *rest = arguments if arguments[0] in ("list", "info", "forget", "clean") else ("run", *arguments)
        return [sys.executable, "-m", "doit", command, "-f", str(self.checkout / "dodo.py"), *rest, *pairs]

    def doit(self, *arguments, **variables):
        return process(self.doit_command(*arguments, **variables))

    def own_checkout(self):
        """A copy of the product that a test may edit."""
        self.checkout = self.root / "checkout"
        shutil.copytree(CHECKOUT / "steps", self.checkout / "steps")
        for name in ("dodo.py", "pipeline.yaml"):
            shutil.copy(CHECKOUT / name, self.checkout)
        return self.checkout


def process(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)
    return Result(done.returncode, done.stdout, done.stderr)


def tool(name):
    """A program that .ci/run installs."""
    found = shutil.which(name, path=CHECKOUT / ".tools" / "bin") or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed; .ci/run installs it")


def git(folder, *arguments):
    return process(["git", "-C", str(folder), *arguments]).ok().out


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def append(path, content):
    with path.open("ab") as stream:
        stream.write(content if isinstance(content, bytes) else content.encode())


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def everything_stored(world):
    files = [
        path.read_bytes() for top in (world.harness, world.store.parent) for path in top.rglob("*") if path.is_file()
    ]
    with closing(sqlite3.connect(world.store)) as database:
        blobs = [blob for row in database.execute("select about, notes from transcripts") for blob in row]
        files += [log_bytes(log) for (log,) in database.execute("select log from transcripts") if log]
    return b"".join([*files, *map(zlib.decompress, filter(None, blobs))]).decode(errors="replace")


def lookup(document, path):
    """The value at a dotted path. The last key may hold dots, as `by_hook.guard.sh` does."""
    first, _, rest = path.partition(".")
    return document[path] if path in document else lookup(document[first], rest)


def section(draft, title):
    return draft.split(f"\n## {title}\n")[1].split("\n## ")[0]


def table_row(table, label):
    row = next(line for line in table.splitlines() if line.startswith(f"| {label} |"))
    return row.strip("| ").split(" | ")[1:]


def folded(draft, title):
    """The metrics that the line under the table of numbers names as `Zero` or as `Not measured`."""
    return re.search(rf"\*\*{title}:\*\* (.*?)\.(?: \*\*|$)", draft, re.MULTILINE)[1].split("; ")


def fake_secret(length, alphabet=string.ascii_letters + string.digits, seed=7):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def fake_hex(length=40):
    return fake_secret(length, "0123456789abcdef")


def like(document, older):
    """The document without the keys that an older one lacks."""
    if not (isinstance(document, dict) and isinstance(older, dict)):
        return document
    return {key: like(document[key], older[key]) for key in older}
