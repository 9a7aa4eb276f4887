"""`audit`: how much of the winner's score is luck."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from overpick._audit import diagnostics
from overpick._audit.fresh import diagnose_groups, matched
from overpick._audit.gain import challenger_of, gain_over
from overpick._audit.normal import tries_worth
from overpick._audit.result import Audit
from overpick._audit.settings import Settings
from overpick._audit.study import Study
from overpick._audit.verdict import judge
from overpick._results.arrays import Floats, as_column
from overpick._results.checks import InputError, real_number, true_or_false
from overpick._results.seeds import Rng
from overpick._results.table import Results, require_results


def audit(
    results: Results,
    *,
    winner: str | int | None = None,
    baseline: str | int | None = None,
    fresh: Results | None = None,
    costs: Mapping[str, float] | ArrayLike | None = None,
    fixed_candidates: bool = False,
    confidence_level: float = 0.95,
    n_splits: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Audit:
    """Say what the best of several candidates will score on new examples.

    Resampling the examples gives draws of the noise in all the scores together. Running the
    selection again on those draws shows how much noise a winner tends to carry. This assumes that
    the examples are a random sample, and that no candidate was built from its results on them.

    Parameters
    ----------
    results
        Every candidate that was tried, in the order of trying.
    winner
        The name or position of a pick made on other grounds. Its interval holds however it was
        chosen. By default the best score wins, and of equals the first.
    baseline
        The candidate to measure the gain from. The gain is that of the best other candidate, or of
        the given `winner`.
    fresh
        Results of the winner, and of the baseline, on examples that the search never saw. The
        estimate, interval and gain then rest on these, and hold for an adaptive search too.
    costs
        A cost per candidate, by name or in order, from which `Audit.cheapest` is chosen.
    fixed_candidates
        States that no candidate was built from these results, even if scores climb.
    confidence_level
        From 0.5 to 0.9999.
    n_splits
        The number of resamples. By default 2,000; more for a high confidence level, and fewer
        past 50,000 candidates.
    rng
        A seed or a generator.
    n_jobs
        The most threads to use; by default all cores.

    Examples
    --------
    >>> coin_flips = np.random.default_rng(0).random((400, 50)) < 0.5
    >>> found = audit(Results.from_correct(coin_flips), rng=0)
    >>> found.score, round(found.estimate, 2)
    (0.55, 0.5)
    """
    results = require_results(results)
    settings = Settings.checked(results, confidence_level, n_splits, rng, n_jobs)
    is_fixed = true_or_false("fixed_candidates", fixed_candidates)
    base = None if baseline is None else results.index(baseline, "baseline")
    prices = None if costs is None else _checked_costs(costs, results)
    pick = None if winner is None else results.index(winner, "winner")
    study = Study(results, settings, pick, baseline=base)
    pair = None if base is None else (challenger_of(study, base), base)

    judged, found = study, list(diagnostics.diagnose_rivals(study))
    found += diagnostics.diagnose_positions(results, winner=winner, baseline=baseline)
    if fresh is not None:
        wanted = list(dict.fromkeys([study.pick, *(pair or ())]))
        fresh = matched(require_results(fresh, "fresh"), results, wanted)
        judged = _study_of_fresh(fresh, settings)
        found += diagnose_groups(fresh, results)
        pair = pair and (wanted.index(pair[0]), wanted.index(pair[1]))
    elif not is_fixed:
        found = [*diagnostics.diagnose_order(study), *found]

    found += [*diagnostics.diagnose_evidence(judged), *diagnostics.diagnose_draws(settings)]
    verdict = judge(judged)
    estimate, low, high = (study.sign * value + 0.0 for value in verdict[:3])
    return Audit(
        winner=results.names[study.pick],
        winner_index=study.pick,
        score=float(results.scores[study.pick]),
        estimate=estimate,
        interval=(min(low, high), max(low, high)),
        confidence_level=float(confidence_level),
        effective_candidates=min(tries_worth(study.leader_luck[1]), float(results.n_candidates)),
        gain=None if pair is None else gain_over(judged, *pair),
        fresh_examples=None if fresh is None else fresh.n_examples,
        diagnostics=tuple(found),
        results=results,
        _study=study,
        _costs=prices,
    )


def _study_of_fresh(fresh: Results, settings: Settings) -> Study:
    try:
        return Study(fresh, settings, 0, fresh=True)
    except InputError as error:
        raise InputError(f"In the fresh results: {error}") from error


def _checked_costs(costs: Any, results: Results) -> Floats:
    if hasattr(costs, "items"):
        by_name = {str(name): cost for name, cost in costs.items()}
        if absent := [name for name in results.names if name not in by_name]:
            raise InputError(f"costs has no entry for {absent[0]!r}. Give one for each candidate.")
        costs = [by_name[name] for name in results.names]
    column = as_column("costs", costs, results.n_candidates, "candidates")
    return np.array([real_number("A cost", cost) for cost in column.tolist()])
