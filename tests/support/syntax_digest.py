"""A digest of what some functions do, which comments, docstrings, formatting and unrelated code leave as it is.

It is the same on every Python from 3.11 to 3.14, whose own `ast.dump` differ.
"""

import ast
import hashlib
from collections import defaultdict

# Fields that only some versions have, or that do not change what the code does.
_IGNORED = {"ctx", "kind", "type_comment", "type_ignores", "returns"}


def syntax_digest(sources, roots):
    """Covers the named definitions in the source texts and, by name, all that they use in turn."""
    by_name, methods = defaultdict(list), defaultdict(list)
    for node in (node for source in sources for node in ast.parse(source).body):
        if isinstance(node, ast.ClassDef):
            # A method counts only if its class and its name are both used. Python calls the special ones itself.
            named = [it for it in node.body if isinstance(it, ast.FunctionDef) and not it.name.startswith("__")]
            node.body = [it for it in node.body if it not in named]
            methods[node.name] += named
        for name in _defined_by(node):
            by_name[name].append(node)
    used = set(roots)
    while True:
        nodes = [node for name in used for node in by_name[name]]
        nodes += [method for name in used for method in methods[name] if method.name in used]
        before = len(used)
        shapes = sorted({repr(_shape(node, used)) for node in nodes})
        if len(used) == before:
            return hashlib.sha256("\n".join(shapes).encode(errors="backslashreplace")).hexdigest()[:16]


def _defined_by(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return [it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)]
    return []


def _shape(node, used):
    """The node as plain values. Adds the names in it to `used`."""
    if isinstance(node, list):
        return [_shape(item, used) for item in node if not _does_nothing(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.Name | ast.Attribute):
        used.add(node.id if isinstance(node, ast.Name) else node.attr)
    if isinstance(node, ast.arg):
        # A parameter's type changes nothing itself, but names a class whose methods may be called.
        _shape(node.annotation, used)
        return node.arg
    if isinstance(node, ast.JoinedStr):
        return ["f", *(_shape(it, used) for it in node.values if getattr(it, "value", None) != "")]
    fields = [(name, value) for name, value in ast.iter_fields(node) if name not in _IGNORED]
    return [type(node).__name__, *((name, _shape(it, used)) for name, it in fields if it is not None and it != [])]


def _does_nothing(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass | ast.Import | ast.ImportFrom)
