"""Packs a log, and unpacks all of it or only the calls that a search may want."""

import zlib

import msgspec
import zstandard
from msgspec import Raw, Struct

from harness_retro.transcripts.log import Ending, HookRun, Log, LoggedCall, Wanted


class _PackedLog(Struct, array_like=True):
    calls: list[Raw] = []
    hooks: Raw = Raw(msgspec.msgpack.encode([]))


class _PackedCall(Struct, array_like=True, gc=False):
    call: Raw
    ending: Ending = Ending.UNANSWERED


# The log is always compressed, and `search` reads all of it. Zstandard does both several times quicker than zlib.
_compress_log = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
_LOG_DECOMPRESSOR = zstandard.ZstdDecompressor()
_decode_log = msgspec.msgpack.Decoder(Log).decode
_decode_packed_log = msgspec.msgpack.Decoder(_PackedLog).decode
_decode_packed_call = msgspec.msgpack.Decoder(_PackedCall).decode
_decode_call = msgspec.msgpack.Decoder(LoggedCall).decode
_decode_hooks = msgspec.msgpack.Decoder(list[HookRun]).decode


def pack_log(log: Log) -> bytes:
    return _compress_log(msgspec.msgpack.encode(log))


def log_bytes(packed: bytes) -> bytes:
    try:
        # As a stream, because a damaged header could otherwise ask for any amount of memory.
        stream = _LOG_DECOMPRESSOR.decompressobj()
        data = stream.decompress(packed)
    except zstandard.ZstdError as error:
        raise zlib.error(error) from None
    if not stream.eof:
        raise zlib.error("the log is cut short")
    return data


def unpack_log(packed: bytes | None, wanted: Wanted | None = None) -> Log:
    if packed is None:
        return Log()
    if wanted is None:
        return _decode_log(log_bytes(packed))
    data = log_bytes(packed)
    has_calls = wanted.calls and (not wanted.call_parts or wanted.call_parts[0] in data.lower())
    if not (has_calls or wanted.hooks):
        return Log()
    log = _decode_packed_log(data)
    calls = log.calls if has_calls else []
    if wanted.only_failed_calls:
        calls = [it for it in calls if _decode_packed_call(it).ending >= Ending.ERROR]
    for part in wanted.call_parts:
        calls = [it for it in calls if part in bytes(it).lower()]
    return Log(list(map(_decode_call, calls)), _decode_hooks(log.hooks) if wanted.hooks else [])
