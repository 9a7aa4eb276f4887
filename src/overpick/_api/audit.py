"""`audit`: how much of the winner's score is luck."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from overpick._audit import gates
from overpick._audit.diagnostics import diagnose_positions
from overpick._audit.estimate import believed
from overpick._audit.findings import Findings
from overpick._audit.gain import gain_over
from overpick._audit.tasks import diagnose_weighting, rival_weighting
from overpick._data.access import require_results
from overpick._data.labelled import as_column
from overpick._data.results import Results
from overpick._inference.settings import Settings
from overpick._selection.adaptive import AdaptiveSearch, UncorrectedSearch, undeclared_selection
from overpick._selection.fixed import FixedCandidates
from overpick._selection.holdout.selection import Holdout
from overpick._selection.protocol import Selection
from overpick._selection.state import AuditState
from overpick._util.arrays import Floats
from overpick._util.checks import one_of, real_number, true_or_false
from overpick._util.docstrings import docstring_parts
from overpick._util.errors import InputError, argument_name, option
from overpick._util.seeds import Rng

if TYPE_CHECKING:
    from overpick._api.plan import Plan

Adaptive = Literal["scores", "examples"]

SETTINGS = """
confidence_level : float, default 0.95
    Of the intervals and the contenders; from 0.5 to 0.9999.
n_splits : int, optional
    The number of resamples. By default 2,000; more for a high confidence level, and fewer past
    50,000 candidates.
rng : int or numpy.random.Generator, optional
    The seed. One seed gives one answer.
n_jobs : int, optional
    The most threads for the audit; by default all cores. It never changes an answer.
