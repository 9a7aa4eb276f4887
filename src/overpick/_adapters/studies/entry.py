"""`audit_study`: what the best trial of an Optuna study will really score."""

from collections.abc import Iterator
from dataclasses import replace

from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from overpick._adapters.studies.doubts import doubt_about, require_same_direction
from overpick._adapters.studies.log import Log, constraints_of
from overpick._adapters.studies.storage import kept_by
from overpick._audit.entry import audit
from overpick._audit.result import Audit
from overpick._results.checks import InputError
from overpick._results.seeds import Rng


def audit_study(
    study: Study,
    *,
    winner: str | int | FrozenTrial | None = None,
    baseline: str | int | FrozenTrial | None = None,
    confidence_level: float = 0.95,
    n_splits: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Audit:
    """Say what the best trial will score on new examples, from the results that `record` kept.

    If examples were sealed, the estimate and interval rest on them, and hold whatever the sampler
    and pruner did. Audit once, at the end: to search on, or to change the pick, because of what an
    audit said lets the sealed examples into the search. Trials are named "trial 0", "trial 1", ...

    Parameters
    ----------
    study
        A study whose objective called `record`. Trials that violate a constraint are left out.
    winner
        The trial to audit, or its name or number. By default `study.best_trial`, or with several
        objectives the best on the first.
    baseline
        The trial to measure the gain from, or its name or number. It need not be feasible.
    confidence_level, n_splits, rng, n_jobs
        As in `overpick.audit`.

    Returns
    -------
    Audit
        Its `results` hold the examples that the search saw.

    Examples
    --------
    >>> import numpy as np, optuna
    >>> from overpick.optuna import record
    >>> coin_flips = np.random.default_rng(0).random((10, 400)) < 0.5
    >>> study = optuna.create_study(direction="maximize")
    >>> study.optimize(lambda trial: record(trial, coin_flips[trial.number]), 10)
    >>> found = audit_study(study, rng=0)
    >>> found.winner == f"trial {study.best_trial.number}", found.fresh_examples
    (True, 100)
    """
    if not isinstance(study, Study):
        raise InputError(f"study must be an Optuna study, not {study!r}.")
    trials = study.get_trials(deepcopy=False)
    log = Log.of(study, trials)
    if log is None or not log.has_completed:
        raise InputError(
            "The study has no completed trial with results. End the objective with "
            "`return overpick.optuna.record(trial, outcomes)`."
        )
    require_same_direction(log)
    doubt = doubt_about(log, trials)
    is_sealed = bool(log.layout.sealed.any()) and doubt is None
    pick = log.name_of(_best(study, log) if winner is None else winner, "winner")
    base = None if baseline is None else log.name_of(baseline, "baseline")

    def audit_of(some: Log, base: str | None) -> Audit:
        results = some.results(~log.layout.sealed if is_sealed else slice(None))
        return audit(
            results.with_notes(*_notes(study, len(log.trials) - len(some.trials), is_sealed)),
            winner=pick,
            baseline=base,
            fresh=some.results(log.layout.sealed) if is_sealed else None,
            fixed_candidates=doubt is None,
            confidence_level=confidence_level,
            n_splits=n_splits,
            rng=rng,
            n_jobs=n_jobs,
        )

    candidates = log.feasible(also=[pick])
    if base is None or base in candidates.names:
        found = audit_of(candidates, base)
    else:  # an infeasible baseline has a gain measured from it, but cannot be a contender
        gain = audit_of(log.feasible(also=[pick, base]), base).gain
        found = replace(audit_of(candidates, None), gain=gain)
    return found if doubt is None else replace(found, diagnostics=(doubt, *found.diagnostics))


def _best(study: Study, log: Log) -> FrozenTrial:
    if not log.feasible().has_completed:
        raise InputError(
            "Every completed trial with results violates a constraint. Run more trials, or name "
            "the one to audit as winner."
        )
    if len(study.directions) == 1:
        return study.best_trial
    sign = 1 if log.layout.settings["maximize"] else -1
    return max(study.best_trials, key=lambda trial: sign * trial.values[0])


def _notes(study: Study, n_infeasible: int, is_sealed: bool) -> Iterator[str]:
    completed = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    if n_silent := sum(not kept_by(trial) for trial in completed):
        yield (
            f"{n_silent:,} completed trial{'s' * (n_silent > 1)} recorded nothing; the audit "
            "assumes that no score of these examples came from there."
        )
    if n_infeasible:
        yield f"Left out {n_infeasible:,} infeasible trial{'s' * (n_infeasible > 1)}."
    if is_sealed and len(study.directions) > 1:
        yield "The audit assumes that the other objectives are no scores of the sealed examples."
    if is_sealed and any(map(constraints_of, completed)):
        yield "The audit assumes that the constraints are no scores of the sealed examples."
