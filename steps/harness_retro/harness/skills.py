"""Skills, commands and agents: the documents that load when they are called."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harness_retro.harness.contents import Loading, Scope
from harness_retro.harness.files import Files, Text
from harness_retro.harness.library import Library
from harness_retro.harness.registrations import Registration, registrations_in
from harness_retro.harness.structured import Value, read_front_matter

SKILL_FILE = "SKILL.md"
_NESTED_SKILLS = re.compile(r"(?!\.claude/)(.+?/\.claude)/skills(?:/|$)")
Called = Literal["skill", "command", "agent"]


class Shelf(Struct, frozen=True):
    """A folder that may have `skills`, `commands` and `agents` in it."""

    folder: Path
    scope: Scope
    # What a plugin's names begin with, such as `hookify:`.
    prefix: str = ""


def shelves(files: Files) -> list[Shelf]:
    found = {user: Shelf(user, "user") for user in files.users}
    for checkout in files.checkouts:
        nested = (match[1] for file in checkout.files if (match := _NESTED_SKILLS.match(file)))
        for folder in (checkout.path / it for it in (".claude", *nested)):
            found.setdefault(folder, Shelf(folder, "project"))
    return list(found.values())


def read_shelf(library: Library, shelf: Shelf, folders: dict[Called, list[Path]] | None = None) -> list[Registration]:
    """Adds the documents, and returns the hooks of their front matter. `folders` replace the usual ones."""
    files, hooks = library.files, list[Registration]()
    for kind, path, name in _entries(files, shelf, folders or {}):
        if library.has(path) or (text := files.read(path, shelf.scope)) is None:
            continue
        fields = read_front_matter(files, text)
        if kind == "agent":
            name = fields["name"].text or (name if shelf.prefix else "")
            # The client takes a file with no name for a note beside the agents, and skips one with no description.
            if not name:
                continue
            if not (fields["description"].text or shelf.prefix):
                add_called(library, text, fields, kind, name, "never")
                continue
        add_called(library, text, fields, kind, shelf.prefix + name, "on-call")
        # The client ignores the hooks of a plugin's agents.
        if not (shelf.prefix and kind == "agent"):
            plugin_folder = shelf.folder if shelf.prefix else None
            hooks += registrations_in(files, text, fields["hooks"], shelf.prefix + name, plugin_folder)
    return hooks


def add_called(library: Library, text: Text, fields: Value, kind: Called, name: str, loading: Loading) -> None:
    library.add(
        text,
        kind,
        loading,
        name=name,
        description=fields["description"].text,
        model="" if fields["model"].text == "inherit" else fields["model"].text,
        is_model_invocable=not fields["disable-model-invocation"].is_on(),
        is_user_invocable=fields["user-invocable"].is_on(default=True),
    )


def _entries(files: Files, shelf: Shelf, folders: dict[Called, list[Path]]) -> Iterator[tuple[Called, Path, str]]:
    for folder in folders.get("skill", [shelf.folder / "skills"]):
        inner = files.children(folder, shelf.scope)
        # A plugin may name a skill's own folder.
        for skill in [folder] if shelf.prefix and folder / SKILL_FILE in inner else inner:
            if skill / SKILL_FILE in files.children(skill, shelf.scope):
                yield "skill", skill / SKILL_FILE, skill.name
    kinds: tuple[Called, ...] = ("command", "agent")
    for kind in kinds:
        for folder in folders.get(kind, [shelf.folder / f"{kind}s"]):
            if folder.suffix == ".md":
                yield kind, folder, folder.stem
            for path in files.markdown_below(folder, shelf.scope):
                yield kind, path, ":".join(path.relative_to(folder).with_suffix("").parts)
