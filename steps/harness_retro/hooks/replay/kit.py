"""The kit: the hooks' scripts and the files that they use. A sandbox gets nothing else of the harness."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from harness_retro.hooks.replay.harness_files import CLIENT_FOLDER, PACKAGE_FOLDERS, HarnessFiles
from harness_retro.hooks.replay.mentions import BARE, OWN, Mention, libraries_in, paths_in
from harness_retro.hooks.replay.scripts import HOME, PROJECT, Script, locate

# Never copied: it describes the harness's own code, and a case's project comes from its label.
_CODE_PATHS = CLIENT_FOLDER / "code-paths"
# Relative paths in a handler's command are looked for as if this file named them.
_SETTINGS = CLIENT_FOLDER / "settings.json"
_LOGS = (".log", ".jsonl")


class Kit:
    """Each script's folder and whatever its code names, except the project's data, which must come from a label."""

    def __init__(
        self,
        tree: HarnessFiles,
        scripts: Iterable[Script],
        commands: Iterable[str] = (),
        patterns: Iterable[str] = (),
        with_folders: bool = True,
    ) -> None:
        """Without `with_folders` it has only what is named, which tells whose a file in a shared folder is."""
        self.tree, self._with_folders, harness = tree, with_folders, tree.top
        # All relative to the harness.
        self.files: set[Path] = set()
        # Not copied: the sandbox gets a link to each.
        self.links: set[Path] = set()
        self._withheld: set[Path] = set()
        self.scripts = list(dict.fromkeys(scripts))
        self._unread: list[Path] = []
        for script in self.scripts:
            self._add_script(script.file)
        for path in (path for pattern in patterns for path in sorted(harness.glob(pattern))):
            self._add_to_project(path.relative_to(harness))
        for command in commands:
            self._follow(_SETTINGS, command)
        while self._unread:
            file = self._unread.pop()
            self._follow(file, self.tree.code_of(file))

    @property
    def withheld(self) -> set[Path]:
        """Files that a hook names but no sandbox gets: they look like the project's data or a session's state."""
        return {file for file in self._withheld - self.files - {_CODE_PATHS} if file.suffix not in _LOGS}

    @property
    def paths(self) -> list[Path]:
        return [self.tree.top / file for file in sorted(self.files)]

    def add_data_for(self, codes: Iterable[str]) -> None:
        """Adds the files under `.claude/` that the code of a hook from elsewhere looks for in the project."""
        for mention in (it for code in codes for it in paths_in(code) if it.start not in (HOME, OWN)):
            folder, _, rest = mention.pattern.partition("/")
            if folder == str(CLIENT_FOLDER) and rest.strip("*"):
                for path in self.tree.matching(mention.pattern):
                    self._add_to_project(path)

    def _add_script(self, file: Path) -> None:
        if packages := [folder for folder in file.parents if folder.name in PACKAGE_FOLDERS]:
            self.links.add(packages[-1])
            return
        self._add(file.parent if file.parent.name and self._with_folders else file)
        beside = (folder / name for folder in file.parents for name in PACKAGE_FOLDERS)
        self.links |= {path for path in beside if os.path.exists(self.tree.top / path)}
        # It tells Node which kind of module a script is.
        for folder in file.parents if file.suffix in (".js", ".ts") else ():
            self._add(folder / "package.json")
        if (real := self.tree.real(file)) is None:
            self.links.add(file)
        elif real != file:
            self._add_script(real)

    def _add(self, path: Path) -> None:
        named = set(self.tree.under(path)) - {_CODE_PATHS}
        reals = {real for real in map(self.tree.real, named) if real and set(real.parts).isdisjoint(PACKAGE_FOLDERS)}
        self._unread += (named | reals) - self.files
        self.files |= named | reals

    def _add_to_project(self, path: Path) -> None:
        """Also makes the sandbox put the kit at the project's root, where the hook will look for this file."""
        self._add(path)
        self._expect(Script(Path(), PROJECT, "", is_run=False))

    def _expect(self, script: Script) -> None:
        if script not in self.scripts:
            self.scripts.append(script)

    def _follow(self, file: Path, code: str) -> None:
        """Adds the paths and libraries that the code names."""
        for mention in paths_in(code):
            if mention.start == HOME or (mention.start == PROJECT and not self.tree.matching(mention.pattern)):
                self._follow_installed(mention)
            # Wildcards and dots alone name nothing.
            if mention.start != HOME and mention.pattern.strip("*?./ "):
                self._follow_path(mention, file)
        for name in libraries_in(code, is_python=file.suffix == ".py" or bool(re.match("#!.*python", code))):
            for path in self.tree.libraries_named(name, file):
                self._add(path)

    def _follow_installed(self, mention: Mention) -> None:
        """For a path such as ~/.claude/lib/a.sh: the harness may be installed there, so look for the path's end."""
        tree, word = self.tree, f"${mention.start}/{mention.pattern}"
        script = locate(
            word, tree.top, tree.top, lambda path: bool(tree.matching(path.relative_to(tree.top).as_posix()))
        )
        if script is None or script.file == CLIENT_FOLDER:
            return
        # A name alone proves little: ~/notes/README.md is not the harness's.
        is_sure = mention.pattern.startswith(f"{CLIENT_FOLDER}/") or (mention.start == HOME and script.file.parent.name)
        for path in tree.matching(script.file.as_posix()):
            if (is_code := bool(tree.code_of(path))) or (is_sure and not tree.is_ignored(path)):
                self._add(path)
                self._expect(replace(script, file=path, is_run=is_code))

    def _follow_path(self, mention: Mention, file: Path) -> None:
        """The folder that a relative path starts at is seldom known, so each likely one is tried."""
        climbs = mention.pattern.startswith("../")
        is_own = climbs or mention.start == OWN
        folders = [file.parent] if climbs and mention.start == BARE else [*file.parents, CLIENT_FOLDER]
        # Node finds `../lib/rules` as `rules.js`.
        endings = ("", ".js", ".cjs", ".ts", ".json") if climbs else ("",)
        for folder, ending in ((folder, ending) for folder in dict.fromkeys(folders) for ending in endings):
            pattern = posixpath.normpath(posixpath.join(glob.escape(folder.as_posix()), mention.pattern + ending))
            is_one_word = mention.start == BARE and "/" not in mention.pattern
            for path in self.tree.matching(pattern):
                if os.path.isfile(self.tree.top / path) or not (is_one_word or path in (CLIENT_FOLDER, *file.parents)):
                    self._add_or_withhold(
                        path, mention, file, is_own or (folder.name != "" and folder != CLIENT_FOLDER)
                    )

    def _add_or_withhold(self, path: Path, mention: Mention, file: Path, is_own: bool) -> None:
        """`file` names `path`. `is_own`: it was found from the script's own folder."""
        if is_own:
            self._add(path)
        elif path.is_relative_to(CLIENT_FOLDER):
            for found in self.tree.under(path):
                # If git tracks the hook and ignores this file, the file is a session's state, such as an approval.
                if self.tree.is_ignored(found) and not (self.tree.is_ignored(file) or self.tree.code_of(found)):
                    self._withheld.add(found)
                else:
                    self._add_to_project(found)
        elif self.tree.code_of(path):
            # `src/*` in a shell hook is what it guards, and `rules.d/*` is what it sources.
            if not glob.has_magic(mention.pattern) or (mention.start != BARE and path.suffix in (file.suffix, ".sh")):
                (self._add_to_project if mention.start == PROJECT or file == _SETTINGS else self._add)(path)
        elif mention.start != BARE and os.path.isfile(self.tree.top / path) and not glob.has_magic(mention.pattern):
            self._withheld.add(path)


def kits_in_place(scripts: Iterable[Path]) -> list[Kit]:
    """For scripts that run where they lie. Nothing of these is copied; they tell which files the scripts use."""
    reals = dict.fromkeys(path.resolve() for path in scripts)
    return [
        Kit(HarnessFiles(_top_of(real)), [Script(real.relative_to(_top_of(real)), PROJECT, "")], with_folders=False)
        for real in reals
    ]


def _top_of(script: Path) -> Path:
    """The plugin that it belongs to, else its own folder."""
    return next((it for it in script.parents[:3] if (it / ".claude-plugin").is_dir()), script.parent)
