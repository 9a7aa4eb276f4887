"""Did the search pay? The best score so far, as it looked and as it should be expected to hold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from overpick._audit.estimate import score_from
from overpick._data.metrics.metric import Metric
from overpick._output.displayable import Displayable
from overpick._selection.fixed import FixedCandidates
from overpick._selection.protocol import Selection
from overpick._selection.state import AuditState
from overpick._util.arrays import Floats, Indices

_POINTS = 16


class Progress(NamedTuple):
    """How far the best score rose, and how much of that should hold on new examples."""

    seen: float
    expected: float


@dataclass(frozen=True, eq=False)
class Curve(Displayable):
    """The best of the first so many candidates, in the table's order.

    Attributes
    ----------
    n_candidates : ndarray of int
        How many had been tried.
    apparent : ndarray
        The best score among them.
    expected : ndarray
        What that candidate should score on new examples.

    Examples
    --------
    >>> from overpick import Results, audit
    >>> audit(Results.from_correct([[0, 1], [1, 1], [0, 0]]), rng=0).curve.apparent.round(2)
    array([0.33, 0.67])
    """

    n_candidates: Indices
    apparent: Floats
    expected: Floats


def search_curve(state: AuditState, selection: Selection) -> Curve:
    """Candidates that were set aside count as tried, but the curve starts at the first full one."""
    scores, leader, scoring = state.ranking_scores, state.leader, state.results.scoring
    first = int(np.isfinite(scores).argmax()) + 1
    spaced = np.geomspace(first, len(scores), _POINTS).round().astype(np.intp)
    counts = np.unique([*spaced, max(len(scores) // 2, first)])
    leaders = [leader if count > leader else int(scores[:count].argmax()) for count in counts]
    # Leads are those of the ranking, in which gaps are failures; the level is the best's own score.
    apparent = scores[leaders] + (state.results.oriented_scores[leader] - scores[leader])
    simulators = map(state.noise.prefix_simulator, counts[:-1], leaders)
    luck = [one.leader_bias.noise * one.leader_se for one in simulators]
    if (lineage := selection.lineage(state)) is not None:
        luck = np.maximum(luck, lineage.luck.expected[leaders[:-1]]).tolist()
    last = score_from(state, selection if lineage else FixedCandidates(), leader).estimate
    expected = np.append(np.maximum(apparent[:-1] - luck, state.influence.worst), last)
    return Curve(counts, scoring.report(apparent), scoring.report(expected))


def progress_since(curve: Curve, point: int, scoring: Metric) -> Progress:
    lines = scoring.report(np.array([curve.apparent, curve.expected]))
    seen, expected = lines[:, -1] - lines[:, point]
    return Progress(float(seen), float(min(max(expected, 0), seen)))
