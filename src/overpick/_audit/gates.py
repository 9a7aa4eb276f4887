"""Checks of an audit against a required score or gain."""

from overpick._audit.findings import Findings
from overpick._util.checks import real_number
from overpick._util.errors import InputError, option


def judged_interval(found: Findings) -> tuple[float, float]:
    """With a baseline, it is the challenger whose score must be good enough."""
    return found.interval if found.gain is None else found.gain.score_interval


def clears_score(found: Findings, required: float) -> bool:
    scoring = found.results.scoring
    required = _attainable("score", required, max(map(abs, scoring.bounds)))
    worse_end = min(map(scoring.report, judged_interval(found)))
    return bool(worse_end >= scoring.report(required)) and _can_pass(found)


def clears_gain(found: Findings, required: float) -> bool:
    if found.gain is None:
        raise InputError(f"A gain needs a baseline. Name one with {option('baseline')}.")
    low, high = found.results.scoring.bounds
    return found.gain.interval[0] > _attainable("gain", required, high - low) and _can_pass(found)


def _can_pass(found: Findings) -> bool:
    return found.blocker is None and (found.gain is None or found.gain.verdict != "unknown")


def _attainable(what: str, required: float, largest: float) -> float:
    if abs(real_number(f"The required {what}", required)) > largest:
        raise InputError(
            f"A {what} of {required:g} is out of this metric's range. For {required:g}%, "
            f"write {required / 100:g}."
        )
    return required
