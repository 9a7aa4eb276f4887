"""The arguments that every constructor of `Results` takes, checked and put in one order."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._data.design import Design, FoundDates
from overpick._data.frames import aligned, index_of, split_frame
from overpick._data.labelled import LabelledArray, as_column, as_labelled
from overpick._util.errors import InputError

_PER_ROW = ("y_true", "examples", "groups", "strata", "weights", "folds", "runs", "time")


class Arguments(NamedTuple):
    table: LabelledArray
    design: Design
    y_true: NDArray[Any]
    notes: tuple[str, ...]


def parse_arguments(table: Any, given: Mapping[str, Any]) -> Arguments:
    """`given` holds the constructor's arguments by name."""
    index, has_truth = index_of(table), "y_true" in given
    per_row = {name: aligned(name, given.get(name), index) for name in _PER_ROW}
    table, found, notes = split_frame(table, per_row)
    if per_row["examples"] is None:
        per_row["examples"] = found.get("examples")
    if per_row["time"] is None and "time" in found:
        per_row["time"] = FoundDates(found["time"])
    array = as_labelled(table, given["names"], max_dimensions=3 if has_truth else 2)
    y_true, n_rows = per_row.pop("y_true"), len(array.cells)
    truth = as_column("y_true", y_true, n_rows) if has_truth else np.empty(0)
    return Arguments(array, Design.checked(n_rows, **per_row), truth, tuple(notes))


def position_of(
    candidate: object, names: Sequence[str], role: str, labels: Sequence[Any] = ()
) -> int:
    """Find a candidate by name, by position, or else by the label that its name spells."""
    if isinstance(candidate, str) and candidate in names:
        return names.index(candidate)
    if isinstance(candidate, Integral) and 0 <= int(candidate) < len(names):
        return int(candidate)
    if isinstance(candidate, Integral | float | tuple) and candidate in labels:
        return labels.index(candidate)
    from difflib import get_close_matches

    near = get_close_matches(str(candidate), names, cutoff=0.5) or names[:3]
    raise InputError(
        f"The {role} {candidate!r} is not among the {len(names):,} candidates. "
        f"Give one of their names, such as {', '.join(map(repr, near))}."
    )
