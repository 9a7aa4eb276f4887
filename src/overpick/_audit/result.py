"""`Audit`: the answers about one pick."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from overpick._audit.contenders import Contenders, find_contenders
from overpick._audit.curve import Curve, search_curve
from overpick._audit.diagnostics import ADAPTIVE
from overpick._audit.gain import Gain
from overpick._audit.study import Study
from overpick._audit.why import Why, explain
from overpick._results.arrays import Floats, Indices
from overpick._results.checks import InputError, real_number
from overpick._results.diagnostic import Diagnostic
from overpick._results.display import Displayable, as_markdown, as_page, as_plain, as_text
from overpick._results.table import Results

if TYPE_CHECKING:  # only the report needs these, so a plain audit does not load them
    from overpick._audit.landscape import Levels, Likeness
    from overpick._audit.planning import Plan
    from overpick._audit.risk import Risk


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit(Displayable):
    """What a pick will really score, and what to do next. `print` it for the findings in words.

    The costlier answers are properties, computed when first read.
    """

    winner: str
    winner_index: int
    score: float  # on the examples that it was picked on
    estimate: float  # the score to expect on new examples
    interval: tuple[float, float]
    confidence_level: float
    effective_candidates: float  # how many independent, equally good tries have as much luck
    gain: Gain | None
    fresh_examples: int | None  # if given, the estimate, interval and gain rest on these alone
    refit_gain: float = 0.0  # what a search's estimate adds for refitting on all the examples
    diagnostics: tuple[Diagnostic, ...]
    results: Results = field(repr=False)
    _study: Study = field(repr=False)
    _costs: Floats | None = field(repr=False)

    @property
    def luck(self) -> float:
        """How much better the score looks than the estimate, so net of `refit_gain`.

        With `fresh` it can be negative.
        """
        return (self.score - self.estimate) * self._study.sign + 0.0

    @property
    def at_most(self) -> bool:
        """Whether the search seems to have learned from the examples, so the truth may be worse."""
        return self.was_diagnosed(*ADAPTIVE)

    @property
    def winner_is_best(self) -> bool:
        """False for a pick that was made on other grounds than its score."""
        return self._study.chosen == "best"

    @property
    def n_splits(self) -> int:
        return self._study.settings.n_draws

    @property
    def ranking(self) -> Indices:
        """The candidates' positions, best first. Gaps count as failures here."""
        return self._study.ranking

    @property
    def ties(self) -> tuple[str, ...]:
        """The other candidates that are exactly level with the winner, gaps or no gaps."""
        scores = np.array([self._study.standings, self._study.own_scores])
        is_equal = np.isclose(scores, scores[:, [self.winner_index]], rtol=1e-12, atol=0)
        level = np.flatnonzero(is_equal.all(axis=0))
        return self._named(level[level != self.winner_index])

    @property
    def set_aside(self) -> tuple[str, ...]:
        """Candidates with too few results to compete."""
        return self._named(self._study.set_aside)

    @property
    def n_gaps(self) -> Indices:
        """For each candidate, the number of results that it lacks."""
        return self._study.observations.n_gaps

    @property
    def contenders(self) -> tuple[str, ...]:
        """The candidates that could be the best, highest score first."""
        return self._named(self._contenders.indices)

    @property
    def max_cost(self) -> float:
        """The most by which the best candidate plausibly beats the winner."""
        return self._contenders.max_cost

    @property
    def cheapest(self) -> str | None:
        """The contender that costs least, if `costs` were given; of equals, the better one."""
        if self._costs is None:
            return None
        indices = self._contenders.indices
        return self.results.names[int(indices[self._costs[indices].argmin()])]

    @property
    def win_shares(self) -> Floats:
        """For each candidate, the share of half splits on which it is the best."""
        return self._study.halves.win_shares

    @property
    def split_margin(self) -> float:
        """A round gap between the score on one half of the examples and on the other."""
        return self._study.halves.margin

    @property
    def overfit_share(self) -> float:
        """How often the best on one half scores at least `split_margin` worse on the other."""
        return self._study.halves.overfit_share

    @cached_property
    def disagreements(self) -> NDArray[np.int64]:
        """For each candidate, on how many rows its result differs from the winner's."""
        return self._study.observations.disagreements(self.winner_index)

    @cached_property
    def why(self) -> Why:
        return explain(self._study)

    @cached_property
    def curve(self) -> Curve:
        return search_curve(self._study)

    @cached_property
    def levels(self) -> "Levels":
        """How many candidates score at each level."""
        from overpick._audit.landscape import score_levels

        return score_levels(self._study, self._contenders.indices)

    @cached_property
    def likeness(self) -> "Likeness | None":
        """How alike the leading candidates are; None unless two compete."""
        from overpick._audit.landscape import map_likeness

        return map_likeness(self._study, self.ranking)

    @cached_property
    def risk(self) -> "Risk | None":
        """The probability of overfitting and its bounds; None unless 0/1, complete, ungrouped."""
        from overpick._audit.risk import measure_risk

        return measure_risk(self._study)

    @cached_property
    def plan(self) -> "Plan":
        """What more examples or trials would buy, with this table as the pilot."""
        from overpick._audit.planning import plan_from

        return plan_from(self._study)

    def was_diagnosed(self, *codes: str) -> bool:
        """Whether any of these codes is among the `diagnostics`."""
        return any(diagnostic.code in codes for diagnostic in self.diagnostics)

    def clears_score(self, required: float) -> bool:
        """Whether the interval's worse end is at least as good as `required`. Not if `at_most`.

        With a baseline, the interval is that of `gain.candidate`.
        """
        low, high = self.interval if self.gain is None else self.gain.score_interval
        bounds = self._study.contributions.worst, self._study.contributions.best
        required = _attainable("score", required, max(map(abs, bounds)))
        clears = low >= required if self.results.greater_is_better else high <= required
        return clears and self._can_pass

    def clears_gain(self, required: float = 0.0) -> bool:
        """Whether the gain's lower end is above `required`. Not if `at_most`."""
        if self.gain is None:
            raise InputError("A gain needs a baseline. Name one with baseline= or --baseline.")
        span = self._study.contributions.best - self._study.contributions.worst
        return self.gain.interval[0] > _attainable("gain", required, span) and self._can_pass

    def to_dict(self) -> dict[str, Any]:
        """Return every answer as plain, JSON-ready data whose keys are the attribute names."""
        table = {name: getattr(self.results, name) for name in _TABLE_KEYS}
        answers = {name: getattr(self, name) for name in _ANSWER_KEYS}
        per_candidate = {name: getattr(self.results, name) for name in ("names", "scores")}
        per_candidate |= {name: getattr(self, name) for name in _PER_CANDIDATE_KEYS}
        return super().to_dict() | as_plain(answers | table | per_candidate)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return the report: one page that works offline. With `path`, also write it there."""
        return as_page(self, path)

    def to_markdown(self) -> str:
        """Return a summary that is fit for a pull-request comment."""
        return as_markdown(self)

    def __str__(self) -> str:
        return as_text(self)

    def _columns(self) -> dict[str, Any]:
        order = self.ranking
        return {
            "candidate": list(self._named(order)),
            "score": self.results.scores[order],
            "is_winner": order == self.winner_index,
            "is_contender": np.isin(order, self._contenders.indices),
            "win_share": self.win_shares[order],
            "disagreements": self.disagreements[order],
        }

    @property
    def _can_pass(self) -> bool:
        return not self.at_most and not (self.gain and np.isnan(self.gain.observed))

    @cached_property
    def _contenders(self) -> Contenders:
        return find_contenders(self._study)

    def _named(self, indices: Indices) -> tuple[str, ...]:
        return tuple(self.results.names[index] for index in indices)


def _attainable(what: str, required: float, largest: float) -> float:
    if abs(real_number(f"The required {what}", required)) > largest:
        raise InputError(
            f"A {what} of {required:g} is out of this metric's range. For {required:g}%, "
            f"write {required / 100:g}."
        )
    return required


_TABLE_KEYS = ("metric", "greater_is_better", "n_examples", "n_candidates", "notes")
_PER_CANDIDATE_KEYS = ("win_shares", "disagreements", "n_gaps")
_ANSWER_KEYS = (
    *(
        "luck",
        "at_most",
        "winner_is_best",
        "ties",
        "set_aside",
        "contenders",
        "max_cost",
        "cheapest",
    ),
    *("why", "curve", "n_splits", "split_margin", "overfit_share"),
)
