"""The best of fixed candidates under cross-validation, then refitted on all the examples."""

import math
from dataclasses import dataclass

from overpick._selection.fixed import FixedCandidates
from overpick._selection.protocol import ScoreEstimate
from overpick._selection.state import AuditState


@dataclass(frozen=True)
class Refitted(FixedCandidates):
    """All three figures are oriented, so that higher is better."""

    score: float  # as the search reports it, to the last digit
    expected_gain: float
    max_refit_gain: float

    def adjust(self, state: AuditState, found: ScoreEstimate) -> ScoreEstimate:
        """Raise the better end and the estimate, but the estimate never past the score."""
        if not math.isclose(found.score, self.score, rel_tol=1e-4, abs_tol=1e-6):
            return found  # a challenger, which the search did not refit
        high = min(found.high + self.max_refit_gain, state.influence.best)
        estimate = min(found.estimate + self.expected_gain, self.score, high)
        gain = max(estimate - found.estimate, 0.0)
        return ScoreEstimate(self.score, estimate, min(found.low, estimate), high, gain)
