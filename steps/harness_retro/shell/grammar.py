"""Splits any shell line into its simple commands, with tree-sitter-bash."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from harness_retro.shell.command import CHANGES_FOLDER, Command, Shell, unescaped

# The parser takes quadratic time on some lines, such as a long pipeline. A line past a limit gives no commands.
LENGTH_LIMIT, PIPE_LIMIT = 32_000, 500
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}
_PARSER = Parser(Language(tree_sitter_bash.language()))


def _parse(line: str) -> Node | None:
    is_within_limits = len(line) <= LENGTH_LIMIT and line.count("|") <= PIPE_LIMIT
    return _PARSER.parse(line.encode(errors="replace")).root_node if is_within_limits else None


def commands(line: str, shell: Shell, wanted: re.Pattern[str]) -> Iterator[Command]:
    """At least the commands in whose text `wanted` is found."""
    root, data = _parse(line), line.encode(errors="replace")
    is_wanted = re.compile("|".join([wanted.pattern, *CHANGES_FOLDER]).encode()).search
    # Each node with its shell, whether it reads a pipe, whether it is substituted, and the redirections that apply.
    pending: list[tuple[Node, Shell, bool, bool, list[Node]]] = [(root, shell, False, False, [])] if root else []
    while pending:
        node, shell, piped, substituted, redirects = pending.pop()
        kind = node.type
        if kind == "command":
            command = _command(node, shell.folder, piped, redirects)
            if command.words:
                command.is_substituted = substituted
                shell.follow(command)
                yield command
            redirects = []
            if not any(mark in _text(node) for mark in "(`"):
                continue
        elif kind in _SUBSHELLS:
            shell, substituted = shell.subshell(), substituted or kind != "subshell"
        elif kind == "redirected_statement":
            redirects = [*redirects, *node.children_by_field_name("redirect")]
        children = node.named_children
        # The grammar hangs a redirection on a whole list or pipeline; the shell gives it to the last command.
        last = 0 if kind == "redirected_statement" else len(children) - 1
        is_pipeline = kind == "pipeline"
        follows_heredoc = is_pipeline and node.children[0].type == "|"
        for index in reversed(range(len(children))):
            child, own_redirects = children[index], redirects if index == last else []
            # A redirection lies outside the command's text, and may be what makes it wanted.
            if child.named_child_count and (own_redirects or is_wanted(data, child.start_byte, child.end_byte)):
                after_pipe = piped or (is_pipeline and (index > 0 or follows_heredoc))
                pending.append((child, shell, after_pipe, substituted, own_redirects))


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
