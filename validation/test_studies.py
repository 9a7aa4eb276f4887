"""`audit_study` against the true score of the best trial."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
import optuna
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier

from overpick.optuna import audit_study, record, stop_when_flat
from validation.harness import LEAST_COVERAGE, REPEATS, publish, repeated


def weights_of(trial):
    return np.array([trial.suggest_float(f"w{i}", -1, 1) for i in range(10)])


def linear_weights(rng, record, n=100, is_pruned=False):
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


def ridge_penalties(rng, record):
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


DEPTHS, RATES, MOST_TREES = range(1, 6), (0.03, 0.1, 0.3, 0.8), 60


@cache
def boosted_population():
    """Right and wrong on 10,000 examples, by depth, learning rate and number of trees."""
    X, y = make_classification(10_400, n_informative=8, flip_y=0.2, random_state=0)
    correct = {}
    for depth, rate in product(DEPTHS, range(len(RATES))):
        model = GradientBoostingClassifier(
            learning_rate=RATES[rate], n_estimators=MOST_TREES, max_depth=depth, max_features=5
        )
        model.set_params(random_state=0).fit(X[:400], y[:400])
        correct[depth, rate] = np.array(list(model.staged_predict(X[400:]))) == y[400:]
    return correct


def boosting(rng, record):
    rows = rng.integers(10_000, size=200)

    def correct(trial):
        depth = trial.suggest_int("depth", min(DEPTHS), max(DEPTHS))
        stages = boosted_population()[depth, trial.suggest_int("rate", 0, len(RATES) - 1)]
        return stages[trial.suggest_int("trees", 5, MOST_TREES) - 1]

    return lambda trial: record(trial, correct(trial)[rows]), lambda trial: correct(trial).mean()


@dataclass
class Setting:
    problem: Callable
    n_trials: int
    n_studies: int
    sealed_share: float | None = None
    direction: str = "maximize"
    sampler: type = optuna.samplers.TPESampler
    stops: bool = False

    def errors(self, rng):
        """Of the best value, the estimate and the interval's ends."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        objective, truth = self.problem(rng, partial(record, sealed_share=self.sealed_share))
        sampler = self.sampler(seed=int(rng.integers(2**31)))
        study = optuna.create_study(direction=self.direction, sampler=sampler)
        study.optimize(objective, self.n_trials, callbacks=[stop_when_flat()] if self.stops else [])
        found = audit_study(study, rng=rng, n_jobs=1)
        assert not found.at_most
        best = study.best_trial
        return np.array([best.value, found.estimate, *found.interval]) - truth(best)


pruned_weights = partial(linear_weights, n=200, is_pruned=True)
SETTINGS = {
    "Boosting, 200 examples, 20 trials": Setting(boosting, 20, 150),
    "Boosting, no seal": Setting(boosting, 20, 150, 0),
    "Weights, 100 examples, 80 trials": Setting(linear_weights, 80, 50),
    "Weights, no seal": Setting(linear_weights, 80, 50, 0),
    "Weights, 200, pruned and stopped": Setting(pruned_weights, 60, 40, stops=True),
    "Weights, pruned and stopped, no seal": Setting(pruned_weights, 60, 40, 0, stops=True),
    "Cross-validated ridge, 120, 30 trials": Setting(ridge_penalties, 30, 40, None, "minimize"),
    "Weights, random sampler, 100, 50 trials": Setting(
        linear_weights, 50, 100, sampler=optuna.samplers.RandomSampler
    ),
}


def test_studies_against_the_best_trial():
    rows, undercovered, no_better = [], [], []
    for name, setting in SETTINGS.items():
        n = min(setting.n_studies, REPEATS)
        best, estimate, low, high = repeated(setting.errors, f"studies {name}", n).T
        n_covered = np.count_nonzero((low <= 0) & (high >= 0))
        if stats.binom.cdf(n_covered, n, LEAST_COVERAGE / 100) < 0.05:
            undercovered.append(name)
        before, after = (np.sqrt(np.mean(errors**2)) for errors in (best, estimate))
        # Cross-validation's own noise outweighs the luck, so there only coverage is promised.
        if after >= before and setting.problem is not ridge_penalties:
            no_better.append(name)
        figures = f"{best.mean():+.3f}", f"{estimate.mean():+.3f}", f"{before:.3f}", f"{after:.3f}"
        rows.append([name, *figures, f"{n_covered} of {n}", f"{np.median(high - low):.3f}"])
    header = ["Study", "Bias: best value", "Audit", "RMSE: best value", "Audit", "Covered", "Width"]
    publish("studies", header, rows)
    assert (undercovered, no_better) == ([], [])
