"""What a data frame holds beside results: its index, and columns of dates, ids or labels."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.outliers import sample_of, unlike
from overpick._util.errors import InputError
from overpick._util.text import listed

_ID_NAME = re.compile(r"(.*[\W_])?(id|idx|index)|unnamed: 0|level_0", re.IGNORECASE)
_LABEL_NAME = re.compile(r"(.*[\W_])?(y|labels?|target|true|truth|actual|gold)", re.IGNORECASE)
_TRUTH_NAME = re.compile(r"labels?|target|y_true|true_y|ground.?truth(.label)?", re.IGNORECASE)
_FEWEST_TO_COUNT_ROWS = 10  # fewer marks could be consecutive by chance
_FEWEST_TO_STAND_OUT = 10


def index_of(table: Any) -> Any:
    """The pandas index of a frame, a Series, or the first Series of a mapping; else None."""
    columns = table.values() if isinstance(table, Mapping) else [table]
    return next((column.index for column in columns if hasattr(column, "iloc")), None)


def aligned(name: str, values: Any, index: Any, *, is_candidate: bool = False) -> Any:
    """Put a Series in the order of `index`, as pandas would. Anything else goes by position."""
    if index is None or not hasattr(values, "iloc") or values.index.equals(index):
        return values
    is_covered = values.index.is_unique and index.isin(values.index).all()
    if is_candidate:
        is_covered = is_covered and len(values) == len(index)
    elif _counts_rows(index):
        # Such an index may mean nothing, as when a frame is built from a model's predictions.
        if not is_covered or len(values) != len(index):
            return values
        is_covered = False
    elif _counts_rows(values.index) and not is_covered:
        return values
    if not is_covered:
        raise InputError(
            f"The index of {name} differs from the table's, so it is unclear which rows go "
            "together. To match them by label, put both in one DataFrame; by position, pass "
            ".to_numpy()."
        )
    return values.reindex(index)


def split_frame(table: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any], list[str]]:
    """Take out of a frame the columns that are not candidates.

    `given` holds the other arguments by name. Returns the rest of the frame, the ids and dates
    that were found, and a note on each column that was left out.
    """
    found: dict[str, Any] = {} if (dates := dates_in(table)) is None else {"time": dates}
    if not hasattr(table, "columns") or isinstance(table, Mapping):
        return table, found, []
    names, columns = _columns(table)
    roles = {}
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        role = next((role for role in given if _is_same(name, column, given[role])), None)
        if role is None and _dates(column) is not None:
            role = "dates"
        elif role is None and _is_id(name, column):
            role, found["examples"] = "ids", found.get("examples", column)
        if role is not None:
            roles[position] = role
    if given.get("y_true") is not None and "y_true" not in roles.values():
        roles |= dict.fromkeys(_label_columns(names, columns, given["y_true"]), "y_true")
    if not roles or len(roles) == len(names):
        return table, {"time": found["time"]} if "time" in found else {}, []
    kept = [position for position in range(len(names)) if position not in roles]
    rest = table.iloc[:, kept] if hasattr(table, "iloc") else {names[j]: columns[j] for j in kept}
    notes = [f"The column {names[j]!r} holds the {roles[j]}, not results." for j in roles]
    return rest, found, notes


def check_candidates(table: Any, cells: NDArray[Any], labels: list[Any], sign: int) -> list[str]:
    """Refuse a frame's column that is named as the label, or is unlike the others and would win.

    `sign` is 1 if more is better. Returns a note on unlike columns that would not win.
    """
    if not hasattr(table, "columns") or isinstance(table, Mapping) or len(labels) < 2:
        return []
    try:
        sample = sample_of(list(cells.T))
    except (TypeError, ValueError):  # the cell that is no number is named later
        return []
    is_odd = unlike(sample, sample) & (len(cells) >= _FEWEST_TO_STAND_OUT)
    doubts = [label for label in labels if _TRUTH_NAME.fullmatch(str(label))]
    if is_odd.any():
        means = np.ma.masked_invalid(cells.astype(float)).mean(axis=0)
        doubts += [labels[leader]] if is_odd[leader := (sign * means).argmax()] else []
    if doubts:
        raise InputError(
            f"By name or by value, the column {doubts[0]!r} is unlike the candidates'. If it is a "
            "fact about the examples, drop it; if the others predict it, use "
            "Results.from_predictions. If it is a candidate, pass a dict of the columns."
        )
    odd = [repr(labels[position]) for position in np.flatnonzero(is_odd)]
    return [f"Taken for candidates, though unlike the others: {listed(odd, 3)}."] if odd else []


def dates_in(table: Any) -> NDArray[Any] | None:
    """The dates of a frame's rows, from its index or else from a column."""
    index, columns = index_of(table), []
    if index is not None:
        columns = [index.get_level_values(level) for level in range(index.nlevels)]
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        may_be_dates = [dtype.kind in "MO" for dtype in table.dtypes]
        columns += [table.iloc[:, position] for position in np.flatnonzero(may_be_dates)]
    elif hasattr(table, "columns") and not isinstance(table, Mapping):
        frame = eager_frame(table)
        columns += [frame[name] for name, dtype in frame.schema.items() if dtype.is_temporal()]
    return next((dates for dates in map(_dates, columns) if dates is not None), None)


