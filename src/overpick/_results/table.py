"""`Results`: what each candidate did on each example."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._results.arrays import Floats, Grid, as_column, as_grid, distinct_names, first_rows
from overpick._results.bits import BitTable
from overpick._results.checks import InputError, one_of, real_number, true_or_false
from overpick._results.design import Design, FoundDates
from overpick._results.display import Displayable, as_plain
from overpick._results.frames import aligned, index_of, split_frame
from overpick._results.metrics import ACCURACY, Metric, mean
from overpick._results.observations import Observations, packed
from overpick._results.predictions import encode
from overpick._results.ranges import flags_of, scores_of
from overpick._results.runs import with_run_noise


class Options(TypedDict, total=False):
    """What every constructor of `Results` takes; see that class."""

    names: Iterable[Any] | None
    examples: ArrayLike | None
    groups: ArrayLike | None
    strata: ArrayLike | None
    weights: ArrayLike | None
    folds: ArrayLike | None
    runs: ArrayLike | None
    time: ArrayLike | FoundDates | bool | None
    missing: Literal["wrong", "drop"] | None


@dataclass(frozen=True, eq=False, repr=False)
class Results(Displayable):
    """The results of several candidates on the same examples.

    Make one with a `from_` method or with `overpick.read`. A table has a row per example and a
    column per candidate: an array, a mapping of columns, or a pandas, Polars or Arrow frame,
    whose column names are kept. NaN marks a result that is missing. Every `from_` method takes:

    names
        A name per candidate.
    examples
        An id per row. Rows that share one are repeats: they are averaged, and count as one example.
    groups
        A label per row. Examples that share one (a document, a patient) are resampled together.
    strata
        A label per row, where the number of examples of each was fixed by design.
    weights
        How much each row counts in a score.
    folds
        A fold per row. A score is then the mean over folds of the metric in each.
    runs
        The training run, such as a seed, that each row comes from. Runs add their own noise.
    time
        A date per row, True if the rows are in time order, or False if their order means nothing.
        By default dependence in time is allowed for where it shows.
    missing
        "wrong" counts gaps as failures; "drop" averages the repeats that are there, and removes
        the examples that still have a gap. By default gaps stay, missing repeats among them, and
        the audit allows for the worst that they could hide.

    Examples
    --------
    >>> results = Results.from_correct({"small": [1, 0, 1, 0], "large": [1, 1, 1, 0]})
    >>> results.names, results.scores
    (('small', 'large'), array([0.5 , 0.75]))
    """

    _labels: tuple[Any, ...]
    _observations: Observations
    notes: tuple[str, ...] = ()  # sentences on how the table was read
    _noise_factor: float = 1.0
    _is_negated: bool = False
    _legend: str | None = None
    _contents: frozenset[str] = frozenset()  # a digest of each example, where files hold them

    @classmethod
    def from_correct(cls, table: Any, **options: Unpack[Options]) -> Self:
        """From a table in which 1 is right and 0 is wrong."""
        grid, parts = _parsed(table, options)
        return replace(cls._build(grid, flags_of(grid), ACCURACY, parts), _legend="1 = correct")

    @classmethod
    def from_errors(cls, table: Any, **options: Unpack[Options]) -> Self:
        """From a table in which 1 is wrong and 0 is right. Scores are still accuracies."""
        grid, parts = _parsed(table, options)
        errors = flags_of(grid)
        results = cls._build(grid, packed(errors) or 1 - errors, ACCURACY, parts)
        return replace(results, _legend="1 = wrong")

    @classmethod
    def from_scores(
        cls,
        table: Any,
        greater_is_better: bool = True,
        *,
        bounds: tuple[float, float] | None = None,
        metric: str | None = None,
        **options: Unpack[Options],
    ) -> Self:
        """From real scores or losses, whose mean is a candidate's score.

        `bounds` are the least and greatest value that a cell could take, and may be infinite.
        By default scores within 0 to 1 are taken to have those bounds. `metric` names the score.
        """
        grid, parts = _parsed(table, options)
        greater_is_better = true_or_false("greater_is_better", greater_is_better)
        values, bounds = scores_of(grid, bounds, greater_is_better)
        name = ("score" if greater_is_better else "loss") if metric is None else str(metric)
        return cls._build(grid, values, Metric(name, greater_is_better, bounds), parts)

    @classmethod
    def from_predictions(
        cls,
        table: Any,
        y_true: ArrayLike,
        metric: str = "accuracy",
        *,
        tolerance: float | None = None,
        positive_label: Any = None,
        **options: Unpack[Options],
    ) -> Self:
        """From each candidate's predictions, scored against `y_true` as scikit-learn scores them.

        Labels: accuracy, balanced_accuracy, mcc, f1, precision, recall (of `positive_label`, by
        default 1), f1_macro, f1_weighted, precision_macro, recall_macro.

        Probabilities of the positive class: roc_auc and average_precision (any ranking will do),
        log_loss and brier (which also take rows x candidates x classes).

        Regression: squared_error, root_squared_error, absolute_error, r2; or accuracy, for which
        a miss of `tolerance` or more is an error.
        """
        grid, parts = _parsed(table, options, y_true=y_true)
        y_true = as_column("y_true", parts.pop("y_true"), len(grid.cells))
        cells, truth, scoring = encode(grid, y_true, metric, tolerance, positive_label)
        return cls._build(grid, cells, scoring, parts, truth)

    @classmethod
    def from_bits(cls, errors: BitTable, names: Iterable[Any] | None = None) -> Self:
        """From a table that is already packed."""
        n_rows, labels = errors.n_examples, range(errors.n_candidates) if names is None else names
        return cls(tuple(labels), Observations(errors, np.zeros(n_rows), ACCURACY, Design(n_rows)))

    @classmethod
    def _build(
        cls,
        grid: Grid,
        cells: BitTable | NDArray[Any],
        metric: Metric,
        parts: dict[str, Any],
        truth: Floats | None = None,
    ) -> Self:
        missing, notes = parts.pop("missing", None), parts.pop("notes")
        design = Design.checked(len(grid.cells), **parts)
        truth = np.zeros(design.n_rows) if truth is None else truth
        observations = Observations.stored(cells, truth, metric, design)
        if design.weights is not None and not design.weights.all():
            observations = observations.take_rows(np.flatnonzero(design.weights))
        if not observations.completeness.any():
            raise InputError("The table holds no result: every cell is missing.")
        observations = with_run_noise(observations)
        if missing is not None and one_of("missing", missing, ("wrong", "drop")) == "wrong":
            observations = observations.with_gaps_filled(success=False)
        observations = observations.with_repeats_averaged(over_gaps=missing == "drop")
        if missing == "drop":
            observations = observations.with_gaps_dropped()
        return cls(tuple(grid.labels), observations, tuple(notes))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each candidate's name; a repeated one ends in `#2`, `#3` and so on."""
        return distinct_names(self._labels)

    @property
    def scores(self) -> Floats:
        """Each candidate's score on the examples that it has; NaN if it has none."""
        return self._observations.scores * (-1 if self._is_negated else 1)

    @property
    def n_candidates(self) -> int:
        return len(self._labels)

    @property
    def n_examples(self) -> int:
        """The number of distinct examples; repeats do not count."""
        return self._observations.design.n_examples

    @property
    def examples(self) -> tuple[Any, ...] | None:
        """Each example's id, if ids were given."""
        design = self._observations.design
        if design.examples is None:
            return None
        return tuple(design.examples[first_rows(design.example_codes)].tolist())

    @property
    def metric(self) -> str:
        return "neg_" * self._is_negated + self._observations.metric.name

    @property
    def greater_is_better(self) -> bool:
        return self._observations.metric.greater_is_better != self._is_negated

    @property
    def n_groups(self) -> int | None:
        design = self._observations.design
        return None if design.groups is None else design.n_units

    @property
    def has_gaps(self) -> bool:
        return bool(self._observations.n_gaps.any())

    @property
    def legend(self) -> str:
        """What the table's cells were taken to mean."""
        direction = "higher" if self.greater_is_better else "lower"
        return self._legend or f"{self.metric}, {direction} is better"

    @property
    def has_independent_examples(self) -> bool:
        """Whether the examples are free of groups, folds and other known dependence."""
        design = self._observations.design
        is_plain = design.groups is None and design.folds is None and not design.is_serial
        return is_plain and self._noise_factor == 1 and self._observations.run_sd is None

    def index(self, candidate: str | int, role: str = "candidate") -> int:
        """The position of a candidate given by name, or by position."""
        if isinstance(candidate, str) and candidate in self.names:
            return self.names.index(candidate)
        if isinstance(candidate, Integral) and 0 <= int(candidate) < self.n_candidates:
            return int(candidate)
        if isinstance(candidate, Integral | float | tuple) and candidate in self._labels:
            return self._labels.index(candidate)
        from difflib import get_close_matches

        near = get_close_matches(str(candidate), self.names, cutoff=0.5) or self.names[:3]
        raise InputError(
            f"The {role} {candidate!r} is not among the {self.n_candidates:,} candidates. "
            f"Give one of their names, such as {', '.join(map(repr, near))}."
        )

    def take(self, candidates: Iterable[str | int]) -> Self:
        """Return the results of these candidates, given by name or position."""
        if isinstance(candidates, str) or not np.iterable(candidates):
            raise InputError(f"Give a list of candidates, not {candidates!r}.")
        if isinstance(candidates, np.ndarray) and candidates.dtype.kind in "iu":
            positions = candidates.astype(np.intp)
        else:
            positions = np.array([self.index(candidate) for candidate in candidates], np.intp)
        if not len(positions) or positions.min() < 0 or positions.max() >= self.n_candidates:
            raise InputError(f"Choose at least one of the candidates 0 to {self.n_candidates - 1}.")
        names = tuple(self.names[position] for position in positions)
        return replace(self, _labels=names, _observations=self._observations.take(positions))

    def with_notes(self, *sentences: str) -> Self:
        """Return these results with more sentences on how they were read."""
        return replace(self, notes=(*self.notes, *sentences))

    def with_contents(self, digests: Iterable[str]) -> Self:
        """Return these results with a digest of each example, by which `fresh=` knows a rerun."""
        return replace(self, _contents=frozenset(digests))

    def widened(self, factor: float) -> Self:
        """Return these results with `factor` times the noise, for rows that are not independent."""
        if real_number("factor", factor) < 1:
            raise InputError(f"factor must be at least 1, not {factor!r}.")
        return replace(self, _noise_factor=self._noise_factor * factor)

    def negated(self) -> Self:
        """Return these results with the opposite sign, as scikit-learn reports losses."""
        return replace(self, _is_negated=not self._is_negated)

    def error_bits(self) -> BitTable:
        """The packed table of errors, on which the theory works."""
        cells, design = self._observations.cells, self._observations.design
        if self.has_gaps:
            problem = "has gaps. Count them as wrong, or drop them (missing=, --missing)"
        elif not isinstance(cells, BitTable):
            problem = f"holds other values ({self.metric}). Turn them into right and wrong first"
        elif design.weights is not None or design.has_repeats:
            problem = "has weights or repeats. Leave them out"
        else:
            return cells
        raise InputError(f"The theory takes a complete table of 0 and 1, but this one {problem}.")

    def to_dict(self) -> dict[str, Any]:
        """Return the names and scores, and how the table was read, as plain data."""
        keys = ("metric", "greater_is_better", "n_examples", "n_candidates", "names", "scores")
        return as_plain({key: getattr(self, key) for key in (*keys, "notes")})

    def _columns(self) -> dict[str, Any]:
        """Each candidate's score on each row, after the example's id if there are ids."""
        observations = self._observations
        if observations.metric.evaluate is not mean:
            raise InputError(
                f"A single example has no {self.metric}. For a frame of the candidates' scores, "
                "use audit(results).to_frame()."
            )
        cells = observations.columns().T * (-1 if self._is_negated else 1)
        ids = observations.design.examples
        first = {} if ids is None else {distinct_names([*self.names, "example"])[-1]: ids.tolist()}
        return first | dict(zip(self.names, cells, strict=True))

    def __repr__(self) -> str:
        size = f"{self.n_candidates:,} candidates x {self.n_examples:,} examples"
        return f"<Results: {self.metric} of {size}>"


def _parsed(table: Any, options: Options, **labels: Any) -> tuple[Grid, dict[str, Any]]:
    """The candidates' cells, and the other arguments in the order of their rows."""
    for name in options:
        one_of("An option's name", name, Options.__annotations__)
    given: dict[str, Any] = {**labels, **options}
    names, index = given.pop("names", None), index_of(table)
    parts = {name: aligned(name, values, index) for name, values in given.items()}
    table, found, parts["notes"] = split_frame(table, parts)
    if parts.get("examples") is None:
        parts["examples"] = found.get("examples")
    if parts.get("time") is None and "time" in found:
        parts["time"] = FoundDates(found["time"])
    return as_grid(table, names, max_dimensions=3 if labels else 2), parts


def require_results(results: object, name: str = "results") -> Results:
    """Return `results`, or say how to make one."""
    if isinstance(results, Results):
        return results
    raise InputError(
        f"{name} must be a Results, not a {type(results).__name__}. Say what the table holds with "
        "Results.from_correct, from_errors, from_scores or from_predictions, or use overpick.read."
    )
