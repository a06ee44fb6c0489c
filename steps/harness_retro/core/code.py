"""The source files that a module's results depend on: its own, and all that it imports from the package."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# A pattern is enough, and far quicker than a parser: ruff allows only absolute imports. One that opens with a
# literal is quicker still, so it looks back for the keyword.
_IMPORT = re.compile(
    (
        rf"({PACKAGE.name}(?:(?<=from {PACKAGE.name})|(?<=import {PACKAGE.name}))[\w.]*)(?: import (\([^)]*\)|.*))?"
    ).encode()
)
_FOR_TYPES_ONLY = re.compile(rb"\nif TYPE_CHECKING:(?:\r?\n    .*)+")
# A module whose name is only known at run time, as a rule's is, may be any of its package.
_IMPORT_BY_NAME = re.compile(rf'import_module\(f"({PACKAGE.name}[\w.]*)\.\{{'.encode())


def code_digest(module: str) -> str:
    return hashlib.sha256(b"".join(map(source_of, source_files(module)))).hexdigest()


@cache
def source_of(path: Path) -> bytes:
    return path.read_bytes()


def source_files(module: str) -> list[Path]:
    found, pending = {module}, [module]
    while pending:
        new = _imports(pending.pop()) - found
        found |= new
        pending += new
    return [_file_of(name) for name in sorted(found)]


@cache
def _file_of(module: str) -> Path:
    """Also for a package, whose code is its `__init__.py`."""
    base = os.path.join(os.path.dirname(PACKAGE), *module.split("."))
    return Path(f"{base}/__init__.py" if os.path.isdir(base) else f"{base}.py")


@cache
def _modules_in(package: str) -> frozenset[str]:
    """Empty for a module that is no package."""
    file = _file_of(package)
    names = os.listdir(file.parent) if file.name == "__init__.py" else []
    return frozenset(f"{package}.{name[:-3]}" for name in names if re.fullmatch(r"[a-z]\w*\.py", name))


@cache
def _imports(module: str) -> set[str]:
    source, modules = _FOR_TYPES_ONLY.sub(b"", source_of(_file_of(module))), set()
    for imported, names in _IMPORT.findall(source):
        modules.add(imported := imported.decode())
        # `from package import name` may name a module.
        if inner := _modules_in(imported):
            modules |= inner.intersection(f"{imported}.{name}" for name in re.findall(r"\w+", names.decode()))
    return modules.union(*(_modules_in(package.decode()) for package in _IMPORT_BY_NAME.findall(source)))
