"""A git repository of the demo, whose commits have the dates of its story."""

from pathlib import Path

from msgspec import Struct

from harness_retro.core.files import write_bytes
from harness_retro.repos import git

# Not the user's own configuration, whose hooks and signing key have no place in a demo.
_GIT_VARIABLES = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Owner" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "owner@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


class Checkout(Struct, frozen=True):
    folder: Path

    def write(self, file: str, text: str) -> Path:
        write_bytes(self.folder / file, text.encode())
        return self.folder / file

    def git(self, *arguments: str) -> None:
        git.run(self.folder, *arguments, variables=_GIT_VARIABLES)

    def commit(self, message: str, day: str, files: str = ".", time: str = "08:00") -> None:
        dates = {f"GIT_{role}_DATE": f"{day}T{time}:00Z" for role in ("AUTHOR", "COMMITTER")}
        self.git("add", "--all", files)
        git.run(self.folder, "commit", "--message", message, variables=_GIT_VARIABLES | dates)
