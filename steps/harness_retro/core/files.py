"""Reading files that people may have edited, writing files atomically, and locking them."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar, cast

import msgspec
from msgspec.structs import asdict

from harness_retro.core import limits
from harness_retro.core.console import say
from harness_retro.core.errors import BadInputError, NewerFormatError, naming
from harness_retro.core.text import ACTIVE_CHARACTERS

if TYPE_CHECKING:
    from typing_extensions import TypeForm

Json = dict[str, Any]
_Record = TypeVar("_Record")


def read_text(path: Path, limit: int = limits.ANY_FILE) -> str:
    if path.stat().st_size > limit:
        raise BadInputError(f"{path}: it is larger than the limit of {limit // limits.MEGABYTE} MB; shorten it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInputError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8.") from None


def read_at(stream: BinaryIO, size: int, offset: int) -> bytes:
    """Goes past the stream's buffer, and leaves its position as it was. Windows has no `os.pread`."""
    descriptor = stream.fileno()
    position = os.lseek(descriptor, 0, os.SEEK_CUR)
    os.lseek(descriptor, offset, os.SEEK_SET)
    try:
        return os.read(descriptor, size)
    finally:
        os.lseek(descriptor, position, os.SEEK_SET)


def read_json(path: Path) -> Any:
    return _parse_json(read_text(path), path, first_line=1)


def read_record(path: Path, kind: "TypeForm[_Record]") -> _Record:
    """What an earlier step wrote."""
    data = path.read_bytes()
    try:
        return cast(_Record, msgspec.json.decode(data, type=cast(Any, kind)))
    except msgspec.DecodeError:
        # Only the far slower `json` takes the lone surrogates of a file name that is not UTF-8.
        return cast(_Record, msgspec.convert(json.loads(data), cast(Any, kind)))


def read_json_document(path: Path) -> Any:
    """For a file that people write or edit. Its depth is limited, so that code may walk it by recursion."""
    value = _parse_json(read_text(path, limits.DOCUMENT), path, first_line=1)
    level: list[Any] = [[value]]
    for _ in range(limits.NESTING + 1):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in inner if isinstance(item, dict | list)]
    if level:
        raise too_deep(path)
    return value


def too_deep(place: object) -> BadInputError:
    return BadInputError(f"{place}: a value is nested deeper than the limit of {limits.NESTING} levels; flatten it.")


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """The line numbers and values of a small JSON Lines file."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            yield number, _parse_json(line, path, first_line=number)


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    def without_duplicates(pairs: list[tuple[str, Any]]) -> Json:
        result: Json = {}
        for key, value in pairs:
            if key in result:
                raise BadInputError(f"{path}: the key '{key}' stands twice in one object; keep one of them.")
            result[key] = value
        return result

    try:
        return json.loads(text, object_pairs_hook=without_duplicates)
    except json.JSONDecodeError as error:
        fault = json_fault(error)
        raise BadInputError(
            f"{path}:{first_line + fault.lineno - 1}:{fault.colno}: this is not valid JSON ({fault.msg}); "
            "mend it there or restore the file from git."
        ) from None
    except RecursionError:
        raise too_deep(path) from None
    except ValueError:
        raise BadInputError(f"{path}: a number has thousands of digits; remove it.") from None


def json_fault(error: json.JSONDecodeError) -> json.JSONDecodeError:
    """The parser's own error, unless it is one of the slips that people and models usually make."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not after.strip():
        return json.JSONDecodeError("the file is empty", error.doc, error.pos)
    if after.startswith(("//", "/*", "#", "```")):
        return json.JSONDecodeError("it allows no comments and no code fences", error.doc, error.pos)
    # Python points at the bracket before 3.13, and at the comma since then.
    comma = len(before) - 1 if before.endswith(",") else error.pos
    follows_a_value = not error.doc[:comma].rstrip().endswith(("[", "{", ":"))
    if follows_a_value and re.match(r",\s*[]}]", error.doc[comma:]):
        return json.JSONDecodeError("a trailing comma", error.doc, comma)
    return error


def check_schema(found: object, supported: int, place: object) -> None:
    """Refuse a format version that this release cannot read. An absent version means 1."""
    if found is None:
        return
    if type(found) is not int or found < 1:
        raise BadInputError(f"{place}: 'schema' must be a whole number; set it to {supported}.")
    if found > supported:
        raise NewerFormatError(
            f"{place}: the format is version {found} and this release reads up to version {supported}; "
            "upgrade harness-retro."
        )


def json_bytes(value: object, indent: int | None = 2) -> bytes:
    """Readable JSON that is safe to print. Structs become objects."""
    return printable(json.dumps(value, ensure_ascii=False, indent=indent, default=asdict)) + b"\n"


def printable(json_text: str) -> bytes:
    text = ACTIVE_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)
    # A file name that is not UTF-8 holds lone surrogates, which this turns into JSON escapes.
    return text.encode("utf-8", "backslashreplace")


@contextmanager
def replacing(path: Path, is_durable: bool = True) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of the file whole, or not at all.

    A working file need not reach the disk at once: if a power cut spoils it, its step simply runs again.
    """
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise BadInputError(f"{path} is not a regular file; move it away or choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Always the same name, so that what a killed run left is removed by the next write.
    partial = target.with_name(f".{target.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        with naming(path), partial.open("xb") as stream:
            yield stream
            if is_durable:
                stream.flush()
                os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes, is_durable: bool = True) -> None:
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path, is_durable) as stream:
        stream.write(data)


def write_json(path: Path, value: object, is_durable: bool = True) -> None:
    write_bytes(path, json_bytes(value), is_durable)


def long_json_bytes(value: object) -> bytes:
    """Many times quicker than `json_bytes`, but it cannot hold a file name that is not UTF-8."""
    if sys.version_info >= (3, 15) and sys.platform == "linux":
        # orjson is not installed here; pyproject.toml says why.
        text = msgspec.json.format(msgspec.json.encode(value), indent=2)
    else:
        import orjson

        text = orjson.dumps(value, option=orjson.OPT_INDENT_2)
    return printable(text.decode()) + b"\n"


def write_long_json(path: Path, value: object) -> None:
    write_bytes(path, long_json_bytes(value), is_durable=False)


def write_record(path: Path, record: object) -> None:
    """For a later step to read, and no person."""
    try:
        data = msgspec.json.encode(record)
    except UnicodeEncodeError:
        data = json.dumps(msgspec.to_builtins(record)).encode()
    write_bytes(path, data, is_durable=False)


@contextmanager
def locked(path: Path, waiting_message: str) -> Iterator[None]:
    """Takes turns with other processes. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=0o600)
    try:
        with naming(path):
            lock.acquire(blocking=False)
    except Timeout:
        say(waiting_message, sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
