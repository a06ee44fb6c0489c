"""What was worked out last time, by key. It only saves work, so one that is damaged or outdated counts as empty."""

from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from xxhash import xxh3_128_digest

from harness_retro.core.code import code_digest
from harness_retro.core.files import replacing

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    def __init__(self, path: Path, kind: Any, module: str, *conditions: object) -> None:
        """What was saved counts only while the module's code and the conditions are the same."""
        self._path, self._kind = path, kind
        self._signature = key_of(ascii((code_digest(module), conditions)).encode())

    def read(self) -> dict[bytes, _Value]:
        data = memoryview(self._path.read_bytes() if self._path.is_file() else b"")
        header, content = data[: 2 * len(self._signature)], data[2 * len(self._signature) :]
        kind: Any = dict
        return msgspec.msgpack.decode(content, type=kind[bytes, self._kind]) if header == self._header(content) else {}

    def write(self, values: dict[bytes, _Value]) -> None:
        content = msgspec.msgpack.encode(values)
        with replacing(self._path, is_durable=False) as stream:
            stream.writelines([self._header(content), content])

    def _header(self, content: bytes | memoryview) -> bytes:
        return self._signature + key_of(content)


def key_of(data: bytes | memoryview) -> bytes:
    return xxh3_128_digest(data)