"""


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit(Findings):
    """What a pick will really score, and what to do next. `print` it for the findings in words.

    Attributes
    ----------
    winner : str
        The pick's name.
    winner_index : int
        Its position among the candidates.
    score : float
        Its score on the examples that it was picked on.
    estimate : float
        The score to expect on new examples.
    interval : (float, float)
        The confidence interval of that score.
    guaranteed : float or None
        A lower limit (upper, for a loss) that has a finite-sample proof. None unless the score is a
        plain mean of independent, bounded results, and the candidates were fixed or `fresh` given.
    confidence_level : float
        Of the intervals, the guaranteed limit and the contenders.
    luck : float
        How much better `score` looks than `estimate`. With fresh examples it can be negative.
    effective_candidates : float
        How many independent, equally good tries would have as much luck. Like `why`, it is of the
        last choice among the candidates, without the luck that piled up in an adaptive search.
    at_most : bool
        Whether the truth may be worse than the interval, by luck that no table can show.
    is_adaptive : bool
        Whether the answers allow for a search that learned from its scores.
    descent : Descent or None
        If they do: the winner's ancestors, with the seen and the expected score of each.
    gain : Gain or None
        With a baseline: the challenger's gain over it.
    contenders : tuple of str
        The candidates that could be the best, highest score first.
    max_cost : float
        The most by which the best candidate plausibly beats the pick.
    fresh_examples : int or None
        The number of held-out examples, if any were given.
    refit_gain : float
        What a search's estimate adds for refitting on all the examples.
    diagnostics : tuple of Diagnostic
        Reasons to take care.
    results : Results
        The table that was audited.

    Examples
    --------
    >>> found = audit(Results.from_correct({"old": [1, 0] * 50, "new": [1, 1, 1, 0] * 25}), rng=0)
    >>> found.winner, found.score, found.contenders
    ('new', 0.75, ('new',))
    """

    @cached_property
    def plan(self) -> "Plan":
        """What more examples or trials would buy, with this table as the pilot."""
        from overpick._api.plan import Plan

        return Plan(**vars(super().plan))

    def clears_score(self, required: float) -> bool:
        """Check the score against a requirement, as ``--require-score`` does.

        Parameters
        ----------
        required : float
            The least score, or the greatest loss, to accept.

        Returns
        -------
        bool
            Whether the interval's worse end is at least as good. With a baseline, the interval is
            that of `gain.candidate`. Always False if there is a `blocker`.

        Examples
        --------
        >>> from overpick import Results, audit
        >>> found = audit(Results.from_correct([1, 1, 1, 1, 0] * 100), rng=0)
        >>> found.clears_score(0.75), found.clears_score(0.79)
        (True, False)
        """
        return all(gates.clears_score(one, required) for one in self._readings)

    def clears_gain(self, required: float = 0.0) -> bool:
        """Check the gain against a requirement, as ``--require-gain`` does.

        Parameters
        ----------
        required : float, default 0
            The gain to exceed. A negative one allows a loss of that size.

        Returns
        -------
        bool
            Whether the lower end of `gain.interval` is above it. Never with a `blocker`.

        Examples
        --------
        >>> from overpick import Results, audit
        >>> same = [1, 1, 1, 0] * 100
        >>> found = audit(Results.from_correct({"main": same, "pr": same}), baseline="main", rng=0)
        >>> found.clears_gain(), found.clears_gain(-0.02)
        (False, True)
        """
        return all(gates.clears_gain(one, required) for one in self._readings)

    def to_text(self, *, details: bool = False) -> str:
        """Give the findings as the command line prints them.

        Parameters
        ----------
        details : bool, default False
            Add the sentences on splits, similarity, spread and the search, as ``--details`` does.

        Returns
        -------
        str
            Without details, the same as ``str(audit)``.

        Examples
        --------
        >>> found = audit(Results.from_correct({"a": [1, 0], "b": [1, 1]}), rng=0)
        >>> "half of the examples" in found.to_text(details=True)
        True
        """
        from overpick._report.terminal import audit_text

        return audit_text(self, details=details)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Make the report: one page with charts, which works offline.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> audit(Results.from_correct([[1, 0], [1, 1]]), rng=0).to_html().split()[:2]
        ['<!doctype', 'html>']
        """
        from overpick._report.html import report_page

        return report_page(self, path)

    def to_markdown(self) -> str:
        """Summarise the findings for a pull-request comment.

        Returns
        -------
        str
            Markdown in which candidates' names stay text.

        Examples
        --------
        >>> print(audit(Results.from_correct({"a": [1, 0], "b": [1, 1]}), rng=0).to_markdown())
        **`b` scored 100.0%. ...
        """
        from overpick._report.markdown import markdown_of

        return markdown_of(self)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from overpick._report.notebook import audit_cell

        return audit_cell(self)


