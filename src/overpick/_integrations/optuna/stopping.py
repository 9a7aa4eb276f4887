"""An Optuna callback that stops a study once more trials only add luck."""

from collections.abc import Callable

from optuna.study import Study
from optuna.trial import FrozenTrial

from overpick._api.audit import audit
from overpick._data.results import Results
from overpick._integrations.optuna.history import History
from overpick._util.checks import real_number, whole_number

_CHECKS_PER_PATIENCE = 4
_DRAWS = 500  # enough for an estimate, which is a mean over them


def stop_when_flat(
    patience: int = 20, *, min_gain: float = 0.0
) -> Callable[[Study, FrozenTrial], None]:
    """Make a callback for `study.optimize` that stops when the expected score has stopped rising.

    The best value so far rises for as long as a search runs, by luck if by nothing else. The
    expected score has that luck taken off. The callback never reads sealed examples, so the final
    audit stays valid, and it keeps no state, so it serves resumed and parallel studies.

    Parameters
    ----------
    patience : int, default 20
        How many trials back to compare with. The comparison is made four times in that many.
    min_gain : float, default 0.0
        The rise over those trials, in units of the score, that is too small to go on for.

    Returns
    -------
    callable
        To be listed in `callbacks`. It compares feasible trials only.

    Examples
    --------
    >>> import numpy as np, optuna
    >>> from overpick.optuna import record
    >>> study = optuna.create_study(direction="maximize")
    >>> correct = np.arange(100) < 80
    >>> study.optimize(lambda trial: record(trial, correct), 50, callbacks=[stop_when_flat(4)])
    >>> len(study.trials)
    8
    """
    patience, min_gain = whole_number("patience", patience, 1), real_number("min_gain", min_gain)
    period = max(patience // _CHECKS_PER_PATIENCE, 1)

    def callback(study: Study, trial: FrozenTrial) -> None:
        if (trial.number + 1) % period:
            return
        trials = [one for one in study.get_trials(deepcopy=False) if one.state.is_finished()]
        # The first trials of most samplers are random, and say little of what is to come.
        if len(trials) < 2 * patience:
            return
        histories = [History.of(study, some) for some in (trials[:-patience], trials)]
        feasible = [history.feasible() for history in histories if history is not None]
        if sum(history.has_completed for history in feasible) < 2:
            return
        before, after = (_expected(history.results(~history.spec.sealed)) for history in feasible)
        if after - before <= min_gain:
            study.stop()

    return callback


def _expected(results: Results) -> float:
    """The estimate, signed so that higher is better. One seed keeps two estimates comparable."""
    estimate = audit(results, fixed_candidates=True, n_splits=_DRAWS, rng=0).estimate
    return estimate if results.greater_is_better else -estimate
