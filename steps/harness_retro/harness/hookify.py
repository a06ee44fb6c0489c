"""The rules of the plugin hookify, which reads `.claude/hookify.*.local.md` in the project and nothing else."""

import re
import warnings
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from harness_retro.harness.contents import HookifyRule
from harness_retro.harness.files import Text
from harness_retro.harness.library import Library
from harness_retro.harness.settings import ClientSettings
from harness_retro.harness.structured import front_matter_length

# The right folder, and then the usual wrong ones.
_FOLDERS = (".claude", ".claude/hooks", ".claude/hookify", ".")
_FIELD = re.compile(r"(\s*-\s+|\s*)(\w+):\s*(.*)")


def read_hookify_rules(library: Library, settings: ClientSettings) -> list[HookifyRule]:
    files, rules = library.files, []
    for folder in (checkout.path / name for checkout in files.checkouts for name in _FOLDERS):
        for path in (folder / name for name in files.disk.names(folder) if fnmatchcase(name, "hookify*.md")):
            if (text := files.read(path, "project")) and (rule := _rule(text, library.redacted(text.lines))):
                rules.append(_with_fault(rule, text, settings))
    return rules


def _rule(text: Text, redacted: list[str]) -> HookifyRule | None:
    top, *listed = _groups(text.lines)
    conditions = [(it.get("field", ""), it.get("operator", "regex_match"), it.get("pattern", "")) for it in listed]
    if not (conditions or "pattern" in top or "event" in top):
        return None
    expressions = (pattern for _, operator, pattern in conditions if operator == "regex_match")
    return HookifyRule(
        place=text.place(),
        name=top.get("name", text.path.stem),
        enabled=top.get("enabled", "").lower() != "false",
        event=top.get("event", "all"),
        action=top.get("action", "warn"),
        pattern=top.get("pattern") or next(expressions, ""),
        lines=redacted,
        conditions=conditions,
    )


def _groups(lines: list[str]) -> Iterator[dict[str, str]]:
    """The top fields, then those of each condition. The plugin too reads by lines, so they need not be YAML."""
    top: dict[str, str] = {}
    listed: list[dict[str, str]] = []
    for found in filter(None, map(_FIELD.fullmatch, lines[: front_matter_length(lines)])):
        if "-" in found[1]:
            listed.append({})
        (listed[-1] if found[1] and listed else top)[found[2]] = found[3].strip("\"'")
    yield from (top, *listed)


def _with_fault(rule: HookifyRule, text: Text, settings: ClientSettings) -> HookifyRule:
    switches = [plugin.enabled for plugin in settings.plugins if "hookify" in plugin.name.partition("@")[0]]
    if not rule.enabled:
        return rule
    if text.path.parent.name != ".claude":
        return replace(rule, fault="misplaced")
    if not fnmatchcase(text.path.name, "hookify.*.local.md"):
        return replace(rule, fault="misnamed")
    if not (rule.pattern or rule.conditions):
        return replace(rule, fault="no-pattern")
    if not _compiles(rule.pattern):
        return replace(rule, fault="bad-pattern")
    if switches and not any(switches):
        return replace(rule, fault="plugin-disabled")
    return replace(rule, fault="plugin-not-enabled") if settings.has_users and not switches else rule


def _compiles(pattern: str) -> bool:
    """The plugin is written in Python, which warns of `[[:space:]]` and takes it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return False
    return True
