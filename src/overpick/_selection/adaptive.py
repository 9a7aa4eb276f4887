"""Later candidates were built from the results of earlier ones, and nothing was held out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from overpick._selection.fixed import FixedCandidates
from overpick._selection.protocol import Selection
from overpick._selection.state import AuditState
from overpick._util.arrays import midranks
from overpick._util.constants import Thresholds
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import option

_FEWEST_CANDIDATES = 5


@dataclass(frozen=True)
class UncorrectedSearch(FixedCandidates):
    """The audit for fixed candidates then gives only the most to expect."""

    reason: Diagnostic

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        return [self.reason]

    @property
    def is_optimistic(self) -> bool:
        return True


def undeclared_selection(state: AuditState) -> Selection:
    """Fixed candidates, unless scores climb with their order (Spearman's test)."""
    scores = state.ranking_scores[np.isfinite(state.ranking_scores)]
    if len(scores) < _FEWEST_CANDIDATES or np.ptp(scores) == 0:
        return FixedCandidates()
    correlation = float(np.corrcoef(np.arange(len(scores)), midranks(scores))[0, 1])
    t = correlation * np.sqrt((len(scores) - 2) / max(1 - correlation**2, 1e-12))
    if stdtr(len(scores) - 2, -t) >= Thresholds.FALSE_ALARMS:
        return FixedCandidates()
    message = (
        f"Scores climb with the candidates' order (rank correlation {correlation:.2f}), as they do "
        "when later candidates are built from earlier results, and then the truth can be far "
        f"worse. Score the pick on examples that the search never saw ({option('fresh')}), or "
        f"state that no candidate was built from these results "
        f"({option('fixed_candidates', True)})."
    )
    return UncorrectedSearch(Diagnostic("scores-climb", message))
