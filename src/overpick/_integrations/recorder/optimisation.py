"""One run of a prompt optimiser, and its audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from overpick._api.audit import Audit, audit_selection
from overpick._data.results import Results
from overpick._inference.settings import Settings
from overpick._integrations.recorder.outcomes import results_of
from overpick._selection.adaptive import AdaptiveSearch, UncorrectedSearch
from overpick._selection.fixed import FixedCandidates
from overpick._selection.holdout.selection import Holdout
from overpick._selection.protocol import Selection
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import InputError


@dataclass(frozen=True)
class Testset:
    """Examples that the optimiser never saw."""

    examples: Sequence[str]  # their fingerprints
    score: Callable[[Any], Sequence[float]]  # runs a candidate on them


@dataclass(frozen=True, eq=False)
class Optimisation:
    """The candidates in the order tried, with their results on the validation examples."""

    results: Results
    candidates: Sequence[Any]  # the prompts or programs themselves
    best: int
    seed: int | None = 0
    seed_competes: bool = True
    is_adaptive: bool = True

    @classmethod
    def of_gepa(cls, result: Any, ids: Sequence[Any] | None, examples: list[str] | None) -> Self:
        """From GEPA's result or DSPy's twin of it, with the valset's ids and fingerprints."""
        # A result that has been through JSON has its ids as text.
        columns = [{str(id_): one[id_] for id_ in one} for one in result.val_subscores]
        scored = list(dict.fromkeys(id_ for column in columns for id_ in column))
        rows = scored if ids is None else list(map(str, ids))
        require_same_valset(len(rows), len(scored), set(rows) == set(scored))
        results = results_of(
            np.array([[column.get(id_, np.nan) for column in columns] for id_ in rows], float),
            True,
            names=[f"candidate {number}" for number in range(len(columns))],
            examples=examples,
            parents=result.parents,
        )
        return cls(results, result.candidates, result.best_idx)

    def audit(self, reading: Diagnostic | None, test: Testset | None, settings: Settings) -> Audit:
        """`reading` says that the optimiser read the validation examples."""
        selection: Selection = AdaptiveSearch() if self.is_adaptive else FixedCandidates()
        found = self._audit(UncorrectedSearch(reading) if reading else selection, settings)
        if test is None:
            return found
        # Model calls cost money, so only the candidates that the audit speaks of are run.
        compared = (found.gain.candidate, found.gain.baseline) if found.gain else ()
        names = list(dict.fromkeys([found.winner, *compared]))
        columns = [test.score(self.candidates[self.results.index(name)]) for name in names]
        fresh = results_of(np.array(columns, float).T, True, names=names, examples=test.examples)
        holdout = Holdout.of(fresh, self.results)
        return self._audit(holdout if reading else AdaptiveSearch(holdout=holdout), settings)

    def _audit(self, selection: Selection, settings: Settings) -> Audit:
        baseline = self.seed if self.results.n_candidates > 1 else None
        return audit_selection(
            self.results,
            selection,
            settings,
            self.best,
            baseline,
            baseline_competes=self.seed_competes,
        )


def require_same_valset(n_given: int, n_scored: int, has_same_ids: bool = True) -> None:
    if n_given != n_scored or not has_same_ids:
        raise InputError(
            f"The optimiser scored {n_scored:,} validation examples, and these {n_given:,} are not "
            "those. Give trainset= and valset= just as the optimiser was given them."
        )
