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
    found, pending = {}, [module]
    while pending:
        if (name := pending.pop()) not in found and (path := _file_of(name)):
            found[name] = path
            pending += _imports(path)
    return [found[name] for name in sorted(found)]


@cache
def _file_of(module: str) -> Path | None:
    base = os.path.join(os.path.dirname(PACKAGE), *module.split("."))
    return next((Path(path) for path in (f"{base}.py", f"{base}/__init__.py") if os.path.isfile(path)), None)


@cache
def _imports(path: Path) -> list[str]:
    modules = []
    for source, names in _IMPORT.findall(_FOR_TYPES_ONLY.sub(b"", source_of(path))):
        modules.append(source.decode())
        # `from package import name` may name a module.
        modules += [f"{source.decode()}.{name.decode()}" for name in re.findall(rb"\b[a-z_]\w*", names)]
    for package in map(bytes.decode, _IMPORT_BY_NAME.findall(source_of(path))):
        modules += [f"{package}.{file.stem}" for file in PACKAGE.parent.joinpath(*package.split(".")).glob("*.py")]
    return modules