@docstring_parts(settings=SETTINGS)
def audit(
    results: Results,
    *,
    winner: str | int | None = None,
    baseline: str | int | None = None,
    fresh: Results | None = None,
    costs: Mapping[str, float] | ArrayLike | None = None,
    adaptive: Adaptive | None = None,
    fixed_candidates: bool = False,
    confidence_level: float = 0.95,
    n_splits: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Audit:
    """Say what the best of several candidates will score on new examples.

    Parameters
    ----------
    results : Results
        Every candidate that was tried, in the order of trying.
    winner : str or int, optional
        The name or position of a pick made on other grounds. Its interval holds however it was
        chosen. By default the best score wins, and of equals the first.
    baseline : str or int, optional
        The candidate to measure the gain from. The gain is that of the best other candidate, or of
        the given `winner`.
    fresh : Results, optional
        Results of the winner, and of the baseline, on examples that the search never saw. The
        estimate, interval and gain then rest on these, and hold however the search was made.
    costs : mapping or array_like, optional
        A cost per candidate, by name or in order, from which `Audit.cheapest` is chosen.
    adaptive : {"scores", "examples"}, optional
        States that candidates were built from earlier ones' results. With "scores", as by Optuna's
        TPE or forward selection, the luck that piled up is taken off, and `fresh` adds to the
        evidence. With "examples", somebody read the examples, and only `fresh` can help. If nothing
        is stated and the table shows signs of a search, the answer is that for "scores", but no
        check passes.
    fixed_candidates : bool, default False
        States that no candidate was built from these results, even if scores climb.
    {settings}

    Returns
    -------
    Audit
        The estimate and its interval, the gain, the contenders and the diagnostics.

    Notes
    -----
    The target is the true score of the candidate that was picked. A Gaussian multiplier bootstrap
    of the influence values gives draws of the noise ``e`` in all the scores together. For supposed
    true scores ``m``, the luck is the mean of ``e[argmax(m + e)]``, and the interval comes from
    its quantiles. The examples must be a random sample. docs/method.md has each formula.

    References
    ----------
    Vorontsov (2009), Splitting and similarity phenomena in the sets of classifiers and their
    effect on the probability of overfitting. Pattern Recognition and Image Analysis 19(3).

    Examples
    --------
    >>> coin_flips = np.random.default_rng(0).random((400, 50)) < 0.5
    >>> found = audit(Results.from_correct(coin_flips), rng=0)
    >>> found.score, round(found.estimate, 2)
    (0.55, 0.5)
    """
    results = require_results(results)
    settings = Settings.checked(results.n_candidates, confidence_level, n_splits, rng, n_jobs)
    holdout = None if fresh is None else Holdout.of(require_results(fresh, "fresh"), results)
    selection = _declared(adaptive, true_or_false("fixed_candidates", fixed_candidates), holdout)
    prices = None if costs is None else _checked_costs(costs, results)
    return audit_selection(results, selection, settings, winner, baseline, costs=prices)


def audit_selection(
    results: Results,
    selection: Selection | None,
    settings: Settings,
    winner: str | int | None = None,
    baseline: str | int | None = None,
    *,
    costs: Floats | None = None,
    baseline_competes: bool = True,
) -> Audit:
    """The audit of a pick that was made in this way; with None, in the way that the table shows."""
    base = None if baseline is None else results.index(baseline, "baseline")
    given = None if winner is None else results.index(winner, "winner")
    state = AuditState.of(results, settings, given, base)
    pick = state.leader if given is None else given
    state.require_complete(pick)
    selection = believed(state, selection or undeclared_selection(state), pick)
    remarks = list(diagnose_positions(results, winner=winner, baseline=baseline))

    def audited(state: AuditState, selection: Selection) -> Audit:
        gain = None if base is None else gain_over(state, selection, pick, base)
        among, position = state, pick
        if base is not None and not baseline_competes:
            among, position = state.without(base, pick)
        return Audit._of(among, selection, position, gain, costs, remarks)

    if (macro := rival_weighting(state, base)) is None:
        return audited(state, selection)
    remarks.append(diagnose_weighting(state, macro))
    return replace(audited(state, selection), _macro=audited(macro, selection))


def _declared(adaptive: str | None, is_fixed: bool, holdout: Holdout | None) -> Selection | None:
    if adaptive is None:
        return holdout or (FixedCandidates() if is_fixed else None)
    if is_fixed:
        raise InputError(
            f"{option('adaptive')} and {option('fixed_candidates', True)} contradict each other. "
            "Give one of them."
        )
    if one_of("adaptive", adaptive, ("scores", "examples")) == "scores":
        return AdaptiveSearch(holdout)
    return holdout or UncorrectedSearch.declared()


def _checked_costs(costs: Any, results: Results) -> Floats:
    if hasattr(costs, "items"):
        by_name = {str(name): cost for name, cost in costs.items()}
        if absent := [name for name in results.names if name not in by_name]:
            raise InputError(
                f"{argument_name('costs')} has no entry for {absent[0]!r}. Give one for each "
                "candidate."
            )
        costs = [by_name[name] for name in results.names]
    column = as_column("costs", costs, results.n_candidates, "candidates")
    return np.array([real_number("A cost", cost) for cost in column.tolist()])
