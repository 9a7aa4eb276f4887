"""What an audit needs to know about how its pick was made."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from overpick._inference.critical_values import CriticalValues
from overpick._inference.innovations import PiledUpLuck
from overpick._selection.state import AuditState
from overpick._util.arrays import Indices
from overpick._util.diagnostic import Diagnostic


class Correction(NamedTuple):
    """What the selection did to a score, or to a gain."""

    luck: float  # the noise to expect in it, on the scale of the scores
    z: CriticalValues


class Lineage(NamedTuple):
    """For each candidate of a search that learned from its scores."""

    luck: PiledUpLuck  # the noise that it inherited and added
    parents: Indices  # the earlier candidate that it is most like, or -1

    def luck_of(self, candidate: int) -> tuple[float, float, float]:
        """The most, the expected and the least luck of a candidate."""
        views = np.array(self.luck)[:, candidate].clip(0)
        return float(views.max()), float(views[1]), float(views.min())

    def luck_beyond(self, candidate: int, other: int, correlation: float) -> tuple[float, ...]:
        """The same of a lead. Doubt about the other's luck cancels only as far as it is shared."""
        views, others = np.array(self.luck)[:, [candidate, other]].T
        views -= others
        above, below = (1 - max(correlation, 0)) * np.abs([others.max(), others.min()] - others[1])
        return float(views.max() + above), float(views[1]), float(views.min() - below)


@dataclass(frozen=True)
class ScoreEstimate:
    """A candidate's score here and on new examples, oriented so that higher is better."""

    score: float
    estimate: float
    low: float
    high: float
    refit_gain: float = 0.0


class Selection(Protocol):
    """A way of picking. Only `correction` has no default."""

    def correction(self, state: AuditState, pick: int, baseline: int | None = None) -> Correction:
        """The luck and the critical values of the pick's score, or of its gain over `baseline`."""

    def lineage(self, state: AuditState) -> Lineage | None:
        """How luck piled up, if candidates were built from earlier scores."""
        return None

    def evidence(self, state: AuditState, candidates: list[int]) -> tuple[AuditState, list[int]]:
        """The table on which these candidates of the search are judged, and their places in it."""
        return state, candidates

    def adjust(self, state: AuditState, found: ScoreEstimate) -> ScoreEstimate:
        """Allow for what happens to the pick after it is chosen."""
        return found

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        """What is wrong with the assumptions of this kind of selection."""
        return ()

    @property
    def sources(self) -> tuple["Selection", ...]:
        """A selection for each independent set of examples that the answer rests on."""
        return (self,)

    @property
    def n_fresh(self) -> int | None:
        """The number of held-out examples, if there are any."""
        return None

    @property
    def is_optimistic(self) -> bool:
        """Whether luck may be left that no correction can see."""
        return False

    @property
    def blocker(self) -> str | None:
        """Why no check can pass, and what to do about it; None if one can."""
        return None

    @property
    def assumption(self) -> str:
        return (
            "This assumes that no candidate was built by looking at these examples' results, "
            "and that every candidate tried is in the table."
        )
