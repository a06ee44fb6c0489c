"""A real repository with a harness in it, and a user's folder beside it."""

import os
import subprocess
from pathlib import Path

from harness_retro.harness.disk import Folders
from harness_retro.harness.remembering import current_contents
from tests.support.world import git, write

ABSENT_PROJECT = Path("/home/ann/shop")


class Rig:
    def __init__(self, root):
        self.root = root.resolve()
        self.path, self.user, self.memo = self.root / "shop", self.root / "home" / ".claude", self.root / "memo"
        self.path.mkdir()
        self.user.mkdir(parents=True)
        git(self.path, "init")

    def write(self, files, folder=None):
        """None removes a file, and a `Path` makes a link to it."""
        for name, content in files.items():
            path = (folder or self.path) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, Path):
                path.symlink_to(content)
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                write(path, content)
        return self

    def of_user(self, files):
        return self.write(files, self.user)

    def commit(self, files, day=1):
        self.write(files)
        git(self.path, "add", "--all")
        variables = os.environ | {"GIT_AUTHOR_DATE": moment(day)}
        subprocess.run(["git", "commit", "-qm", "Change", "--allow-empty"], cwd=self.path, env=variables, check=True)
        return self

    def read(self, project=ABSENT_PROJECT, harness=None, users=None, patterns=()):
        harness = harness or self.path
        folders = Folders(project, harness, users or (self.user,), harness / "docs" / "retro")
        return current_contents(folders, list(patterns), self.memo, self.root / "history")

    def loadings(self, **options):
        return {document.place.file: document.loading for document in self.read(**options).documents}

    def unread(self, **options):
        return {unread.file: unread.why for unread in self.read(**options).unread}


def moment(day):
    return f"2026-03-{day:02}T10:00:00.000Z"


def hooks(*commands, event="PreToolUse", matcher="Bash", **handler):
    handlers = [{"type": "command", "command": command, **handler} for command in commands]
    return {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}


def described(name="any", more=""):
    return f"---\nname: {name}\ndescription: Does {name}\n{more}---\nSteps.\n"


def plugin(name, files):
    """The files of an installed and enabled plugin, for the user's folder."""
    installed = [{"scope": "user", "installPath": f"C:\\Users\\ann\\.claude\\plugins\\cache\\market\\{name}\\1.0"}]
    return {
        "settings.json": {"enabledPlugins": {f"{name}@market": True}},
        "plugins/installed_plugins.json": {"version": 2, "plugins": {f"{name}@market": installed}},
        **{f"plugins/cache/market/{name}/1.0/{file}": content for file, content in files.items()},
    }
