"""The product uses no private name of Python or of a library, since any release may take one away without a word."""

import ast
import warnings
from contextlib import suppress

import pytest

from tests.support.world import CHECKOUT

# Public in spite of the underscore: a named tuple's methods, and `os._exit`.
DOCUMENTED = {"_asdict", "_field_defaults", "_fields", "_make", "_replace", "_exit"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in DOCUMENTED


def nodes_in(code):
    """Also those of a text that is code itself: a quoted annotation, or a script that the product writes."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
    for node in ast.walk(tree):
        yield node
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "_" in node.value:
            with suppress(SyntaxError, ValueError):
                yield from (inner for inner in nodes_in(node.value) if not isinstance(inner, ast.Constant))


def own_base_classes(code):
    """The source of each module of the product from which it takes a base class."""
    nodes = list(ast.walk(ast.parse(code)))
    bases = {ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases}
    for node in nodes:
        is_ours = isinstance(node, ast.ImportFrom) and (node.module or "").startswith("harness_retro.")
        if is_ours and any(alias.name in bases for alias in node.names):
            yield (CHECKOUT / "steps" / f"{node.module.replace('.', '/')}.py").read_bytes()


def private_names(code):
    """What it imports, and the attributes that it reads but neither defines nor inherits from a class of ours."""
    imported, read, defined = names_in(code)
    defined = defined.union(*(names_in(base)[2] for base in own_base_classes(code)))
    return sorted(name for name in imported | (read - defined) if any(map(is_private, name.split("."))))


def names_in(code):
    imported, read, defined = set(), set(), set()
    for node in nodes_in(code):
        match node:
            case ast.Import(names=names):
                imported.update(alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names):
                imported.update(f"{module}.{alias.name}" for alias in names)
            case ast.Call(
                func=ast.Name("__import__" | "import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(name), *_],
            ):
                imported.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store(), value=ast.Name("self" | "cls")):
                defined.add(name)
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name) | ast.Call(func=ast.Name("getattr"), args=[_, ast.Constant(name), *_]):
                read.add(name)
    return imported, read, defined


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("import os, _json as json", ["_json"]),
        ("def f():\n    from re._parser import parse", ["re._parser.parse"]),
        ("from re import _parser", ["re._parser"]),
        ("importlib.import_module('_json')", ["_json"]),
        ("sys._xoptions, getattr(sys, '_git', None)", ["_git", "_xoptions"]),
        ("Commands = 'argparse._SubParsersAction[Parser]'", ["_SubParsersAction"]),
        ("SCRIPT = 'import _json\\nprint(1)'", ["_json"]),
        ("class Mine(Theirs):\n    def f(self):\n        return self._actions", ["_actions"]),
        ("class Mine:\n    def _f(self):\n        self._n = self._n + 1\nMine._f, row._replace(), Mine.__name__", []),
        ("from harness_retro.publishing.api import Forge\nclass A(Forge):\n    f = self._remote, self._x", ["_x"]),
        ("from __future__ import annotations", []),
    ],
)
def test_what_counts_as_private(code, found):
    assert private_names(code) == found


def test_the_product_uses_none():
    paths = [CHECKOUT / "dodo.py", *(CHECKOUT / "steps").rglob("*.py")]
    assert {str(path): names for path in paths if (names := private_names(path.read_bytes()))} == {}
