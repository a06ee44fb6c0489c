"""What a hook's matcher can match, judged with no call at hand."""

import re

import re2

from harness_retro.harness.hooks import matcher_pattern

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")
# The client gains tools, so a name that is not here is never a fault by itself.
_TOOLS = (
    *("Agent", "AskUserQuestion", "Bash", "BashOutput", "Edit", "EnterPlanMode", "EnterWorktree", "ExitPlanMode"),
    *("ExitWorktree", "Glob", "Grep", "KillShell", "LSP", "Monitor", "MultiEdit", "NotebookEdit", "PowerShell", "Read"),
    *("SendMessage", "Skill", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate"),
    *("TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Write"),
)
_BY_LOWER_CASE = {tool.lower(): tool for tool in _TOOLS}
_PLAIN_LIST = re.compile(r"[\w ,|-]+")
_ALTERNATIVE = re.compile(r"(?:\([^()]*\)|[^|])+")
# `Bash(git commit*)`, `Edit:*.ts`, `Bash git push`: the matcher is given the tool's name and nothing of its input.
_WITH_INPUT = re.compile(r"\^?(\w+)(?:[: ]|\\?\((?![A-Z?])|\.\*[a-z]+ ).*")
_EXPRESSION = re.compile(r"tool(?:_name)? *==")


def mended_matcher(matcher: str) -> str | None:
    """For a tool event's matcher that no tool's name can match, the one that was meant, or else an empty text.

    None if it may match.
    """
    if matches_all(matcher) or any(_matches(matcher, tool) for tool in _TOOLS):
        return None
    if _EXPRESSION.search(matcher) or set(matcher.split()).issubset(_TOOLS):
        return "|".join(dict.fromkeys(word for word in re.findall(r"\w+", matcher) if word in _TOOLS))
    is_plain = _PLAIN_LIST.fullmatch(matcher) is not None
    meant = [
        _meant(part.strip(), is_plain)
        for part in (re.split("[,|]", matcher) if is_plain else _ALTERNATIVE.findall(matcher))
    ]
    if meant and all(meant):
        return "|".join(dict.fromkeys(meant))
    # `*.py` is no regular expression.
    return "" if matcher.startswith("*") else None


def _meant(alternative: str, is_plain: bool) -> str:
    """Empty if it may match as it is."""
    if is_plain and (server := re.fullmatch(r"(mcp__(?:(?!__)[\w-])+?)_{0,2}", alternative)):
        return f"{server[1]}__.*"
    found = _WITH_INPUT.fullmatch(alternative)
    return _BY_LOWER_CASE.get((found[1] if found else alternative.strip("^$")).lower(), "")


def overlap(first: str, second: str) -> bool:
    """Whether some name surely matches both."""
    if first == second or matches_all(first) or matches_all(second):
        return True
    names = {*_TOOLS, *re.findall(r"[\w-]+", f"{first} {second}")}
    return any(_matches(first, name) and _matches(second, name) for name in names)


def matches_all(matcher: str) -> bool:
    return matcher in ("", "*", ".*")


def _matches(matcher: str, name: str) -> bool:
    """With RE2, on which no matcher can take long. One that it cannot read matches nothing."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.search(matcher_pattern(matcher).pattern, name, options) is not None
    except (re.error, re2.error, RecursionError, OverflowError, UnicodeError):
        return False
