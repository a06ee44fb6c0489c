"""Instructions, skills and agents that were written to be loaded, and that the client never loads."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from harness_retro.harness.checkout import Checkout
from harness_retro.harness.contents import Document, Place, Unloaded
from harness_retro.harness.globs import expanded, matches_any
from harness_retro.harness.library import Library
from harness_retro.harness.settings import ClientSettings
from harness_retro.harness.skills import SKILL_FILE, Called, add_called
from harness_retro.harness.structured import read_front_matter

# These are meant for every agent.
_SHARED_SKILLS = (".agents/skills", ".agent/skills")
# These are another agent's, and count only where the instructions send this one there.
_OTHERS_SKILLS = (".github/skills", ".codex/skills", ".cursor/skills", ".gemini/skills", ".opencode/skills")
_SINGULAR_FOLDERS: tuple[Called, ...] = ("command", "agent")
# An AGENTS.md with fewer lines of its own, or with under half, is a copy or a signpost for other agents.
_LEAST_OWN_LINES = 5


def find_unloaded(library: Library, settings: ClientSettings) -> list[Unloaded]:
    """They are added to the library, as documents that never load."""
    found = [
        Unloaded(document.place, "no-description", name=document.name)
        for document in library.documents.values()
        if document.loading == "never"
    ]
    for checkout in library.files.checkouts:
        found += _agents_file(library, checkout, settings.merged("claudeMdExcludes"))
        found += _miscased_instructions(library, checkout)
        found += _rules_without_files(library, checkout)
        found += _misnamed_skills(library, checkout)
        found += _in_singular_folders(library, checkout)
        found += _skills_elsewhere(library, checkout)
    return found


def _instructions(library: Library) -> list[Document]:
    return [it for it in library.documents.values() if it.kind == "instructions" and it.scope != "user"]


def _mention(library: Library, *texts: str) -> Place | None:
    """The first line with the first of the texts that any line has."""
    for text in texts:
        pattern = re.compile(rf"(?<![\w/-])(?:\./)?{re.escape(text)}(?![\w-])")
        for document in _instructions(library):
            for number, line in enumerate(document.lines, start=1):
                if text in line and pattern.search(line):
                    return Place(document.place.file, number)
    return None


def _agents_file(library: Library, checkout: Checkout, excludes: list[str]) -> Iterator[Unloaded]:
    path = checkout.path / "AGENTS.md"
    if library.has(path) or matches_any(excludes, [path.as_posix()]):
        return
    if (text := library.files.read(path, "project")) is None:
        return
    loaded = {line.strip() for it in _instructions(library) for line in it.lines}
    lines = [line.strip() for line in library.redacted(text.lines) if re.search(r"\w", line) and line[0] != "#"]
    own = [line for line in lines if line not in loaded]
    mentioned_at = _mention(library, "AGENTS.md")
    # If it names CLAUDE.md and is not named there, CLAUDE.md is the source.
    is_signpost = mentioned_at is None and any("CLAUDE.md" in line for line in lines[:_LEAST_OWN_LINES])
    if len(own) >= (1 if mentioned_at else _LEAST_OWN_LINES) and 2 * len(own) > len(lines) and not is_signpost:
        library.add(text, "instructions", "never")
        yield Unloaded(text.place(), "not-imported", mentioned_at)


def _miscased_instructions(library: Library, checkout: Checkout) -> Iterator[Unloaded]:
    files = library.files
    for folder in (checkout.path, checkout.path / ".claude"):
        names = files.disk.names(folder)
        for path in (folder / name for name in names if name.lower() == "claude.md" and "CLAUDE.md" not in names):
            # On a disk that ignores letter case it was read under the right name.
            is_loaded = files.disk.kind(folder / "CLAUDE.md") != "absent" or library.has(path)
            if not is_loaded and (text := files.read(path, "project")):
                library.add(text, "instructions", "never")
                right = files.name_of(folder / "CLAUDE.md")
                yield Unloaded(text.place(), "misnamed", instead=right, is_in_doubt=not files.has_project)


def _rules_without_files(library: Library, checkout: Checkout) -> Iterator[Unloaded]:
    for path, rule in library.documents.items():
        is_rule = path.is_relative_to(checkout.path / ".claude" / "rules") and not rule.imported_at
        if not (checkout.is_in_git and is_rule and rule.loading == "on-path"):
            continue
        # The rule may be for generated files, or for those of a submodule or of a project beside the harness.
        samples = [re.sub(r"[*?]+", "x", glob).removeprefix("./").strip("/") for glob in expanded(rule.paths)]
        if any(matches_any(rule.paths, it.files) for it in library.files.checkouts) or checkout.ignored(samples):
            continue
        library.documents[path] = replace(rule, loading="never")
        line = next((number for number, text in enumerate(rule.lines, start=1) if text.startswith("paths")), 0)
        yield Unloaded(Place(rule.place.file, line), "paths-match-nothing", name=", ".join(rule.paths))


def _misnamed_skills(library: Library, checkout: Checkout) -> Iterator[Unloaded]:
    files, folder = library.files, checkout.path / ".claude" / "skills"
    for path, name in _skill_like_files(library, folder):
        right = folder / name / SKILL_FILE
        if _add_if_stranded(library, path, "skill", name):
            is_only_miscased = str(path).lower() == str(right).lower()
            place, mention = Place(files.name_of(path)), _mention(library, checkout.inside(path), name)
            yield Unloaded(
                place, "misnamed", mention, name, files.name_of(right), is_only_miscased and not files.has_project
            )


def _skill_like_files(library: Library, folder: Path) -> Iterator[tuple[Path, str]]:
    """A flat file, a file of another name, a skill one folder too deep, or one under `skill/`."""
    files = library.files
    for entry in files.children(folder, "project"):
        inner = files.children(entry, "project")
        if entry.suffix == ".md":
            yield entry, entry.stem
        # A leading `_` or `.` is how people put a folder aside, and a manifest makes it a plugin.
        elif not (entry.name[0] in "_." or entry / SKILL_FILE in inner or entry / ".claude-plugin" in inner):
            names = ("skill.md", "skills.md", f"{entry.name}.md")
            yield from ((path, entry.name) for path in inner if path.name.lower() in names)
            yield from ((path / SKILL_FILE, path.name) for path in inner)
    yield from ((it / SKILL_FILE, it.name) for it in files.children(folder.with_name("skill"), "project"))


def _in_singular_folders(library: Library, checkout: Checkout) -> Iterator[Unloaded]:
    files = library.files
    for kind in _SINGULAR_FOLDERS:
        for path in files.children(checkout.path / ".claude" / kind, "project"):
            if path.suffix == ".md" and _add_if_stranded(library, path, kind, path.stem):
                right = files.name_of(checkout.path / ".claude" / f"{kind}s" / path.name)
                yield Unloaded(Place(files.name_of(path)), "misnamed", name=path.stem, instead=right)


def _skills_elsewhere(library: Library, checkout: Checkout) -> Iterator[Unloaded]:
    files = library.files
    for folder in (*_SHARED_SKILLS, *_OTHERS_SKILLS):
        for skill in files.children(checkout.path / folder, "project"):
            mention = _mention(library, f"{folder}/{skill.name}", f"`{skill.name}`", folder)
            if folder in _OTHERS_SKILLS and not _mention(library, folder):
                continue
            if _add_if_stranded(library, skill / SKILL_FILE, "skill", skill.name):
                right = checkout.path / ".claude" / "skills" / skill.name / SKILL_FILE
                place, instead = Place(files.name_of(skill / SKILL_FILE)), files.name_of(right)
                yield Unloaded(place, "outside-skills-folder", mention, skill.name, instead, files.may_lack(right))


def _add_if_stranded(library: Library, path: Path, kind: Called, name: str) -> bool:
    """It is if it has a description, as notes do not, and nothing of its name is loaded from another place."""
    if library.has(path) or any(it.name.rpartition(":")[2] == name for it in library.documents.values()):
        return False
    if (text := library.files.read(path, "project")) is None:
        return False
    fields = read_front_matter(library.files, text)
    if is_stranded := bool(fields["description"].text):
        add_called(library, text, fields, kind, name, "never")
    return is_stranded
