"""What a trial hands over to be recorded."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._data.labelled import LabelledArray, as_labelled
from overpick._data.results import Results
from overpick._util.errors import InputError


def checked_outcomes(outcomes: ArrayLike, are_predictions: bool) -> NDArray[Any]:
    """One trial's result, or prediction, for each example."""
    is_column = hasattr(outcomes, "__len__") and not isinstance(outcomes, str | Mapping)
    table = as_labelled(outcomes, None) if is_column else None
    if table is None or (table.cells.shape[1] > 1 and not are_predictions):
        raise InputError(
            "outcomes must list one result for each example, such as predictions == y; not their "
            "mean, nor a table or a mapping."
        )
    cells = table.cells if are_predictions else LabelledArray(table.cells, ["outcomes"]).numbers()
    return cells[:, 0] if cells.shape[1] == 1 else cells


def results_of(
    table: NDArray[Any], greater_is_better: bool, rows: Any = slice(None), **options: Any
) -> Results:
    """These rows of an examples x candidates table. Scores of 0 and 1 alone are wrong and right."""
    if greater_is_better and np.isin(table[table == table], (0, 1)).all():
        return Results.from_correct(table[rows], **options)
    return Results.from_scores(table[rows], greater_is_better, **options)
