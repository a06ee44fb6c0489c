"""Tells the calls that read code from those that ask codegraph."""

import re
from collections.abc import Iterable

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.notes import CallSum


class CodeSettings(Struct, frozen=True):
    folders: list[str]
    read_tools: list[str]
    search_tools: list[str]
    shell_tools: list[str]
    explore_tools: list[str]


class CodeUse(Struct):
    reads: int = 0
    explores: int = 0
    inits: int = 0


class CodeReads:
    """A code read is a Read of a code file, any Grep or Glob, or a shell call that reads a code path."""

    def __init__(self, settings: CodeSettings, layout: Layout) -> None:
        self._settings, self._layout = settings, layout
        self._code_folders = {folder.strip("/") for folder in settings.folders}
        names = ("" if prefix == "." else prefix.lower() for prefix in (*layout.code_prefixes, *self._code_folders))
        # A quick first look: most paths hold none of these names.
        self._may_be_code = re.compile("|".join(map(re.escape, names)) or "(?!)").search

    def count(self, all_calls: Iterable[CallSum]) -> CodeUse:
        settings, use = self._settings, CodeUse()
        for calls in all_calls:
            if (tool := calls.short_name) in settings.explore_tools:
                use.explores += calls.count
            elif tool in settings.search_tools:
                use.reads += calls.count
            elif tool in settings.read_tools or tool in settings.shell_tools:
                use.reads += sum([any(map(self._is_code, read)) for read in calls.paths])
                use.explores += calls.codegraph.count("explore")
                use.inits += calls.codegraph.count("init")
        return use

    def _is_code(self, path: str) -> bool:
        """Under a prefix of the repository's code-paths, or without that file under any `src/`."""
        if not self._may_be_code(path.lower()) or (found := self._layout.split(path)) is None:
            return False
        checkout, inside = found
        if checkout.code_paths is None:
            return not self._code_folders.isdisjoint(inside.split("/"))
        prefixes = map(str.lower, checkout.code_paths) if paths.is_windows(path) else checkout.code_paths
        return any(prefix == "." or f"{inside}/".startswith(f"{prefix}/") for prefix in prefixes)
