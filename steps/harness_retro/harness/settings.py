"""The client's settings files, and the permission rules, plugins and MCP servers in them. `env` is never kept."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harness_retro.harness.contents import McpServer, Permission, Place, Plugin, Scope
from harness_retro.harness.files import Files
from harness_retro.harness.structured import JsonFile, Value, read_json_file

_EFFECTS: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")


class ClientSettings(Struct, frozen=True):
    # The weakest first.
    files: list[JsonFile]
    # Those that a clone lacks, and that are not here.
    absent: list[str]

    def last(self, key: str) -> Value:
        return next((file.root[key] for file in reversed(self.files) if file.root[key]), Value())

    def merged(self, key: str) -> list[str]:
        """Lists add up over the files."""
        return [text for file in self.files for text in file.root[key].texts]

    @property
    def has_users(self) -> bool:
        return any(file.text.scope == "user" for file in self.files)

    @property
    def instruction_files(self) -> str:
        """The choice between CLAUDE.md and AGENTS.md, such as `claude-md-and-agents-md`. Only the user makes it."""
        configs = (file.root["pluginConfigs"].fields for file in self.files if file.text.scope == "user")
        options = (config["options"] for it in configs for name, config in it.items() if "agents-md@" in name)
        return next((option["instructionFiles"].text for option in options), "")

    @property
    def permissions(self) -> list[Permission]:
        return [
            Permission(file.text.place(rule.line), file.text.scope, effect, rule.text)
            for file in self.files
            for effect in _EFFECTS
            for rule in file.root["permissions"][effect].items
            if rule.text
        ]

    @property
    def plugins(self) -> list[Plugin]:
        by_name = {
            name: Plugin(file.text.place(value.line), name, value.is_on() or bool(value.items))
            for file in self.files
            for name, value in file.root["enabledPlugins"].fields.items()
        }
        return list(by_name.values())


def read_settings(files: Files) -> ClientSettings:
    wanted: dict[Path, Scope] = {user / "settings.json": "user" for user in files.users}
    for checkout in reversed(files.checkouts):
        wanted.setdefault(checkout.path / ".claude" / "settings.json", "project")
        wanted.setdefault(checkout.path / ".claude" / "settings.local.json", "local")
    found = {files.disk.real(path): file for path in wanted if (file := read_json_file(files, path, wanted[path]))}
    absent = [path for path in wanted if files.disk.kind(path) == "absent"]
    absent = [path for path in absent if wanted[path] != "project" or files.may_lack(path)]
    return ClientSettings(list(found.values()), list(dict.fromkeys(map(files.name_of, absent))))


def own_servers(files: Files, settings: ClientSettings) -> Iterator[McpServer]:
    """Those that no plugin brings."""
    for user in files.users:
        # The file lies beside the usual folder, and inside any other.
        state_file = (user.parent if user.name == ".claude" else user) / ".claude.json"
        for scope, name in files.disk.servers(state_file, files.project):
            yield McpServer(Place(files.name_of(state_file)), "user" if scope == "user" else "local", name)
    disabled = settings.merged("disabledMcpjsonServers")
    for checkout in files.checkouts:
        if file := read_json_file(files, checkout.path / ".mcp.json", "project"):
            yield from (it for it in servers_in(file, file.root["mcpServers"]) if it.name not in disabled)


def servers_in(file: JsonFile, servers: Value) -> list[McpServer]:
    """Only the names: a server's address, arguments, `env` and `headers` often hold its key."""
    return [McpServer(file.text.place(server.line), file.text.scope, name) for name, server in servers.fields.items()]
