"""What a hook looks at besides the call, and which parts of the call, as far as its code shows."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from harness_retro.harness.hooks import Handler
from harness_retro.hooks.replay.mentions import BARE, OWN, Mention, paths_in
from harness_retro.hooks.replay.scripts import HOME, PROJECT, SCRIPT_SUFFIXES
from harness_retro.hooks.replay.setup import Setup

_LOOKS_AT_FILES = re.compile(
    r"(?:\[|\btest|!|&&|\|\|) +-[defrsxL] "
    r"|\b(?:cat|head|tail|wc|stat|ls|find) +[^|)\n<]*\$|\b(?:grep|jq) [^|\n<]*\s\"?\$\{?\w*(?i:file|path)"
    r"|exists|is_?file|is_?dir|\bopen\(|read_text|read_bytes|[rR]eadFile|glob\(|[sS]tat(?:Sync)?\(|listdir|readdir"
)
_ASKS_GIT = re.compile(r"\bgit\b.{0,60}\b(?:status|diff|ls-files)\b")
_ASKS_FOR_THE_BRANCH = re.compile(r"--show-current|symbolic-ref|--abbrev-ref")
_DOCUMENT = re.compile(r"\.(?:md|txt|json|ya?ml|toml|lock)$")
# A hook that takes one of these from the input goes by that, unless it names another field too.
_SUBJECTS = re.compile(r"file_path|notebook_path|subagent_type|\.command\b|['\"]command['\"]")


class Needs(Struct, frozen=True):
    code: str
    # The files that it names in the project or the home folder, and that are not its own.
    named: list[Mention]
    looks_at_files: bool
    # For what is tracked or has changed.
    asks_git: bool
    asks_for_the_branch: bool
    names_the_transcript: bool

    def gap_in(self, gaps: Mapping[str, str]) -> tuple[str, str] | None:
        """The first of a call's incomplete fields that the hook may read, with why it is incomplete."""
        reads_all = _SUBJECTS.search(self.code) is None
        return next(
            (gap for gap in gaps.items() if reads_all or re.search(rf"\b{re.escape(gap[0])}\b", self.code)), None
        )


def needs_of(handler: Handler, setup: Setup) -> Needs:
    code = setup.code_of(handler)
    own = {file.name for kit in setup.kits for file in kit.files}
    named = [it for it in paths_in(code) if _may_be_data(it) and PurePosixPath(it.pattern).name not in own]
    is_telling = any(it.start in (PROJECT, HOME) or _DOCUMENT.search(it.pattern) for it in named)
    asks_git = _ASKS_GIT.search(code) is not None
    return Needs(
        code=code,
        # The deepest first, so that a name which is also a folder's becomes the folder.
        named=sorted(named, key=lambda it: (-it.pattern.count("/"), it.pattern)),
        looks_at_files=is_telling or asks_git or _LOOKS_AT_FILES.search(code) is not None,
        asks_git=asks_git,
        asks_for_the_branch=_ASKS_FOR_THE_BRANCH.search(code) is not None,
        names_the_transcript="transcript_path" in code,
    )


def _may_be_data(mention: Mention) -> bool:
    parts = mention.pattern.split("/")
    is_a_path = mention.start != BARE or len(parts) > 1 or "." in mention.pattern
    is_gits = not {"..", ".git", ".gitconfig"}.isdisjoint(parts)
    is_named = bool(mention.pattern.strip("*?./ ")) and not mention.pattern.endswith(SCRIPT_SUFFIXES)
    return is_a_path and is_named and not is_gits and mention.start != OWN
