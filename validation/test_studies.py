"""`audit_study` against the true score of the best trial."""

import numpy as np
import optuna

from overpick import audit
from overpick.optuna import audit_study, record, stop_when_flat
from validation.harness import publish

N_STUDIES = 150
LEAST_COVERAGE = 0.93


def weights_of(trial):
    return np.array([trial.suggest_float(f"w{i}", -1, 1) for i in range(10)])


def linear_weights(rng, n=100, is_pruned=False):
    """Ten weights of a classifier, set by the study itself: nothing overfits more readily."""
    slope = np.linspace(1, 0, 10) / 4
    X = rng.normal(size=(n, 10))
    is_positive = X @ slope + rng.normal(size=n) > 0

    def objective(trial):
        correct = (X @ weights_of(trial) > 0) == is_positive
        if is_pruned:
            record(trial, np.where(np.arange(n) < n / 2, correct, np.nan), step=0)
            if trial.should_prune():
                raise optuna.TrialPruned
        return record(trial, correct)

    def truth(trial):
        weights = weights_of(trial)
        cosine = weights @ slope / np.sqrt(weights @ weights * (1 + slope @ slope))
        return 0.5 + np.arcsin(cosine) / np.pi  # Sheppard's formula

    return objective, truth


def ridge_penalties(rng):
    """A penalty for each of ten features, by five-fold cross-validation, then refitted."""
    slope = np.linspace(0.6, 0, 10) ** 2
    X = rng.normal(size=(120, 10))
    y = X @ slope + rng.normal(size=120)
    folds = np.arange(120) % 5

    def fit(penalties, rows):
        return np.linalg.solve(X[rows].T @ X[rows] + np.diag(penalties), X[rows].T @ y[rows])

    def objective(trial):
        penalties = 10 ** (1.5 + 2.5 * weights_of(trial))
        fits = np.array([fit(penalties, folds != fold) for fold in range(5)])
        return record(trial, (X * fits[folds]).sum(axis=1), y, metric="squared_error", n_folds=5)

    def truth(trial):
        return 1 + np.square(fit(10 ** (1.5 + 2.5 * weights_of(trial)), folds >= 0) - slope).sum()

    return objective, truth


def pruned_weights(rng):
    return linear_weights(rng, 200, is_pruned=True)


TPE, RANDOM = optuna.samplers.TPESampler, optuna.samplers.RandomSampler
STUDIES = {
    # problem, direction, sampler, most trials, callbacks
    "TPE, 100 examples, 100 trials": (linear_weights, "maximize", TPE, 100, []),
    "TPE, 200, pruned and stopped": (pruned_weights, "maximize", TPE, 60, [stop_when_flat()]),
    "TPE, cross-validated ridge, 120, 40 trials": (ridge_penalties, "minimize", TPE, 40, []),
    "Random, 100, 50 trials": (linear_weights, "maximize", RANDOM, 50, []),
}


def one_study(problem, direction, sampler, n_trials, callbacks, rng):
    """Errors of the best value, the estimate and the interval's ends, with and without the seal."""
    objective, truth = problem(rng)
    study = optuna.create_study(direction=direction, sampler=sampler(seed=int(rng.integers(2**31))))
    study.optimize(objective, n_trials, callbacks=callbacks)
    result = audit_study(study, rng=rng)
    unsealed = audit(result.results, winner=result.winner, fixed_candidates=True, rng=rng)
    values = [study.best_value, result.estimate, *result.interval, *unsealed.interval]
    return np.array(values) - truth(study.best_trial)


def covered(low, high):
    return np.mean((low <= 0) & (high >= 0))


def test_studies_against_the_best_trial():
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    coverages = []

    def rows():
        for number, (name, study) in enumerate(STUDIES.items()):
            streams = np.random.default_rng([43, number]).spawn(N_STUDIES)
            best, estimate, low, high, *unsealed = np.transpose(
                [one_study(*study, rng) for rng in streams]
            )
            coverages.append(covered(low, high))
            biases = (f"{errors.mean():+.3f}" for errors in (best, estimate))
            shares = (f"{share:.1%}" for share in (coverages[-1], covered(*unsealed)))
            yield name, *biases, *shares, f"{np.median(high - low):.3f}"

    header = ["Study", "Bias: best value", "Audit", "Covered", "Covered without the seal", "Width"]
    publish("studies", header, rows())
    assert min(coverages) >= LEAST_COVERAGE
