"""`plan`: how many examples are needed, and whether more trials would pay."""

from dataclasses import dataclass

from overpick._audit.forecast import ForecastModel, NormalModel, PilotModel
from overpick._audit.planning import PlanFigures, plan_with
from overpick._data.access import require_results
from overpick._data.results import Results
from overpick._inference.settings import Settings
from overpick._selection.state import AuditState
from overpick._util.errors import InputError, option
from overpick._util.seeds import Rng


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan(PlanFigures):
    """What to expect from picking the best of several candidates. `print` it for words.

    Attributes
    ----------
    n_candidates, n_examples : int
        The size of the selection that is assessed.
    metric : str
        What the scores measure.
    basis : {"pilot", "spread", "worst case"}
        What the forecast rests on.
    luck : float
        How much the pick's score is expected to flatter it.
    cost : float
        How far its true score is expected to trail the best candidate's.
    target_luck, target_cost : float or None
        The most of each to accept.
    examples_for_luck, examples_for_cost : int or None
        The examples that meet each target. None without one, or if a billion would not.
    gain_from_examples, gain_from_trials : float or None
        What the pick's true score gains from twice as many. None where the spread is unknown.
    better_buy : {"examples", "trials", "neither"} or None
        Which of the two gains more.
    sizes : ndarray of int
        Other numbers of examples.
    luck_at_sizes, cost_at_sizes : ndarray
        The luck and the cost at each of them.

    Examples
    --------
    >>> round(plan(n_candidates=50, score=0.8, n_examples=500).luck, 2)
    0.04
    """

    def __str__(self) -> str:
        from overpick._report.terminal import plan_text

        return plan_text(self)

    def _repr_html_(self) -> str:
        from overpick._report.notebook import plan_cell

        return plan_cell(self)


def plan(
    pilot: Results | None = None,
    *,
    n_examples: int | None = None,
    target_luck: float | None = None,
    target_cost: float | None = None,
    n_candidates: int | None = None,
    score: float | None = None,
    sd: float | None = None,
    spread: float | None = None,
    similarity: float | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Plan:
    """Find the examples needed for a target, and whether examples or trials are the better buy.

    Parameters
    ----------
    pilot : Results, optional
        Results so far. If they are in groups, more examples means more groups of the same sizes.
        Without a pilot, describe the candidates with `n_candidates` and the four numbers after it.
    n_examples : int, optional
        The size to assess: by default the pilot's, or 500.
    target_luck, target_cost : float, optional
        The most luck, and the most expected cost of a wrong pick, to accept. With neither given,
        both are a hundredth of the score's range, if it has bounds.
    n_candidates : int, optional
        How many candidates will be tried.
    score : float, optional
        The accuracy that the candidates have, roughly; 0.5, the default, is the worst case.
    sd : float, optional
        For a score that is not 0/1: its standard deviation over examples, in place of `score`.
    spread : float, optional
        The standard deviation of the candidates' true scores. If it is not given, luck and cost
        are each the worst that any true scores could bring.
    similarity : float, optional
        The correlation of two candidates' results, from 0 (the default) to below 1.
    rng : int or numpy.random.Generator, optional
        The seed of a pilot's resamples.
    n_jobs : int, optional
        The most threads to use; by default all cores.

    Returns
    -------
    Plan
        The luck and the cost at this size and others, and the sizes that meet the targets.

    Notes
    -----
    Without a pilot, let ``b`` be the expected maximum of `n_candidates` standard normal draws and
    ``s = sd * sqrt((1 - similarity) / n_examples)``. The luck is ``b * s**2 / hypot(s, spread)``.
    With a pilot, its selection is simulated with the noise rescaled to each size.

    Examples
    --------
    >>> plan(n_candidates=50, score=0.8, target_luck=0.02).examples_for_luck
    2030
    """
    described = (n_candidates, score, sd, spread, similarity)
    model: ForecastModel
    if pilot is None:
        model = NormalModel.checked(*described)
    elif any(number is not None for number in described):
        raise InputError("Give a pilot table or numbers that describe the candidates, not both.")
    else:
        n_candidates = require_results(pilot, "pilot").n_candidates
        state = AuditState.of(pilot, Settings.checked(n_candidates, rng=rng, n_jobs=n_jobs))
        if n_candidates > 1 and not state.noise.simulator.paired_se.any():
            raise InputError(
                "The pilot's candidates do not differ in which examples they find hard, so it "
                "shows no noise to plan from. Give a larger pilot, or the number of candidates "
                f"({option('n_candidates')})."
            )
        model = PilotModel(state)
    return Plan(**vars(plan_with(model, n_examples, target_luck, target_cost)))
