"""Why the luck is as large as it is: Vorontsov's four-way experiment on the user's table."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from overpick._inference.bootstrap import normals
from overpick._inference.order_statistics import expected_best
from overpick._output.displayable import Displayable
from overpick._selection.state import AuditState

Cause = Literal["negligible", "similarity", "splitting", "both", "neither"]

_NEGLIGIBLE = 0.1  # standard errors
_NEARLY_ALL = 0.85
_MAINLY = 2  # one cause is named alone if it is this many times the other
_MOST_CELLS = 1 << 23


@dataclass(frozen=True)
class Why(Displayable):
    """The best candidate's luck as it is, and with what holds it down taken away.

    Attributes
    ----------
    as_is : float
        The luck in the best score.
    without_similarity : float
        The luck if candidates did not err on the same examples.
    without_splitting : float
        The luck if their true scores were equal, so that any of them could win.
    without_both : float
        The luck with both changes.
    verdict : {"negligible", "similarity", "splitting", "both", "neither"}
        What holds the luck down.

    Examples
    --------
    >>> from overpick import Results, audit
    >>> coin_flips = np.random.default_rng(0).random((400, 50)) < 0.5
    >>> audit(Results.from_correct(coin_flips), rng=0).why.verdict
    'neither'
    """

    as_is: float
    without_similarity: float
    without_splitting: float
    without_both: float
    verdict: Cause


def decompose(state: AuditState) -> Why:
    simulator = state.noise.simulator
    bias, unit, n_candidates = simulator.leader_bias, simulator.leader_se, len(simulator.se)
    luck = bias.noise * unit
    # The standard error of a typical pick; a leader near a bound has less than its rivals.
    typical_se = luck / bias.z if bias.z > _NEGLIGIBLE else unit
    neither = max(float(expected_best(n_candidates)) * typical_se, luck)
    equal = simulator.bias(np.zeros(n_candidates), np.ones(n_candidates)).z * typical_se

    shape = (min(len(simulator.draws), max(_MOST_CELLS // n_candidates, 100)), n_candidates)
    independent = replace(simulator, draws=normals(shape, state.settings.generator("why")))
    unlike = independent.bias(simulator.bias_corrected_means, simulator.se).noise * unit

    unlike, equal = (float(np.clip(value, luck, neither)) for value in (unlike, equal))
    verdict: Cause = "both"
    if bias.z < _NEGLIGIBLE:
        verdict = "negligible"
    elif luck > _NEARLY_ALL * neither:
        verdict = "neither"
    elif unlike - luck > _MAINLY * (equal - luck):
        verdict = "similarity"
    elif equal - luck > _MAINLY * (unlike - luck):
        verdict = "splitting"
    return Why(luck, unlike, equal, neither, verdict)
