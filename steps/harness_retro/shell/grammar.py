"""Splits any shell line into its simple commands, with tree-sitter-bash."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from harness_retro.shell.command import CHANGES_FOLDER, Command, Shell, unescaped

# The parser takes quadratic time on some lines, such as a long pipeline. One past a limit has no commands.
LENGTH_LIMIT, PIPE_LIMIT = 32_000, 500
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _parse(line: str) -> Node | None:
    is_within_limits = len(line) <= LENGTH_LIMIT and line.count("|") <= PIPE_LIMIT
    return _parser().parse(line.encode(errors="replace")).root_node if is_within_limits else None


def commands(line: str, folder: str, words: tuple[str, ...] = ("",)) -> Iterator[Command]:
    """The commands of a line that starts in `folder`, in order, each with the folder that `cd` led it to.

    Those that hold none of the words may be left out.
    """
    root, data = _parse(line), line.encode(errors="replace")
    is_wanted = re.compile("|".join([*words, *CHANGES_FOLDER]).encode()).search
    pending: list[tuple[Node, Shell, bool, list[Node]]] = [(root, Shell(folder, folder), False, [])] if root else []
    while pending:
        node, shell, piped, redirects = pending.pop()
        kind = node.type
        if kind == "command":
            command = _command(node, shell.folder, piped, redirects)
            if command.words:
                shell.follow(command)
                yield command
            redirects = []
            if not any(mark in _text(node) for mark in "(`"):
                continue
        elif kind in _SUBSHELLS:
            shell = Shell(shell.folder, shell.previous)
        elif kind == "redirected_statement":
            redirects = [*redirects, *node.children_by_field_name("redirect")]
        children = node.named_children
        # The grammar hangs a redirection on a whole list or pipeline; the shell gives it to the last command.
        last = 0 if kind == "redirected_statement" else len(children) - 1
        is_pipeline = kind == "pipeline"
        follows_heredoc = is_pipeline and node.children[0].type == "|"
        for index in reversed(range(len(children))):
            child = children[index]
            if child.named_child_count and is_wanted(data, child.start_byte, child.end_byte):
                after_pipe = piped or (is_pipeline and (index > 0 or follows_heredoc))
                pending.append((child, shell, after_pipe, redirects if index == last else []))


def is_well_formed(line: str) -> bool:
    root = _parse(line)
    return root is not None and not root.has_error


def _command(node: Node, folder: str, piped: bool, redirects: list[Node]) -> Command:
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    command = Command([_unquoted(part) for part in parts], folder, piped, as_typed=" ".join(map(_text, parts)))
    for redirect in [*node.children_by_field_name("redirect"), *redirects]:
        if redirect.type == "file_redirect":
            _apply_redirect(redirect, command)
    command.drop_launchers()
    return command


def _apply_redirect(redirect: Node, command: Command) -> None:
    if targets := [_unquoted(part) for part in redirect.children_by_field_name("destination")]:
        # Arguments that follow `2>/dev/null` are parsed as further destinations.
        command.words += targets[1:]
        operator = next((child.type for child in redirect.children if not child.is_named), "")
        descriptor = redirect.child_by_field_name("descriptor")
        command.redirect(_text(descriptor) if descriptor else "", operator, targets[0])


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unquoted(node: Node) -> str:
    kind = node.type
    if kind in ("command_name", "concatenation"):
        return "".join(_unquoted(child) for child in node.children)
    return _text(node)[1:-1] if kind in ("string", "raw_string") else unescaped(_text(node))
