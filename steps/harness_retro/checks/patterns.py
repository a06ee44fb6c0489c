"""Turns a permission rule into the regular expressions that the guard can match without loading a library."""

import fnmatch
import re

from harness_retro.checks.check import Pattern, Subject
from harness_retro.harness import powershell
from harness_retro.harness.globs import expanded
from harness_retro.harness.permission_rules import (
    ALIASES,
    EDITORS,
    PATH_TOOLS,
    TOOLS_WITH_PATTERNS,
    PermissionRule,
    wildcard,
)

_STARTS: dict[str, Subject] = {"//": "whole-path", "~/": "home-path", "/": "path", "./": "path"}
_TOOL = re.compile(r"[A-Z*][\w*]*|mcp__[\w*.:-]+")


def pattern_fault(written: str) -> str | None:
    """As the rest of a sentence that begins with the pattern."""
    rule = PermissionRule.parse(written)
    if rule is None or (not rule.pattern and "(" in written and not written.endswith("(*)")):
        return "is no permission rule; write it as Tool(pattern), such as Bash(git push *)"
    if meant := next((it for it in TOOLS_WITH_PATTERNS if it.lower() == rule.tool.lower() and it != rule.tool), ""):
        return f"names the tool '{rule.tool}', which the client spells '{meant}'"
    if not _TOOL.fullmatch(rule.tool):
        return f"names no tool; for a shell command write Bash({written.rstrip(' *')} *)"
    if not rule.can_be_judged:
        return f"has a pattern, which {rule.tool} does not take; name the tool alone, and narrow it under 'with'"
    if rule.tool == "WebFetch" and rule.pattern and not rule.pattern.startswith("domain:"):
        return "must name a domain, as in WebFetch(domain:example.com)"
    if rule.tool == "Bash" and re.search(r"&&|[|;]", re.sub(r"""'[^']*'|"[^"]*\"""", "", rule.pattern)):
        return "spans several commands, and each is matched alone; name one, and the rest under 'with'"
    try:
        pattern_of(written)
    except (ValueError, re.error):
        return "has a glob that cannot be read; write it as in .gitignore, such as src/**/*.py"
    return None


def pattern_of(written: str) -> Pattern:
    """For a rule in which `pattern_fault` found none."""
    rule = PermissionRule.parse(written)
    assert rule
    family = EDITORS if rule.tool == "Edit" else (rule.tool, ALIASES.get(rule.tool, rule.tool))
    names = [*dict.fromkeys(family), *([f"{rule.tool}__*"] if rule.tool.startswith("mcp__") else [])]
    tools = "|".join(fnmatch.translate(name) if "*" in name else re.escape(name) for name in names)
    if not rule.pattern:
        return Pattern(written, tools, "tool", "", [], False)
    if rule.tool in PATH_TOOLS:
        return _of_paths(written, tools, rule.pattern)
    if rule.tool == "Bash":
        return Pattern(written, tools, "text", wildcard(rule.pattern).pattern, rule.command_words, rule.is_as_typed)
    text = powershell.canonical(rule.pattern) if rule.tool == "PowerShell" else rule.pattern
    return Pattern(written, tools, "text", wildcard(text).pattern, [], False)


def _of_paths(written: str, tools: str, glob: str) -> Pattern:
    from pathspec import GitIgnoreSpec

    start = next((it for it in _STARTS if glob.startswith(it)), "")
    globs = expanded([f"/{glob.removeprefix(start)}" if start else glob])
    read = [it for each in globs for it in GitIgnoreSpec.from_lines([each]).patterns if it.include]
    if len(read) < len(globs):
        raise ValueError(glob)
    # A name for a group may stand only once in an expression.
    expression = "|".join(re.sub(r"\(\?P<\w+>", "(?:", it.regex.pattern) for it in read if it.regex)
    # A shell line may name the file from any folder, so only the last name is sure to be in it.
    last_name = glob.rstrip("/").rpartition("/")[2]
    words = re.findall(r"[\w.-]+", last_name) if re.fullmatch(r"[\w.*-]+\.\w+", last_name) else []
    return Pattern(written, tools, _STARTS.get(start, "path"), expression, words, False)
