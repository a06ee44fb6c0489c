"""Lays out one case's sandbox: the label's files in a git repository, a scratch home, and the hooks' own files."""

import os
import re
import uuid
from collections.abc import Hashable, Mapping
from pathlib import Path

from msgspec import UNSET

from harness_retro.core.errors import BadInputError
from harness_retro.core.process import run_limited
from harness_retro.harness.hooks import Handler, HookInput
from harness_retro.hooks.export import Block
from harness_retro.hooks.replay.places import Places
from harness_retro.hooks.replay.scripts import CONFIG, CWD, HOME, PLUGIN, PROJECT, Script
from harness_retro.hooks.replay.setup import Setup
from harness_retro.hooks.sandbox_spec import SandboxSpec, file_path, is_branch_name
from harness_retro.redaction.contexts import names_a_secret
from harness_retro.repos import git

_MAIN = "main"
_COPY_SECONDS = 120
_GIT_CONFIG = "[user]\nname = Owner\nemail = owner@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
# They would lead a hook back to the real home folder, session or repository.
_NOT_INHERITED = ("GIT_", "CLAUDE", "XDG_", "HARNESS_RETRO_", "OLDPWD", "OTEL_")
# By these a hook tells that the client started it.
_FROM_THE_CLIENT = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}


class Sandbox:
    """It serves any call that has the folders and the branch of the one that it was made for."""

    def __init__(self, call: Block, spec: SandboxSpec, top: Path, setup: Setup) -> None:
        self.setup, self._files = setup, spec.files
        self._scripts = [(kit.tree.top, script) for kit in setup.kits for script in kit.scripts]
        self.places = places = Places(call, top)
        recorded = call.branch or ""
        self._branch = spec.branch or (recorded if is_branch_name(recorded) else _MAIN)
        # git cannot have both main and main/x.
        self._default = "master" if self._branch == "master" or self._branch.startswith(f"{_MAIN}/") else _MAIN
        self._transcript = places.home / ".claude" / "projects" / "replay" / "session.jsonl"
        starts = {
            PROJECT: places.project,
            HOME: places.home,
            CWD: places.cwd,
            CONFIG: places.home / ".claude",
        }
        named = {script.start: top / "harness" / script.start for _, script in self._scripts if script.start}
        self._starts = named | starts
        self._own_variables = {
            "HOME": str(places.home),
            "GIT_CONFIG_GLOBAL": str(places.home / ".gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(top),
            "TMPDIR": str(top / "tmp"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_NOT_INHERITED) and not names_a_secret(name)
        }
        folders = {name: str(folder) for name, folder in self._starts.items() if name != PLUGIN}
        self._environment = inherited | setup.client.variables | folders | _FROM_THE_CLIENT | self._own_variables

    def environment_of(self, handler: Handler) -> Mapping[str, str]:
        """Each plugin has folders of its own."""
        copies = (script for _, script in self.setup.scripts[handler.identity].found if script.start == PLUGIN)
        folder = handler.plugin_folder or next((self._starts[PLUGIN] / it.folder for it in copies), None)
        if folder is None:
            return self._environment
        return self._environment | {PLUGIN: str(folder), "CLAUDE_PLUGIN_DATA": str(self.places.top / "tmp")}

    @property
    def base_key(self) -> Hashable:
        """Cases with the same key have the same base."""
        places = self.places
        folders = (places.root, places.project, places.home, *(place for place, _, _ in self._mounts()))
        return self._default, *(folder.relative_to(places.top) for folder in folders)

    def lay_out_base(self, copies: Mapping[Path, Path]) -> None:
        """The home folder, and the hooks' files on the default branch. `copies` has each kit's, by its folder."""
        places = self.places
        for folder in (places.top / "tmp", self._transcript.parent):
            folder.mkdir(parents=True, exist_ok=True)
        self._transcript.touch()
        (places.home / ".gitconfig").write_text(_GIT_CONFIG, encoding="utf-8")
        self._make_repository()
        for place, top, folder in self._mounts():
            _copy_folder(copies[top] / folder, place)
        self._git(places.root, "add", "--all")
        self._git(places.root, "commit", "--quiet", "--allow-empty", "--message", "The hooks")
        if places.main_checkout:
            self._git(places.main_checkout, "reset", "--quiet", "--hard")
        places.project.mkdir(parents=True, exist_ok=True)

    def lay_out(self, base: Path) -> None:
        """A copy of the base, with the label's files on the case's branch."""
        places, files = self.places, self._files
        _copy_folder(base, places.top)
        if main := places.main_checkout:
            # A worktree and its repository know each other by absolute paths.
            for file in (places.root / ".git", *main.glob(".git/worktrees/*/gitdir")):
                file.write_bytes(file.read_bytes().replace(bytes(base), bytes(places.top)))
        if self._branch != self._default:
            self._git(places.root, "switch", "--quiet", "--create", self._branch)
        self._write_files(files)
        # Even with no files, because the copied index still has the file times of the base.
        self.stage_all()
        if files:
            self._git(places.root, "commit", "--quiet", "--allow-empty", "--message", "The project")
        places.cwd.mkdir(parents=True, exist_ok=True)
        self._link_home_scripts()

    def stage_all(self) -> None:
        self._git(self.places.root, "add", "--all")

    def hook_input(self, case: Block, transcript: Path | None) -> HookInput:
        return HookInput(
            session_id=case.session or "replay",
            prompt_id=str(uuid.uuid5(uuid.NAMESPACE_URL, case.id)),
            transcript_path=str(transcript or self._transcript),
            cwd=self.places.recorded_cwd,
            permission_mode=case.permission_mode or "default",
            agent_id=case.agent_id or UNSET,
            agent_type=case.agent_type or "general-purpose" if case.agent_id else UNSET,
            tool_name=case.tool or "",
            tool_input=self.places.moved(case.input),
            tool_use_id=case.tool_use_id or case.id,
        )

    def with_own_scripts(self, command: str) -> str:
        """Points the command at the sandbox's copy where it names a script, or a folder above it, by absolute path."""
        for path in {f"{script.base}/{script.file}" for _, script in self._scripts if not script.start}:
            folders = "|".join(_as_quoted(str(folder)) for folder in Path(path).parents[:-1]) or "(?!)"
            entered = rf"""(?:\b(?:cd|pushd) +|\bPYTHONPATH=)["']?(?=(?:{folders})/?(?:["'\s;&|):]|$))"""
            named = rf"(?<![\w.~}}/-])(?={_as_quoted(path)})"
            command = re.sub(f"{entered}|{named}", lambda found: f"{found[0]}{self.places.top}", command)
        return command

    def _link_home_scripts(self) -> None:
        """A script such as `~/bin/guard` runs where it lies. This comes last, so that we never write through a link."""
        for script in (path for scripts in self.setup.scripts.values() for path in scripts.in_home):
            # Its folder if possible, since it may look beside itself.
            free = (it for it in (script.parent, script) if not os.path.lexists(self.places.home / it))
            if (path := next(free, None)) and (link := self.places.home / path).resolve().is_relative_to(
                self.places.top
            ):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(Path.home() / path)

    def _make_repository(self) -> None:
        root, main, default = self.places.root, self.places.main_checkout, self._default
        (main or root).mkdir(parents=True, exist_ok=True)
        self._git(main or root, "init", "--quiet", "--template=", f"--initial-branch={default}")
        if main:
            self._git(main, "commit", "--quiet", "--allow-empty", "--message", "The start")
            self._git(main, "worktree", "add", "--quiet", "--force", str(root), default)

    def _git(self, folder: Path, *arguments: str) -> None:
        git.run(folder, *arguments, variables=self._own_variables | {"XDG_CONFIG_HOME": str(self.places.home)})

    def _mounts(self) -> list[tuple[Path, Path, Path]]:
        """A place in the sandbox, a kit's folder, and the folder in it that the hooks expect at that place."""
        mounts = ((place, top, it.folder) for top, it in self._scripts for place in self._places_of(it))
        return list(dict.fromkeys(mounts))

    def _places_of(self, script: Script) -> list[Path]:
        start = self._starts[script.start] if script.start else self.places.top
        # A worktree has the project's files too, and a command may find them by `git rev-parse`.
        starts = {PROJECT: [start, self.places.root], PLUGIN: [start / script.folder]}.get(script.start, [start])
        places = [Path(os.path.normpath(it / script.base.lstrip("/"))) for it in starts]
        if not all(place.is_relative_to(self.places.top) for place in places):
            raise BadInputError(f"the path of {script.file.name} climbs out of the sandbox")
        return places

    def _write_files(self, files: Mapping[str, str]) -> None:
        """A label may stand in for a hook's data, but not for the script under test."""
        run = ((place, it) for _, it in self._scripts if it.is_run for place in self._places_of(it))
        scripts = {(place / script.file.relative_to(script.folder)).resolve() for place, script in run}
        for name, text in files.items():
            if (path := self.places.root / file_path(name)).resolve() in scripts:
                continue
            for part in (*reversed(path.parents), path):
                # Nothing is ever written through a link to the real harness.
                if part.is_symlink() and not part.resolve().is_relative_to(self.places.top):
                    part.unlink()
            _write(path.resolve(), None if file_path(name).endswith("/") else text)


def _copy_folder(folder: Path, place: Path) -> None:
    """By `cp`. If a thread of ours forked while another was writing a script, the child would hold that file open for
    a moment, and starting the script would fail with "Text file busy"."""
    place.mkdir(parents=True, exist_ok=True)
    ended = run_limited(["cp", "-RPf", f"{folder}/.", str(place)], place, os.environ, _COPY_SECONDS)
    if ended.exit_code != 0:
        raise BadInputError(ended.stderr.strip() or "its files were not copied in time")


def _as_quoted(path: str) -> str:
    """A pattern for the path however a shell line quotes it."""
    return "/" + "".join(rf"""[\\"']?{re.escape(character)}""" for character in path[1:])


def _write(path: Path, text: str | None) -> None:
    """None makes a folder."""
    (path if text is None else path.parent).mkdir(parents=True, exist_ok=True)
    if text is not None:
        # A new file, because the hooks' copy may be read-only.
        path.unlink(missing_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
