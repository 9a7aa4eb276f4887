"""Later candidates were built from the results of earlier ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from overpick._inference.innovations import PiledUpLuck, find_ancestry, piled_up_luck
from overpick._selection.fixed import FixedCandidates
from overpick._selection.holdout.selection import Holdout
from overpick._selection.protocol import Lineage, Selection
from overpick._selection.state import AuditState
from overpick._selection.undeclared import signs_of_search
from overpick._util import constants
from overpick._util.arrays import first_rows
from overpick._util.constants import Thresholds
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import option
from overpick._util.parallel import thread_limit

READ_EXAMPLES = "examples-were-read"


@dataclass(frozen=True, eq=False)
class AdaptiveSearch(FixedCandidates):
    """They were built from scores alone, so the luck that piled up can be estimated.

    `suspicion` is what was seen, where nobody declared the search. No check passes then, since no
    table shows whether somebody read the examples.
    """

    holdout: Holdout | None = None
    suspicion: str | None = None

    def lineage(self, state: AuditState) -> Lineage:
        if state not in _LINEAGES:
            _LINEAGES[state] = _trace(state)
        return _LINEAGES[state]

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        if self.holdout is not None:
            return self.holdout.diagnose(state)
        if self.suspicion is None:
            return ()
        message = (
            f"{self.suspicion}, as in a search that learns from its scores. The answer allows for "
            "that, and assumes that nobody tuned on the examples themselves."
        )
        return [Diagnostic("scores-climb", message)]

    @property
    def sources(self) -> tuple[Selection, ...]:
        return (self,) if self.holdout is None else (self, self.holdout)

    @property
    def n_fresh(self) -> int | None:
        return None if self.holdout is None else self.holdout.n_fresh

    @property
    def blocker(self) -> str | None:
        return self.suspicion and (
            f"the table shows signs of a search. Say how its candidates were made, with "
            f"{option('adaptive', 'scores')} or {option('fixed_candidates', True)}, or give "
            f"{option('fresh')}."
        )

    @property
    def assumption(self) -> str:
        return (
            "This assumes that candidates were built from scores alone, never by reading the "
            "examples, and that every candidate tried is in the table, in order."
        )


@dataclass(frozen=True)
class UncorrectedSearch(FixedCandidates):
    """The examples themselves were seen. The audit for fixed candidates is then only a ceiling."""

    reason: Diagnostic

    @classmethod
    def declared(cls) -> Self:
        message = (
            "Candidates were written after reading the examples, which no table can correct for, "
            "so the truth can be far worse."
        )
        return cls(Diagnostic(READ_EXAMPLES, message))

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        return [self.reason]

    @property
    def is_optimistic(self) -> bool:
        return True

    @property
    def blocker(self) -> str:
        return f"the search has seen these examples. Give {option('fresh')}."

    @property
    def assumption(self) -> str:
        return "Only examples that the search never saw can tell what the pick really scores."


_LINEAGES: "WeakKeyDictionary[AuditState, Lineage]" = WeakKeyDictionary()


def undeclared_selection(state: AuditState) -> Selection:
    signs = signs_of_search(state)
    is_search = signs.p_value < Thresholds.FALSE_ALARMS
    return AdaptiveSearch(suspicion=signs.seen) if is_search else FixedCandidates()


def _trace(state: AuditState) -> Lineage:
    """Exact copies share one place in the search, and a candidate that was set aside has none."""
    influence, order = state.influence, signs_of_search(state).order
    rows, unit = state.noise.rows(order), state.noise.leader_se
    scores = (influence.scores[order] - influence.scores[state.leader]) / unit
    first: dict[tuple[bytes, float], int] = {}
    places = [
        first.setdefault((row.tobytes(), x), len(first))
        for row, x in zip(rows, scores, strict=True)
    ]
    kept = first_rows(np.array(places))
    luck, parents = np.zeros((3, len(influence.scores))), np.full(len(influence.scores), -1)
    if len(kept) < 2 or not rows.any():
        return Lineage(PiledUpLuck(*luck), parents)

    place_of = {state.results.names[j]: place for j, place in zip(order, places, strict=True)}
    known = state.results._parents or ()
    given = [[place_of[one] for one in known[j] if one in place_of] for j in order[kept] if known]
    with thread_limit(1):  # threads would round differently
        ancestry = find_ancestry(rows[kept], given)
    n_units = min(influence.independent_n[state.leader], rows.shape[1])
    leader, added = state.leader, 0.0
    (position,) = np.flatnonzero(order == leader)
    # A lucky score near its bound varies less than the true one would, so go round once more.
    for _ in range(constants.VARIANCE_PASSES):
        found = piled_up_luck(ancestry, scores[kept], n_units, added)
        corrected = influence.shifted(leader, max(unit * found.expected[places[position]], 0))
        added = max((corrected.se[leader] ** 2 - influence.se[leader] ** 2) / unit**2, 0)
    luck[:, order] = unit * np.array(found)[:, places]
    parents[order] = np.where(places, order[kept[ancestry.neighbours[places, 0]]], -1)
    return Lineage(PiledUpLuck(*luck), parents)
