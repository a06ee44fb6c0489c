"""The instructions that the client loads: CLAUDE.md and its kin, rules, AGENTS.md, and what they import."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.harness.contents import Loading, Place, Scope, Unread
from harness_retro.harness.files import Files, Text
from harness_retro.harness.globs import matches_any, split_globs
from harness_retro.harness.library import Library
from harness_retro.harness.markdown import imports_in
from harness_retro.harness.settings import ClientSettings
from harness_retro.harness.structured import read_front_matter

CLAUDE_FILES: dict[str, Scope] = {"CLAUDE.md": "project", ".claude/CLAUDE.md": "project", "CLAUDE.local.md": "local"}
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_FIRST_CLIENT_WITH_AGENTS_FILES = "2.1.277"
_MOST_HOPS = 4
_NESTED = re.compile(
    r"(?!\.claude/|\.agents/)(.+?)/(?:(?:\.claude/)?(?:CLAUDE|AGENTS)(?:\.local)?\.md$|\.claude/rules/)"
)
# `@anna`, `@types/node` and `@example.com` are no files.
_SURELY_A_FILE = re.compile(r"(?:\.\.?|~)/.*\w|.*\.(?:md|mdc|txt|json|ya?ml|toml)", re.IGNORECASE)


class _Wanted(Struct, frozen=True):
    path: Path
    scope: Scope
    # What makes it load. With none, it loads at the start.
    globs: list[str] = []
    is_rule: bool = False
    least_client: str = ""
    imported_at: Place | None = None
    hops: int = 0


def read_instructions(library: Library, settings: ClientSettings) -> None:
    """What loads at the start is read first, so a file that is also reached in another way counts as that."""
    files, excludes = library.files, settings.merged("claudeMdExcludes")
    pending, later = deque(_entry_files(files, settings.instruction_files)), deque[tuple[_Wanted, Text]]()
    while pending or later:
        if pending:
            wanted = pending.popleft()
            if (text := _open(library, wanted, excludes)) is None:
                continue
            if wanted.is_rule:
                wanted = replace(wanted, globs=_own_globs(files, text) or wanted.globs)
            if wanted.globs:
                later.append((wanted, text))
                continue
        else:
            wanted, text = later.popleft()
        if not library.has(wanted.path):
            loading: Loading = "on-path" if wanted.globs else "at-start"
            traits = {"paths": wanted.globs, "imported_at": wanted.imported_at, "least_client": wanted.least_client}
            document = library.add(text, "instructions", loading, **traits)
            # From the redacted lines, because every path that is looked for is noted in the memo.
            pending += _imports(files, wanted, replace(text, lines=document.lines))


def _open(library: Library, wanted: _Wanted, excludes: list[str]) -> Text | None:
    disk = library.files.disk
    if disk.kind(wanted.path) == "absent" or library.has(wanted.path):
        return None
    if matches_any(excludes, (wanted.path.as_posix(), disk.real(wanted.path).as_posix())):
        return None
    return library.files.read(wanted.path, wanted.scope)


def _own_globs(files: Files, text: Text) -> list[str]:
    globs = split_globs(read_front_matter(files, text)["paths"].texts)
    return [] if set(globs) == {"**"} else globs


def _imports(files: Files, importer: _Wanted, text: Text) -> Iterator[_Wanted]:
    if importer.hops == _MOST_HOPS or text.path.suffix.lower() not in (".md", ".mdc", ".txt", ""):
        return
    for written, line in imports_in(text.lines).items():
        # The client's manual leaves open whether a full stop may follow, and which folder counts for a linked file.
        spellings, folders = (written.rstrip(".,;:!?)"), written), (files.disk.real(text.path).parent, text.path.parent)
        meanings = (files.resolve(spelling, folder) for spelling in spellings for folder in folders)
        path = max(meanings, key=lambda it: files.disk.kind(it) != "absent")
        if files.disk.kind(path) != "absent":
            yield replace(importer, path=path, is_rule=False, imported_at=text.place(line), hops=importer.hops + 1)
        elif _SURELY_A_FILE.fullmatch(spellings[0]):
            files.note(
                Unread(files.name_of(path) if files.checkout_of(path) else written, "missing", str(text.place(line)))
            )


def _entry_files(files: Files, choice: str) -> Iterator[_Wanted]:
    for user in files.users:
        yield _Wanted(user / "CLAUDE.md", "user")
        yield from (_Wanted(path, "user", is_rule=True) for path in files.markdown_below(user / "rules", "user"))
    for checkout in files.checkouts:
        above = [folder for folder in reversed(checkout.path.parents) if files.checkout_of(folder)]
        at_start = [*above, checkout.path]
        is_agents_unread = choice == "claude-md" or any(_has_claude_file(files, folder) for folder in at_start)
        listed = (found[1] for file in checkout.files if (found := _NESTED.match(file)))
        nested = dict.fromkeys([*listed, *checkout.inner_repositories])
        folders = [*((it, []) for it in at_start), *((checkout.path / it, [f"{it}/**"]) for it in nested)]
        for folder, globs in folders:
            yield from (_Wanted(folder / name, scope, globs) for name, scope in CLAUDE_FILES.items())
            rules = files.markdown_below(folder / ".claude" / "rules", "project")
            yield from (_Wanted(path, "project", globs, is_rule=True) for path in rules)
            if choice == "claude-md-and-agents-md" or not (is_agents_unread or _has_claude_file(files, folder)):
                yield from _agents_files(files, folder, globs)


def _agents_files(files: Files, folder: Path, globs: list[str]) -> Iterator[_Wanted]:
    for path in (folder / name for name in AGENTS_FILES):
        if files.disk.kind(path) != "absent":
            # An ignored CLAUDE.md is usually a link to it, or a copy, which any client loads.
            least_client = "" if files.may_lack(folder / "CLAUDE.md") else _FIRST_CLIENT_WITH_AGENTS_FILES
            yield _Wanted(path, "project", globs, least_client=least_client)


def _has_claude_file(files: Files, folder: Path) -> bool:
    """The user's own does not count, even where the project is the home folder."""
    paths = (folder / name for name in CLAUDE_FILES)
    return any(files.disk.kind(path) == "file" and path.parent not in files.users for path in paths)
