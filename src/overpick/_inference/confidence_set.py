"""Which candidates could be the best: multiple comparisons with the best."""

import numpy as np

from overpick._inference.beta_interval import degrees_of_freedom, student
from overpick._inference.noise import NoiseModel
from overpick._inference.simulation import SelectionSimulator
from overpick._inference.small_sample import difference_se
from overpick._util import constants
from overpick._util.arrays import Floats
from overpick._util.parallel import map_chunks


def plausible_deficits(simulator: SelectionSimulator, tail: float) -> Floats:
    """How far behind the top each candidate falls in a share `tail` of draws, were it the best."""
    top = simulator.highest(simulator.least_favourable_means, simulator.se).astype(np.float32)
    rank = min(int(len(top) * (1 - tail)), len(top) - 1)

    def deficits(columns: slice) -> Floats:
        noise = simulator.draws[:, columns].T.copy()
        noise *= -simulator.se[columns, np.newaxis].astype(np.float32)
        noise += top
        noise.partition(rank, axis=1)
        return noise[:, rank].astype(float)

    shape = simulator.draws.T.shape
    return np.concatenate(map_chunks(deficits, shape, simulator.threads, fewest=16))


def upper_bounds_on_lead(noise: NoiseModel, largest_step: Floats) -> Floats:
    """By how much each candidate could truly be ahead of the leader. Contenders are not below 0."""
    simulator, settings, influence = noise.simulator, noise.settings, noise.influence
    t = student(settings.z_alpha, degrees_of_freedom(influence))
    deficits = plausible_deficits(simulator, settings.tail) * t / settings.z_alpha
    leads = (simulator.observed + deficits) * noise.leader_se
    is_copy = simulator.paired_se == 0
    leads[is_copy] = np.minimum(leads[is_copy], 0)
    # No rival is ruled out that a plain comparison with pseudo-differences would leave in.
    behind = influence.scores - influence.scores[noise.leader]
    widest = np.hypot(
        simulator.paired_se * noise.leader_se, np.sqrt(constants.PSEUDO_DIFFERENCES) * largest_step
    )
    for rival in np.flatnonzero((leads < 0) & (behind + t * widest >= 0))[:, np.newaxis]:
        _, se = difference_se(influence, noise.leader, rival, largest_step[rival])
        leads[rival] = np.maximum(leads[rival], behind[rival] + t * se)
    return leads


def zero_event_bound(n: float, tail: float) -> float:
    """The largest share of examples of which a sample of `n` plausibly holds none."""
    return float(1 - tail ** (1 / n))
