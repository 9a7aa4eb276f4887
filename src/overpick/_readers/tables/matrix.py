"""Tables that are NumPy arrays."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from overpick._readers import vocabulary as names
from overpick._readers.files.arrays import column_of, names_of
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.sheet import Column, Sheet, compact
from overpick._readers.table import Table
from overpick._readers.tables import scales
from overpick._readers.tables.doubts import is_too_flat
from overpick._readers.tables.labels import refuse_unnamed_label
from overpick._readers.tables.layout import understand
from overpick._readers.tables.predictions import predictions
from overpick._readers.tables.roles import facts_of, find_roles, role_notes, without_ignored
from overpick._readers.tables.unasked import with_dates
from overpick._readers.tables.wide import ignored_notes
from overpick._util.errors import InputError

_CANDIDATES = names.Names(r"candidates|names|columns|models|systems|(candidate|model)_names")
_EXAMPLES = names.Names(r"examples|ids|index|items|(example|item)_ids")


def understand_arrays(
    place: str, arrays: Mapping[str, NDArray[Any]], options: ReadOptions, own_name: str
) -> Table:
    """Read one matrix, with any arrays of names beside it; or arrays that are columns."""
    matrices = [name for name, array in arrays.items() if array.ndim > 1]
    vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
    if not matrices:
        if len({len(vector) for vector in vectors.values()}) != 1:
            raise InputError(f"{place} should hold a matrix of examples x candidates.")
        columns = [column_of(name, vector) for name, vector in vectors.items()]
        return understand(_sheet(place, columns), options, own_name, is_alone=True)
    if options.metric is not None and options.label is None:
        matrices = [chosen(options.metric, matrices, "--metric", place)]
    if len(matrices) > 1:
        raise InputError(f"{place} has the matrices {listed(matrices)}. Choose one with --metric.")
    matrix = arrays[matrices[0]]
    if matrix.ndim > 2 or not matrix.size:
        raise InputError(f"{place} has the shape {matrix.shape}. Save examples x candidates.")
    candidates = next((vectors.pop(name) for name in list(vectors) if name in _CANDIDATES), None)
    examples = next((vectors.pop(name) for name in list(vectors) if name in _EXAMPLES), None)
    upright = _upright(place, matrix, candidates, examples, options)
    table = _table(place, matrices[0], upright, vectors, options)
    if upright is not matrix:
        table = table.noting("Each row is a candidate, and each column an example.")
    elif candidates is None and examples is None:
        table = table.noting("Each row is an example, and each column a candidate.")
    return replace(
        table,
        names=table.names if candidates is None else names_of(candidates),
        examples=None if examples is None else names_of(examples),
    )


def _sheet(place: str, columns: list[Column]) -> Sheet:
    return Sheet(place, columns, lambda row: f"{place}, row {row} (counting from 0)")


def _upright(
    place: str,
    matrix: NDArray[Any],
    candidates: NDArray[Any] | None,
    examples: NDArray[Any] | None,
    options: ReadOptions,
) -> NDArray[Any]:
    """Return the matrix with a column for each candidate."""
    ways = {"columns": matrix, "rows": matrix.T}
    fitting = [
        way
        for name, way in ways.items()
        if options.candidates_in in (None, name)
        if candidates is None or len(candidates) == way.shape[1]
        if examples is None or len(examples) == way.shape[0]
    ]
    if not fitting:
        raise InputError(
            f"{place}: the names of the candidates or examples do not fit the shape "
            f"{matrix.shape}. Save one name for each column, and one id for each row."
        )
    if len(fitting) == 2 and is_too_flat(*matrix.shape):
        raise InputError(
            f"{place} has the shape {matrix.shape}, and no names. Say which way round it is with "
            "--candidates-in rows or --candidates-in columns."
        )
    return fitting[0]


def _table(
    place: str,
    measure: str,
    matrix: NDArray[Any],
    vectors: Mapping[str, NDArray[Any]],
    options: ReadOptions,
) -> Table:
    beside = [column_of(name, x) for name, x in vectors.items() if len(x) == len(matrix)]
    sheet = without_ignored(_sheet(place, beside), options)
    if options.weights is None and any(column.name == "weights" for column in sheet.columns):
        options = replace(options, weights="weights")
    roles = with_dates(find_roles(sheet, options), sheet.columns, None, options)
    positions = list(map(str, range(matrix.shape[1])))
    order: Literal["C", "F"] = "F" if matrix.flags.f_contiguous else "C"
    cells = column_of(measure, matrix.ravel(order))

    def place_of(cell: int) -> str:
        row, column = np.unravel_index(cell, matrix.shape, order)
        return f"{place}, row {row} of candidate {column} (counting from 0)"

    whole = Sheet(place, [cells], place_of)
    is_loss = False
    if "label" in roles:
        values = predictions(whole, cells, roles["label"], options)
    else:
        if not options.states_direction and measure not in names.VERDICT:
            refuse_unnamed_label(sheet, [column_of(measure, x) for x in matrix.T[:20]])
        values = compact(whole.results(cells))
        is_loss = scales.is_loss(whole, measure, cells, options)
    ignored = sheet.without(roles.values()).columns
    return Table(
        values=values.reshape(matrix.shape, order=order),
        names=positions,
        facts=facts_of(sheet, roles),
        kind="losses" if is_loss else "scores",
    ).noting(
        *sheet.notes,
        *[f"{quoted(measure)} is taken to be better when lower."] * is_loss,
        *role_notes(roles, options),
        *ignored_notes(ignored, roles),
    )
