"""Which candidates could be the best, and what keeping the pick can cost."""

from dataclasses import dataclass

import numpy as np

from overpick._inference.beta_interval import student
from overpick._inference.confidence_set import upper_bounds_on_lead, zero_event_bound
from overpick._inference.critical_values import simultaneous
from overpick._selection.state import AuditState
from overpick._util.arrays import Indices


@dataclass(frozen=True, eq=False)
class Contenders:
    indices: Indices  # best first
    max_cost: float


def find_contenders(state: AuditState, pick: int) -> Contenders:
    """Keep each candidate that could trail by as much as it does while being a best one."""
    influence, settings, own = state.influence, state.settings, state.results.oriented_scores
    # Results that agree, or differ, on a few events only may yet turn out otherwise.
    margin = settings.z_alpha * np.sqrt(2) * state.unseen_event_margin(pick)
    leads = upper_bounds_on_lead(state.noise, margin)
    # A rival's gaps count as failures in the ranking, but they cannot prove it worse.
    leads += np.nan_to_num(own - influence.scores).clip(0)
    leads[state.leader], leads[state.set_aside] = 0, -np.inf
    indices = state.ranking[leads[state.ranking] >= -1e-6 * state.noise.leader_se]
    cost = leads.max()
    if pick != state.leader:
        z = simultaneous(state.noise.simulator, settings.tail).z_upper
        z *= student(settings.z_alpha, influence.effective_n[state.leader]) / settings.z_alpha
        reach = z * state.noise.paired_se(pick) * state.noise.leader_se
        cost = max((own - influence.scores[pick] + reach)[indices].max(), margin)
    if len(indices) > 1 and influence.is_bounded:
        # Even a rival with identical results may be better on a share of examples too rare to meet.
        unmet = zero_event_bound(state.results.design.effective_examples, settings.tail)
        cost = max(cost, unmet * influence.span)
    return Contenders(indices, float(min(cost, influence.span)))
