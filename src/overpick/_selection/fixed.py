"""The candidates were fixed before anyone saw their results."""

import numpy as np

from overpick._inference import critical_values
from overpick._selection.protocol import Correction, Selection
from overpick._selection.state import AuditState
from overpick._util.arrays import divide


class FixedCandidates(Selection):
    """The best score gets limits of its own. Any other pick gets simultaneous ones."""

    def correction(self, state: AuditState, pick: int, baseline: int | None = None) -> Correction:
        simulator, tail, step = state.noise.simulator, state.settings.tail, 0.0
        is_best, ahead = state.is_best(pick, besides=baseline), simulator.observed[pick]
        rank = np.count_nonzero(
            np.delete(simulator.observed, [] if baseline is None else baseline) > ahead
        )
        if baseline is not None:
            leader = pick if is_best else state.best_besides(baseline)
            least_se = state.difference_se(pick, baseline)[1]
            simulator = state.noise.gain_simulator(baseline, leader, least_se)
        elif state.influence.is_bounded:
            influence = state.influence
            room = (influence.scores[pick] - influence.worst) * (
                influence.best - influence.scores[pick]
            )
            step = float(divide(influence.se[pick] * influence.span, room))
        if is_best:
            luck, z = simulator.leader_bias.noise, critical_values.for_best(simulator, tail, step)
        else:
            luck, z = (
                simulator.bias_at_rank(int(rank)),
                critical_values.simultaneous(simulator, tail),
            )
        return Correction(luck * simulator.leader_se, z)
