"""Results as plain data and as JSON."""

import dataclasses
import json
import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import PurePath
from typing import Any


def fields_of(result: Any) -> dict[str, Any]:
    """Return a dataclass's public fields as plain data, leaving out those hidden from its repr."""
    return {
        field.name: plain(getattr(result, field.name))
        for field in dataclasses.fields(result)
        if field.repr and not field.name.startswith("_")
    }


def plain(value: Any) -> Any:
    """Return `value` in the types that JSON has. NaN and infinity become None."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Fraction | PurePath):
        return str(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return fields_of(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        kind = value.dtype.kind
        if kind in "biu" or (kind == "f" and (abs(value) < math.inf).all()):
            return value.tolist()
        return plain(value.tolist())
    return [plain(item) for item in value]


def to_json(value: Any) -> str:
    """Return `value` as strict, ASCII-only JSON."""
    return json.dumps(plain(value), indent=2, allow_nan=False)
