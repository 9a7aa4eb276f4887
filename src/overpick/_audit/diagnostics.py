"""Reasons to read an audit with care."""

from collections.abc import Iterable, Iterator
from numbers import Integral

import numpy as np
from scipy.special import ndtri, stdtr

from overpick._audit.settings import Settings
from overpick._audit.study import Study
from overpick._audit.surprise import FEW_UNITS
from overpick._results.arrays import midranks
from overpick._results.diagnostic import Diagnostic
from overpick._results.table import Results

CLIMBING, BROKEN_SEAL, UNSEALED = "scores-climb", "broken-seal", "unsealed-search"
ADAPTIVE = (CLIMBING, BROKEN_SEAL, UNSEALED)  # the search may have learned from the examples
WINNER_DEPENDS_ON_GAPS = "winner-depends-on-gaps"
LITTLE_EVIDENCE = "little-evidence"
NO_SPREAD = "no-spread"

_CLIMB_FALSE_ALARMS = 0.01
_FEWEST_IN_TAIL = 2


def diagnose_order(study: Study) -> Iterator[Diagnostic]:
    """Look for the mark of a search that learned from these examples."""
    scores = study.standings[np.isfinite(study.standings)]
    if len(scores) < 5 or np.ptp(scores) == 0:
        return
    correlation = float(np.corrcoef(np.arange(len(scores)), midranks(scores))[0, 1])
    t = correlation * np.sqrt((len(scores) - 2) / max(1 - correlation**2, 1e-12))
    if stdtr(len(scores) - 2, -t) < _CLIMB_FALSE_ALARMS:
        yield Diagnostic(
            CLIMBING,
            f"Scores climb with the candidates' order (rank correlation {correlation:.2f}), as "
            "they do when later candidates are built from earlier results, and then the truth can "
            "be far worse. Score the pick on examples that the search never saw (--fresh), or "
            "state that no candidate was built from these results (--fixed-candidates).",
        )


def diagnose_rivals(study: Study) -> Iterator[Diagnostic]:
    """Say who was set aside, and whether another treatment of gaps would change the winner."""
    names, pick = study.results.names, study.pick
    if len(study.set_aside):
        yield Diagnostic(
            "set-aside",
            f"Set aside for having too few results: {_listed(names[j] for j in study.set_aside)}. "
            "Such a run counts as a try, but cannot win.",
        )
    if study.chosen != "best" or not study.observations.n_gaps.any():
        return
    own = np.where(np.isfinite(study.standings), study.own_scores, -np.inf)
    opening = f"The winner depends on how gaps are treated: {names[pick]} leads when they count as"
    if own.max() > own[pick] + 1e-12 * abs(own[pick]):
        yield Diagnostic(
            WINNER_DEPENDS_ON_GAPS,
            f"{opening} failures, and {names[int(own.argmax())]} on the examples that each one "
            "has. Fill the gaps, or choose with --missing wrong or --missing drop.",
        )
    elif (rival := _ahead_but_set_aside(study)) is not None:
        yield Diagnostic(
            WINNER_DEPENDS_ON_GAPS,
            f"{opening} failures, but {names[rival]}, which was set aside, is clearly ahead of it "
            "on the examples that both have. Finish that run.",
        )


def diagnose_positions(results: Results, **given: object) -> Iterator[Diagnostic]:
    """Say which candidate a number meant, where it is also the name of another."""
    for role, number in given.items():
        if isinstance(number, Integral) and str(number) in results.names:
            name = results.names[results.index(int(number))]
            if name != str(number):
                yield Diagnostic(
                    "position-or-name",
                    f"{role}={number} is a position, that of the candidate named {name!r}. For the "
                    f"candidate named {number}, write {role}='{number}'.",
                )


def _ahead_but_set_aside(study: Study) -> int | None:
    """Such candidates borrow the leader's results, so they differ from it only on their own."""
    rivals, scores = study.set_aside, study.contributions.scores
    if not len(rivals):
        return None
    reach = -ndtri(study.settings.tail / len(rivals)) * study.race.distances[rivals] * study.unit
    excess = np.where(reach > 0, scores[rivals] - scores[study.leader] - reach, 0)
    return int(rivals[excess.argmax()]) if excess.max() > 0 else None


def diagnose_evidence(study: Study) -> Iterator[Diagnostic]:
    """Say what the pick's interval rests on, where that is less than it seems."""
    parts, pick = study.contributions, study.pick
    fresh = "fresh " * (study.chosen == "before")
    if n_gaps := study.observations.n_gaps[pick]:
        yield Diagnostic(
            "winner-has-gaps",
            f"{study.results.names[pick]} lacks {n_gaps:,} of its {fresh}results. Its score leaves "
            "them out, and its interval holds whether they were failures or successes.",
        )
    if study.serial:
        yield study.serial.diagnostic
    if parts.run_sd[pick]:
        cause = "Training runs" if study.observations.design.runs is not None else "The repeats"
        yield Diagnostic(
            "run-noise",
            f"{cause} differ as wholes, so the intervals allow for a new run as well as new "
            f"examples: runs make {(parts.run_sd[pick] / parts.sd[pick]) ** 2:.0%} of the pick's "
            "variance.",
        )
    if round(parts.evidence[pick]) < FEW_UNITS:
        yield _little_evidence(study, fresh)
    if not parts.is_bounded:
        yield from _diagnose_tails(study)


def diagnose_draws(settings: Settings) -> Iterator[Diagnostic]:
    if settings.n_draws * settings.tail < _FEWEST_IN_TAIL:
        yield Diagnostic(
            "few-splits",
            f"{settings.n_draws:,} splits are too few for this confidence level, so the interval "
            "is wider than it need be and contenders may be missed. Raise --splits.",
        )


def _little_evidence(study: Study, fresh: str) -> Diagnostic:
    parts, count = study.contributions, round(study.contributions.evidence[study.pick])
    unit = study.observations.design.unit_name
    basis = f"{count} {fresh}{unit}{'s' * (count > 1)}"
    if count < parts.n_units:
        basis = f"worth about {basis} (rare classes or uneven sizes count for less)"
    effect = "is wide" if parts.is_bounded else "may be too narrow"
    return Diagnostic(
        LITTLE_EVIDENCE,
        f"The evidence is only {basis}, so the interval {effect} and the estimate is rough. "
        f"More {unit}s are the only cure.",
    )


def _diagnose_tails(study: Study) -> Iterator[Diagnostic]:
    parts, pick = study.contributions, study.pick
    squares = np.square(parts.columns(np.array([pick])) / study.sd[pick])
    if not squares.any():
        yield Diagnostic(
            NO_SPREAD,
            "The pick has the same result on every example, so nothing shows how much it could "
            "vary, and the interval may be too narrow. Give the score's bounds to "
            "Results.from_scores.",
        )
    elif parts.n_units >= FEW_UNITS and squares.max() > 0.3:
        unit = study.observations.design.unit_name
        yield Diagnostic(
            "heavy-tail",
            f"One {unit} makes {squares.max():.0%} of the pick's variance. Still more extreme "
            "ones may be unseen, and no interval can allow for them; a bounded loss is safer.",
        )


def _listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
