"""Tables whose strata are tasks."""

from dataclasses import replace

import numpy as np

from overpick._data.results import Results, TaskWeighting
from overpick._util.arrays import codes_of


def with_tasks(results: Results, weighting: TaskWeighting) -> Results:
    """Mark the strata as tasks, which count equally under "macro"."""
    design = results.design
    assert design.strata is not None
    if weighting == "macro":
        tasks = codes_of(design.strata)
        weights = np.ones(design.n_rows) if design.weights is None else design.weights
        weights = weights / np.bincount(tasks, design.shares)[tasks]
        design = replace(design, weights=weights / weights.max())
    return replace(results, design=design, _task_weighting=weighting)
