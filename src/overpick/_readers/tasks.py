"""Several tasks in one table: which are used, and how much each counts."""

from dataclasses import replace

import numpy as np

from overpick._data.access import with_tasks
from overpick._data.results import Results, TaskWeighting
from overpick._readers.options import ReadOptions
from overpick._readers.table import Table
from overpick._util.arrays import codes_of


def weighting_of(table: Table, options: ReadOptions) -> TaskWeighting:
    return "macro" if options.macro else "pooled" if options.pooled else table.task_weighting


def with_tasks_weighted(results: Results, weighting: TaskWeighting) -> Results:
    """Mark the strata as tasks. Weights come last, since dropping gaps changes a task's size."""
    design = results.design
    assert design.strata is not None
    if weighting == "macro":
        tasks = codes_of(design.strata)
        weights = np.ones(design.n_rows) if design.weights is None else design.weights
        weights = weights / np.bincount(tasks, design.shares)[tasks]
        results = replace(results, design=replace(design, weights=weights / weights.max()))
    return with_tasks(results, weighting)
