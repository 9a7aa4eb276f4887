"""How far one more example could move a score, where the pick's own results cannot show it."""

import math

import numpy as np

from overpick._data.influence import InfluenceValues
from overpick._inference import constants
from overpick._util.arrays import Floats, Indices


def unseen_event_margin(
    influence: InfluenceValues, pick: int, own_cells: Floats, ranking: Indices
) -> float:
    """0 where the pick's results are many and varied enough to speak for themselves."""
    n = float(influence.effective_n[pick])
    if influence.is_bounded:
        step = influence.span / n
        is_diluted = n < min(constants.FEW_UNITS, influence.n_units / 2)
        is_too_steady = 0 < influence.se[pick] < step / 4  # one failure would outweigh its spread
        return step if is_diluted or is_too_steady else 0.0
    cells = own_cells[~np.isnan(own_cells)]
    n_events = np.count_nonzero(cells != np.median(cells))
    if n_events >= constants.FEW_EVENTS and n >= constants.FEW_RESULTS:
        return 0.0
    # A loss that is nearly always 0 can be as large as those of the rivals, when it comes.
    largest = np.abs(influence.columns(ranking[: constants.MOST_PEERS])).max(axis=0)
    if not largest.any():
        return 0.0
    typical = np.quantile(largest[largest > 0], 0.75, method="lower")
    return float(typical * (1 + constants.STRETCH / n))


def difference_se(influence: InfluenceValues, pair: Indices, margin: float) -> tuple[float, float]:
    """The standard error of a difference as seen, and how far one more example could move it.

    Two candidates that have hardly differed so far may still differ on the next example, and a
    steady lead may fail there.
    """
    units, n = influence.columns(pair) @ [1.0, -1.0], influence.effective_n[pair].min()
    step = influence.span / n
    if not influence.is_bounded:
        step = max(abs(units).max(), np.ptp(influence.scores[pair]) / n, margin)
    return math.sqrt(units @ units + (influence.run_se[pair] ** 2).sum()), float(step)
