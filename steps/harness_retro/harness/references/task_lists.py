"""The files in which task runners keep their tasks, and the names in them."""

import json
import re
import tomllib
from collections.abc import Callable

from msgspec import Struct


class TaskList(Struct, frozen=True):
    names: frozenset[str] = frozenset()
    # It may have more than these, through an include or a pattern, or because it could not be read.
    is_open: bool = False


class Runner(Struct, frozen=True):
    # Matches the paths of its task lists.
    file: re.Pattern[str]
    # Where it keeps them at the repository's root.
    usual_files: tuple[str, ...]
    read: Callable[[str], TaskList]
    # Matches a file that is a task by itself. The first group is the name, with `/` for `:`.
    task_file: re.Pattern[str] | None = None


def _package_scripts(text: str) -> TaskList:
    try:
        return TaskList(frozenset(dict(json.loads(text).get("scripts", {}))))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return TaskList(is_open=True)


def _make_targets(text: str) -> TaskList:
    rules = re.findall(r"^([^\s#:=][^#:=\n]*+):(?!:?=)", text.replace("\\\n", " "), re.MULTILINE)
    names = frozenset(name for rule in rules for name in rule.split())
    has_more = re.search(r"^[-s]?include |\$\(eval |^\.DEFAULT:", text, re.MULTILINE) is not None
    return TaskList(names, has_more or not names or any(name[0] in "%$" and "." not in name for name in names))


def _just_recipes(text: str) -> TaskList:
    recipes = re.findall(r"^@?([\w-]++)[^:\n]*+:(?!=)", text, re.MULTILINE)
    others = re.findall(r"^(?:alias|mod\??) +([\w-]+)", text, re.MULTILINE)
    has_more = re.search(r"^(?:import|set fallback)", text, re.MULTILINE) is not None
    return TaskList(frozenset([*recipes, *others]), has_more or not recipes)


def _mise_tasks(text: str) -> TaskList:
    """Always open, because the user's own configuration adds tasks to every project."""
    try:
        tasks = dict(tomllib.loads(text).get("tasks", {}))
    except (ValueError, TypeError, RecursionError):
        tasks = {}
    aliases = re.findall(r"[\w:.-]+", " ".join(re.findall(r"^alias *=(.*)", text, re.MULTILINE)))
    return TaskList(frozenset([*tasks, *aliases]), is_open=True)


def _taskfile_tasks(text: str) -> TaskList:
    section = re.search(r"^tasks:.*\n((?:[ #].*\n?|\n)*)", text, re.MULTILINE)
    keys = re.findall(r"""^( +)["']?([\w:.*-]+?)["']?:(?:\s|$)""", section[1] if section else "", re.MULTILINE)
    names = [name.replace("*", "%") for indent, name in keys if indent == keys[0][0]]
    aliases = re.findall(r"[\w:.-]+", " ".join(re.findall(r"aliases:(.*(?:\n +- .*)*)", text)))
    return TaskList(frozenset([*names, *aliases]), not names or re.search("^includes:", text, re.MULTILINE) is not None)


def _named(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)(?:{pattern})$")


_PACKAGE = Runner(_named(r"package\.json"), ("package.json",), _package_scripts)
RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _PACKAGE),
    "make": Runner(_named(r"(?:GNU)?[Mm]akefile|[^/]+\.mk"), ("Makefile",), _make_targets),
    "just": Runner(_named(r"\.?[Jj]ustfile|[^/]+\.just"), ("justfile", "Justfile"), _just_recipes),
    "task": Runner(_named(r"[Tt]askfile[\w.]*\.ya?ml"), ("Taskfile.yml", "Taskfile.yaml"), _taskfile_tasks),
    "mise": Runner(
        _named(r"\.?mise[\w.]*\.toml|\.?mise/(?:conf\.d/)?[\w.-]+\.toml"),
        ("mise.toml", ".mise.toml"),
        _mise_tasks,
        _named(r"\.?mise[-/]tasks/([^.]+?)(?:/_default|\.\w+)?"),
    ),
}
