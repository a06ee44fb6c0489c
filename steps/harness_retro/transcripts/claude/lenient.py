"""The slow way to decode a line: whatever `json` accepts is read, and a field of the wrong type counts as absent."""

import json
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from harness_retro.core.period import as_moment

_PLAIN = {inspect.StrType: str, inspect.BoolType: bool, inspect.DictType: dict, inspect.AnyType: object}
_shape_of = cache(inspect.type_info)


def decode(data: bytes, kind: Any) -> Any:
    """None if the value is not of that kind. Raises ValueError or RecursionError if it is not JSON."""
    # Given bytes, `json` would guess at UTF-16, and garble a line that was split at a newline's first byte.
    text = json.dumps(json.loads(data.decode("utf-8-sig", "surrogatepass")), ensure_ascii=False)
    # Where the client cuts a text it may leave half of an emoji, which cannot be encoded and becomes `?`.
    return _conformed(json.loads(text.encode(errors="replace")), _shape_of(kind))


def _conformed(value: Any, shape: inspect.Type) -> Any:
    match shape:
        case inspect.UnionType():
            return next((fit for choice in shape.types if (fit := _conformed(value, choice)) is not None), None)
        case inspect.StructType() if isinstance(value, dict):
            fields = {
                it.name: _conformed(value[it.encode_name], it.type) for it in shape.fields if it.encode_name in value
            }
            return shape.cls(**{name: fit for name, fit in fields.items() if fit is not None})
        case inspect.ListType() if isinstance(value, list):
            return [fit for item in value if (fit := _conformed(item, shape.item_type)) is not None]
        case inspect.IntType(ge=int(lowest), le=int(highest)) if type(value) in (int, float):
            return int(value) if lowest <= value <= highest else None
        case inspect.FloatType(ge=int(lowest), le=int(highest)) if type(value) in (int, float):
            return value if lowest <= value <= highest else None
        case inspect.DateTimeType() if moment := as_moment(value):
            return datetime.fromisoformat(moment)
        case inspect.RawType():
            return msgspec.Raw(msgspec.json.encode(value))
    return value if isinstance(value, _PLAIN.get(type(shape), ())) else None
