"""Held-out examples need no correction, however the pick was made."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from overpick._data.results import Results
from overpick._inference.critical_values import CriticalValues
from overpick._selection.holdout.check import (
    diagnose_groups,
    require_comparable,
    require_not_named_for_another,
    require_unseen,
)
from overpick._selection.protocol import Correction, Selection
from overpick._selection.state import AuditState
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import InputError


@dataclass(frozen=True, eq=False)
class Holdout(Selection):
    fresh: Results

    @classmethod
    def of(cls, fresh: Results, search: Results) -> Self:
        """Columns without names are the search's candidates, if they are as many."""
        require_comparable(fresh, search)
        if _is_unnamed(fresh) and fresh.n_candidates == search.n_candidates:
            fresh = replace(fresh, labels=search.names)
        return cls(fresh)

    def correction(self, state: AuditState, pick: int, baseline: int | None = None) -> Correction:
        return Correction(0.0, CriticalValues.plain(state.settings.z_alpha))

    def evidence(self, state: AuditState, candidates: list[int]) -> tuple[AuditState, list[int]]:
        search = state.results.take(candidates)
        positions = [self._position(name, state.results, len(candidates)) for name in search.names]
        fresh = replace(self.fresh.take(positions), labels=search.names)
        require_unseen(fresh, search)
        try:
            judged = AuditState.of(fresh, state.settings, 0)
        except InputError as error:
            raise InputError(f"In the fresh results: {error}") from error
        return judged, list(range(len(candidates)))

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        return diagnose_groups(self.fresh, state.results)

    @property
    def n_fresh(self) -> int:
        return self.fresh.n_examples

    @property
    def assumption(self) -> str:
        return "This assumes that the fresh examples played no part in the search or the pick."

    def _position(self, name: str, search: Results, n_wanted: int) -> int:
        names, is_unnamed = self.fresh.names, _is_unnamed(self.fresh)
        if name in names and not is_unnamed:
            return names.index(name)
        if len(names) == n_wanted == 1 and (is_unnamed or names[0] not in search.names):
            require_not_named_for_another(self.fresh, name, search)
            return 0
        raise InputError(
            f"The fresh results have no candidate named {name!r}. Score it on the fresh examples, "
            "under the name that it has in the search."
        )


def _is_unnamed(results: Results) -> bool:
    return results.labels == tuple(range(results.n_candidates))
