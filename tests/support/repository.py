"""A real clone with a bare origin, and the moves of a feature cycle."""

import itertools

from tests.support.world import git, write


class Repository:
    def __init__(self, path, default="main"):
        self.path, self.default = path, default
        self.origin = path.parent / "origins" / f"{path.name}.git"
        self._serial = itertools.count()
        for folder in (self.origin, path):
            folder.mkdir(parents=True, exist_ok=True)
        git(self.origin, "init", "--bare", "-b", default)
        self.git("init", "-b", default)
        self.git("remote", "add", "origin", str(self.origin))
        self.commit({"README.md": "".join(f"line {number}\n" for number in range(20))})
        self.git("push", "-u", "origin", default)

    def git(self, *arguments):
        return git(self.path, *map(str, arguments)).strip()

    def commit(self, files=None):
        number = next(self._serial)
        for name, text in (files or {f"file-{number}": str(number)}).items():
            write(self.path / name, text)
            self.git("add", "--", name)
        self.git("commit", "-m", f"Change {number}")

    def branch(self, name, *commits, push=True):
        """Does some work on a new branch, and goes back."""
        self.git("switch", "-c", name)
        for files in commits or [None, None]:
            self.commit(files)
        if push:
            self.git("push", "-u", "origin", f"refs/heads/{name}")
        self.git("switch", self.default)
        return name

    def merge(self, name, how="--no-ff"):
        if how == "rebase":
            self.commit()
            self.git("cherry-pick", f"{self.default}..{name}")
        else:
            self.git("merge", how, "--no-edit", name)
        if how == "--squash":
            self.git("commit", "-m", "Squashed")
        self.push()
        return name

    def push(self):
        self.git("push", "origin", self.default)

    def worktree(self, branch, *flags):
        place = self.path / ".claude" / "worktrees" / branch.replace("/", "-")
        self.git("worktree", "add", place, *flags, branch)
        return place


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
