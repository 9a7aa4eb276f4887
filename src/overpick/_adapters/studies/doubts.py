"""Checks that Optuna was steered by nothing but what `record` gave it."""

from collections.abc import Sequence

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from overpick._adapters.studies.log import Log
from overpick._adapters.studies.storage import kept_by
from overpick._audit.diagnostics import BROKEN_SEAL, UNSEALED
from overpick._results.checks import InputError
from overpick._results.diagnostic import Diagnostic

_ROUNDING = 1e-6  # a value may have passed through single precision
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


def doubt_about(log: Log, trials: Sequence[FrozenTrial]) -> Diagnostic | None:
    """Why neither the seal nor a blind sampler protects the study with these trials, if so."""
    entries, share = [kept_by(trial) for trial in log.trials], log.layout.sealed_share
    prunes = any(one.state == TrialState.PRUNED and one.intermediate_values for one in trials)
    if not share:
        return _UNSEALED if prunes or any(entry["is_adaptive"] for entry in entries) else None
    # Reports steer nothing until a trial is pruned.
    told = [(trial, list(trial.intermediate_values.values())) for trial in trials if prunes]
    told += [(trial, trial.values[:1]) for trial in log.trials if _is_complete(trial)]
    is_shared = all(entry["sealed_share"] == share for entry in entries)
    return None if is_shared and all(_came_from_record(*one) for one in told) else _BROKEN_SEAL


def require_same_direction(log: Log) -> None:
    """Refuse a study whose objective turns the score round, as `1 - accuracy` does."""
    is_complete = [_is_complete(trial) for trial in log.trials]
    values = np.array([trial.values[0] for trial in log.trials if _is_complete(trial)])
    if not np.isfinite(values).all():
        return
    for rows in (~log.layout.sealed, slice(None)):
        if np.ptp(values + log.results(rows).scores[is_complete]) < 1e-3 * np.ptp(values):
            raise InputError(
                "The objective's value falls as the recorded score rises, so the audit would take "
                "the best trial for the worst. Return what `record` returns, and let the study's "
                "direction say which way is better."
            )


def _is_complete(trial: FrozenTrial) -> bool:
    return trial.state == TrialState.COMPLETE


def _came_from_record(trial: FrozenTrial, told: list[float]) -> bool:
    values = np.array([value for value in told if not np.isnan(value)])[:, np.newaxis]
    given = kept_by(trial).get("values", [])
    return bool(np.isclose(values, given, _ROUNDING, 0).any(axis=1).all())
