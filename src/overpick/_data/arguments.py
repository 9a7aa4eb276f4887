"""The arguments that every constructor of `Results` takes, checked and put in one order."""

from collections.abc import Mapping, Sequence, Sized
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._data.design import Design, FoundDates
from overpick._data.frames import aligned, check_candidates, index_of, split_frame
from overpick._data.labelled import LabelledArray, as_column, as_labelled
from overpick._util.errors import InputError
from overpick._util.text import distinct_names

Parents = Mapping[Any, Any] | Sequence[Any]

_PER_ROW = ("y_true", "examples", "groups", "strata", "weights", "folds", "runs", "time")


class Arguments(NamedTuple):
    table: LabelledArray
    design: Design
    y_true: NDArray[Any]
    notes: tuple[str, ...]
    parents: tuple[tuple[str, ...], ...] | None


def parse_arguments(table: Any, given: Mapping[str, Any]) -> Arguments:
    """`given` holds the constructor's arguments by name."""
    index, has_truth = index_of(table), "y_true" in given
    per_row = {name: aligned(name, given.get(name), index) for name in _PER_ROW}
    frame = table
    table, found, notes = split_frame(frame, per_row)
    if per_row["examples"] is None:
        per_row["examples"] = found.get("examples")
    if per_row["time"] is None and "time" in found:
        per_row["time"] = FoundDates(found["time"])
    array = as_labelled(table, given["names"], max_dimensions=3 if has_truth else 2)
    if not has_truth and given["names"] is None:
        sign = -1 if given.get("greater_is_better") is False else 1
        notes += check_candidates(frame, array.cells, array.labels, sign)
    y_true, n_rows = per_row.pop("y_true"), len(array.cells)
    truth = as_column("y_true", y_true, n_rows) if has_truth else np.empty(0)
    parents = None if given["parents"] is None else _checked_parents(given["parents"], array.labels)
    return Arguments(array, Design.checked(n_rows, **per_row), truth, tuple(notes), parents)


def _checked_parents(parents: Parents, labels: Sequence[Any]) -> tuple[tuple[str, ...], ...]:
    """Each candidate's parents by name. None stands for no parent, as in GEPA's `[None]`."""
    names = distinct_names(labels)
    by_name = {name: position for position, name in enumerate(names)}

    def find(one: Any, role: str) -> int:
        is_known = isinstance(one, str) and one in by_name
        return by_name[one] if is_known else position_of(one, names, role, labels)

    if isinstance(parents, Mapping):
        by_child = {find(child, "child"): own for child, own in parents.items()}
    elif isinstance(parents, Sized) and not isinstance(parents, str) and len(parents) == len(names):
        by_child = dict(enumerate(parents))
    else:
        raise InputError(
            f"parents must have an entry for each of the {len(names):,} candidates, or map "
            "candidates to their parents."
        )
    lineage = []
    for child in range(len(names)):
        own = by_child.get(child)
        several = own if np.iterable(own) and not isinstance(own, str) else [own]
        positions = [find(one, "parent") for one in several if one is not None]
        if max(positions, default=-1) >= child:
            raise InputError(
                f"A parent of {names[child]!r} does not come before it. Put the candidates in the "
                "order in which they were tried."
            )
        lineage.append(tuple(names[position] for position in positions))
    return tuple(lineage)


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
