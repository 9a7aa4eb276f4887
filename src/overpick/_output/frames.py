"""Results as columns, and columns as a data frame."""

import dataclasses
from collections.abc import Sequence
from importlib.util import find_spec
from numbers import Real
from typing import Any

import numpy as np

from overpick._util.errors import InputError

_SMALL_PART = 5  # fields


def frame_of(columns: dict[str, Any], libraries: Sequence[str]) -> Any:
    """Return a frame of the first of these libraries that is installed."""
    import narwhals.stable.v2 as nw

    backend: Any = next(filter(find_spec, libraries), None)
    if backend is None:
        raise InputError(f"{libraries[0]} is not installed. Install it, or leave out the library.")
    return nw.from_dict(columns, backend=backend).to_native()


def columns_of(result: Any) -> dict[str, Any]:
    """The first list of records that a result holds; else its arrays; else one row of the rest."""
    values = _public(result)
    for value in values.values():
        if isinstance(value, tuple) and value and dataclasses.is_dataclass(value[0]):
            rows = [_cells(record) for record in value]
            return {name: _storable([row.get(name) for row in rows]) for name in rows[0]}
    arrays = {
        name: value
        for name, value in values.items()
        if isinstance(value, np.ndarray) and value.ndim == 1
    }
    return arrays or {name: _storable([value]) for name, value in _cells(result).items()}


def scalars_of(result: Any) -> dict[str, Any]:
    """A result's fields that hold one number, word or truth value, and those of its small parts."""
    scalars = {}
    for name, value in _public(result).items():
        if _is_scalar(value):
            scalars[name] = value
        elif dataclasses.is_dataclass(value) and len(dataclasses.fields(value)) <= _SMALL_PART:
            scalars |= {f"{name}.{key}": one for key, one in scalars_of(value).items()}
    return scalars


def _storable(column: list[Any]) -> list[Any]:
    """A growth function outruns every frame's integers, so such a column becomes digits."""
    is_huge = any(isinstance(cell, int) and cell.bit_length() > 63 for cell in column)
    return list(map(str, column)) if is_huge else column


def _cells(record: Any) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in _public(record).items():
        if name == "interval":
            cells |= dict(zip(("low", "high"), value, strict=True))
        elif value is None or _is_scalar(value):
            cells[name] = value
    return cells


def _public(result: Any) -> dict[str, Any]:
    return {
        field.name: getattr(result, field.name)
        for field in dataclasses.fields(result)
        if field.repr
    }


def _is_scalar(value: Any) -> bool:
    return isinstance(value, Real | str | np.bool_)
