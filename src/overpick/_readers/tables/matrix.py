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
from overpick._readers.questions import AmbiguousError, answer
from overpick._readers.sheet import Sheet, compact
from overpick._readers.table import Table
from overpick._readers.tables import direction, predictions
from overpick._readers.tables.keys import Key
from overpick._readers.tables.layout import ignored_notes, understand
from overpick._readers.tables.orientation import IN_COLUMNS, IN_ROWS, is_too_flat
from overpick._readers.tables.roles import facts_of, role_notes, stated_roles, with_design
from overpick._readers.tables.rows import selected
from overpick._util.errors import InputError

_CANDIDATES = names.Names(r"candidates|names|columns|models|systems|(candidate|model)_names")
_EXAMPLES = names.Names(r"examples|ids|index|items|(example|item)_ids")


def understand_arrays(
    place: str, arrays: Mapping[str, NDArray[Any]], options: ReadOptions
) -> Table:
    """Read one matrix, with any arrays of names or facts beside it; or arrays that are columns."""
    matrices = [name for name, array in arrays.items() if array.ndim > 1]
    vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
    sheet = Sheet(place, [], lambda row: f"{place}, row {row} (counting from 0)")
    if not matrices:
        if len({len(vector) for vector in vectors.values()}) != 1:
            raise InputError(f"{place} should hold a matrix of examples x candidates.")
        headings = ["score"] if place.endswith(".npy") else vectors
        columns = [*map(column_of, headings, vectors.values())]
        return understand(selected(replace(sheet, columns=columns), options), [], options)
    if options.metric is not None and options.label is None:
        matrices = [chosen(options.metric, matrices, "metric", place)]
    if len(matrices) > 1:
        answers = [answer(f"the results are {quoted(name)}", metric=name) for name in matrices]
        raise AmbiguousError(f"{place} has the matrices {listed(matrices)}.", answers)
    matrix = arrays[matrices[0]]
    if matrix.ndim > 2 or not matrix.size:
        raise InputError(f"{place} has the shape {matrix.shape}. Save examples x candidates.")
    candidates = next((vectors.pop(name) for name in list(vectors) if name in _CANDIDATES), None)
    examples = next((vectors.pop(name) for name in list(vectors) if name in _EXAMPLES), None)
    fitting = [
        way
        for name, way in {"columns": matrix, "rows": matrix.T}.items()
        if options.candidates_in in (None, name)
        if candidates is None or len(candidates) == way.shape[1]
        if examples is None or len(examples) == way.shape[0]
    ]
    if not fitting:
        raise InputError(f"{place}: the names or ids do not fit the shape {matrix.shape}.")
    if len(fitting) == 2 and is_too_flat(*matrix.shape):
        raise AmbiguousError(f"{place} has the shape {matrix.shape}.", [IN_ROWS, IN_COLUMNS])
    upright = fitting[0]
    beside = [column_of(name, x) for name, x in vectors.items() if len(x) == len(upright)]
    options.check_apply("a matrix", ("label", "ignore", "candidates_in", "runs", "metric"))
    if any(column.name == "weights" for column in beside):
        options = replace(options, weights=options.weights or "weights")
    table = _table(selected(replace(sheet, columns=beside), options), matrices[0], upright, options)
    if upright is not matrix:
        table = table.noting("Each row is a candidate, and each column an example.")
    table = table if candidates is None else replace(table, names=names_of(candidates))
    return table if examples is None else replace(table, examples=names_of(examples))


def _table(beside: Sheet, name: str, matrix: NDArray[Any], options: ReadOptions) -> Table:
    order: Literal["C", "F"] = "F" if matrix.flags.f_contiguous else "C"

    def place_of(cell: int) -> str:
        row, column = np.unravel_index(cell, matrix.shape, order)
        return f"{beside.name}, row {row} of candidate {column} (counting from 0)"

    whole = Sheet(beside.name, [cells := column_of(name, matrix.ravel(order))], place_of)
    each = Key((), np.arange(len(matrix)), len(matrix))
    roles = with_design(
        stated_roles(beside, options), beside.columns, Key.of([], len(matrix)), each, options
    )
    is_loss, is_named = False, name in names.GAIN | names.LIKE_LOSS
    if "label" in roles:
        values = predictions.predictions(whole, cells, roles["label"], options)
    else:
        first = replace(beside, columns=[column_of("cells", x) for x in matrix.T[:20]])
        for label in (
            beside.called(names.LABEL) if not (is_named or options.states_direction) else ()
        ):
            if ways := predictions.answers(first, label):
                ways.append(answer("results", ignore=[label.name]))
                raise AmbiguousError(f"{beside.name} may hold predictions.", ways)
        values = compact(whole.results(cells))
        is_loss = direction.is_loss(whole, [cells], name if is_named else "", options)
    return Table(
        values=values.reshape(matrix.shape, order=order),
        names=list(map(str, range(matrix.shape[1]))),
        facts=facts_of(beside, roles),
        kind="losses" if is_loss else "scores",
    ).noting(*beside.notes, *role_notes(roles, options), *ignored_notes(beside.columns, roles))
