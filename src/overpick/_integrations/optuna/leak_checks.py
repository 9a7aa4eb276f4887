"""Checks that Optuna was steered by nothing but what `record` gave it."""

from collections.abc import Sequence

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from overpick._integrations.optuna.history import NO_SPEC, ROUNDING, History
from overpick._integrations.optuna.storage import TRIED, stored_attrs
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import InputError

BROKEN_SEAL, UNSEALED = "broken-seal", "unsealed-search"
_BROKEN_SEAL = Diagnostic(
    BROKEN_SEAL,
    "Optuna was given values that did not come from `record`. If they include the sealed "
    "examples, the truth can be far worse than the estimate. Return and report only what `record` "
    "returns, and put any penalty into the outcomes.",
)
_UNSEALED = Diagnostic(
    UNSEALED,
    "Trials were chosen or pruned by earlier scores and no examples were sealed, so the truth can "
    "be far worse than the estimate. Score the pick on new examples, or start a sealed study.",
)
_MIXED_SEALS = Diagnostic(
    BROKEN_SEAL,
    "Some trials were scored on examples that were sealed from others, as when studies are merged, "
    "so the truth can be far worse than the estimate. Score the pick on new examples.",
)
_LEFT_BEHIND = Diagnostic(
    UNSEALED,
    "Only some of a study's trials were added to this one and no examples were sealed, so the luck "
    "of choosing them is unknown. Add all completed and pruned trials.",
)


def find_leak(history: History, trials: Sequence[FrozenTrial]) -> Diagnostic | None:
    """Why neither the seal nor a blind sampler protects the study with these trials, if so."""
    if not history.stored:
        return Diagnostic(UNSEALED, NO_SPEC)
    prunes = any(one.state == TrialState.PRUNED and one.intermediate_values for one in trials)
    if not history.spec.sealed_share:
        if prunes or any(stored_attrs(trial)["is_adaptive"] for trial in history.trials):
            return _UNSEALED
        return _LEFT_BEHIND if _lacks_trials(trials) else None
    if not history.has_one_seal():
        return _MIXED_SEALS
    # Reports steer nothing until a trial is pruned.
    told = [(trial, list(trial.intermediate_values.values())) for trial in trials if prunes]
    told += [(trial, trial.values[:1]) for trial in history.trials if _is_complete(trial)]
    return None if all(_came_from_record(*one) for one in told) else _BROKEN_SEAL


def require_same_direction(history: History) -> None:
    """Refuse a study whose objective turns the score round, as `1 - accuracy` does."""
    is_complete = [_is_complete(trial) for trial in history.trials]
    values = np.array([trial.values[0] for trial in history.trials if _is_complete(trial)])
    if not np.isfinite(values).all():
        return
    for rows in (~history.spec.sealed, slice(None)):
        if np.ptp(values + history.results(rows).scores[is_complete]) < 1e-3 * np.ptp(values):
            raise InputError(
                "The objective's value falls as the recorded score rises, so the audit would take "
                "the best trial for the worst. Return what `record` returns, and let the study's "
                "direction say which way is better."
            )


def _lacks_trials(trials: Sequence[FrozenTrial]) -> bool:
    """Whether some trial came after more trials than are here to have come before it."""
    counts = sorted(stored_attrs(one).get("n_earlier", 0) for one in trials if one.state in TRIED)
    return any(count > rank for rank, count in enumerate(counts))


def _is_complete(trial: FrozenTrial) -> bool:
    return trial.state == TrialState.COMPLETE


def _came_from_record(trial: FrozenTrial, told: list[float]) -> bool:
    values = np.array([value for value in told if not np.isnan(value)])[:, np.newaxis]
    given = stored_attrs(trial).get("values", [])
    return bool(np.isclose(values, given, ROUNDING, 0).any(axis=1).all())