def eager_frame(table: Any) -> Any:
    """A Polars or Arrow frame behind one interface."""
    import narwhals.stable.v2 as nw

    try:
        return nw.from_native(table, eager_only=True)
    except (TypeError, nw.exceptions.NarwhalsError) as error:
        raise InputError(
            f"Cannot read this {type(table).__name__}. Collect a lazy frame first, and give "
            "each column its own name."
        ) from error


def _columns(table: Any) -> tuple[list[Any], list[NDArray[Any]]]:
    if not hasattr(table, "iloc"):
        frame = eager_frame(table)
        return frame.columns, [column.to_numpy() for column in frame.iter_columns()]
    if table.dtypes.nunique() == 1:  # a view, and far quicker on a wide frame
        return list(table.columns), list(table.to_numpy().T)
    return list(table.columns), [column.to_numpy() for _, column in table.items()]


def _counts_rows(index: Any) -> bool:
    return bool(np.array_equal(index, np.arange(len(index))))


def _dates(values: Any) -> NDArray[Any] | None:
    """The values, if they are dates, times or periods with none missing."""
    column = np.asarray(values)
    if column.dtype.kind == "M":
        return None if np.isnat(column).any() else column
    is_dated = column.dtype.kind == "O" and len(column) and hasattr(column[0], "year")
    return (
        column if is_dated and all(hasattr(one, "year") and one == one for one in column) else None
    )


def _is_same(name: Any, column: NDArray[Any], argument: Any) -> bool:
    """Whether the argument is this very column, as in `groups=frame.patient`."""
    is_named = getattr(argument, "name", None) == name and isinstance(name, str)
    return is_named and np.array_equal(column, argument)


def _is_id(name: Any, column: NDArray[Any]) -> bool:
    if _ID_NAME.fullmatch(str(name)):
        kind = column.dtype.kind
        return kind in "OU" or (kind in "iuf" and column.max() > 1 and not (column % 1).any())
    if column.dtype.kind not in "iuf" or len(column) < _FEWEST_TO_COUNT_ROWS:
        return False
    counts = column[0] in (0, 1) and column[-1] == column[0] + len(column) - 1
    return bool(counts and (np.diff(column) == 1).all())


def _label_columns(names: list[Any], columns: list[NDArray[Any]], y_true: Any) -> list[int]:
    """The copies of `y_true` under a label's name. Another copy may be a perfect model."""
    truth = np.asarray(y_true)
    if not columns or truth.shape != columns[0].shape:
        return []
    copies = [j for j, column in enumerate(columns) if np.array_equal(column, truth)]
    labels = [j for j in copies if _LABEL_NAME.fullmatch(str(names[j]))]
    if len(copies) == 1 < len(columns) and not labels:
        misses = sorted(np.count_nonzero(column != truth) for column in columns)
        if misses[1] >= _FEWEST_TO_STAND_OUT:
            raise InputError(
                f"The column {names[copies[0]]!r} equals y_true, and no other comes close. If it "
                "is the label, drop it. If it is a perfect candidate, pass a dict of the columns."
            )
    return labels
