"""Splitting as it looks in the table: how many candidates score at each level."""

from dataclasses import dataclass

import numpy as np

from overpick._data.packed import PackedErrors
from overpick._output.displayable import Displayable
from overpick._selection.state import AuditState
from overpick._util.arrays import Floats, Indices

_MOST_BANDS = 40


@dataclass(frozen=True, eq=False)
class ScoreHistogram(Displayable):
    """The number of candidates in each band of scores, best first. Gaps count as failures."""

    scores: Floats  # the middle of each band
    n_candidates: Indices
    n_contenders: Indices
    width: float
    n_beyond: int  # past the last band, or set aside


def score_histogram(state: AuditState, contenders: Indices) -> ScoreHistogram:
    top, unit = state.ranking_scores.max(), state.noise.leader_se
    behind = top - state.ranking_scores
    competing = behind[np.isfinite(behind)]
    # One diverged run must not squeeze all the others into a single band.
    median, upper = np.quantile(competing, [0.5, 0.75], method="lower")
    reach = max(upper + 6 * median, 12 * unit)
    width = max(competing[competing <= reach].max(), 4 * unit) / _MOST_BANDS
    if isinstance(state.influence.standardized, PackedErrors):
        step = 1 / state.influence.n_units  # bands of unequally many counts would look jagged
        width = np.ceil(width / step) * step
    is_shown = behind <= reach
    bands = np.floor(np.where(is_shown, behind, 0) / width + 0.5 + 1e-9).astype(np.intp)
    counts = np.bincount(bands[is_shown])
    return ScoreHistogram(
        scores=state.results.scoring.report(top - width * np.arange(len(counts))),
        n_candidates=counts,
        n_contenders=np.bincount(bands[contenders[is_shown[contenders]]], minlength=len(counts)),
        width=float(width),
        n_beyond=int(np.count_nonzero(~is_shown)),
    )
