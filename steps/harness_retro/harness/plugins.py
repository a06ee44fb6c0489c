"""What the enabled plugins bring, from their copies in the user's folder."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.harness.contents import McpServer, Plugin
from harness_retro.harness.files import Files
from harness_retro.harness.library import Library
from harness_retro.harness.registrations import Registration, registrations_in
from harness_retro.harness.settings import servers_in
from harness_retro.harness.skills import Called, Shelf, read_shelf
from harness_retro.harness.structured import JsonFile, Value, read_json_file

_KINDS: tuple[Called, ...] = ("skill", "command", "agent")


class PluginParts(Struct, frozen=True):
    hooks: list[Registration] = []
    servers: list[McpServer] = []


def read_plugins(library: Library, plugins: list[Plugin]) -> PluginParts:
    """Their documents are added to the library."""
    files, parts = library.files, PluginParts()
    for name, folder in installed_folders(files, [plugin.name for plugin in plugins if plugin.enabled]).items():
        manifest = read_json_file(files, folder / ".claude-plugin" / "plugin.json", "plugin")
        declared = manifest.root if manifest else Value()
        folders = {
            kind: [folder / f"{kind}s", *(files.resolve(it, folder) for it in declared[f"{kind}s"].texts)]
            for kind in _KINDS
        }
        parts.hooks.extend(read_shelf(library, Shelf(folder, "plugin", f"{name.partition('@')[0]}:"), folders))
        for file, events in _sections(files, folder, manifest, "hooks", "hooks/hooks.json"):
            parts.hooks.extend(registrations_in(files, file.text, events, plugin_folder=folder))
        for file, servers in _sections(files, folder, manifest, "mcpServers", ".mcp.json"):
            parts.servers.extend(servers_in(file, servers))
    return parts


def installed_folders(files: Files, names: list[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    checkouts = [str(checkout.path) for checkout in files.checkouts]
    for user in files.users if names else []:
        listing = read_json_file(files, user / "plugins" / "installed_plugins.json", "user")
        for name in names:
            entry = listing.root["plugins"][name] if listing else Value()
            # Each project may have a version of its own. The first format had one entry and no list.
            copy = max(
                entry.items or [entry], key=lambda it: (it["projectPath"].text in checkouts, not it["projectPath"])
            )
            # The path is that of the machine on which it was installed, and the folder may have been copied since.
            _, _, inside = copy["installPath"].text.replace("\\", "/").partition("/plugins/")
            if inside and files.disk.kind(folder := files.resolve(inside, user / "plugins")) == "folder":
                found.setdefault(name, folder)
    return found


def _sections(
    files: Files, folder: Path, manifest: JsonFile | None, key: str, usual_file: str
) -> Iterator[tuple[JsonFile, Value]]:
    """The manifest holds a section itself, or names further files. In those, the key around it may be left out."""
    declared = manifest.root[key] if manifest else Value()
    if manifest and declared.fields:
        yield manifest, declared[key] or declared
    for path in dict.fromkeys(files.resolve(name, folder) for name in (usual_file, *declared.texts)):
        if file := read_json_file(files, path, "plugin"):
            yield file, file.root[key] or (file.root if key == "mcpServers" else Value())
