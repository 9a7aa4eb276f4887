"""Halving searches, feature selectors and the threshold tuner."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib import parallel_config
from sklearn import metrics
from sklearn import model_selection as selection
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    HalvingGridSearchCV,
    HalvingRandomSearchCV,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from overpick import InputError
from overpick.sklearn import audit_search

X, y = make_classification(150, 5, n_informative=3, weights=[0.6], flip_y=0.2, random_state=0)
FRAME, WORDS = pd.DataFrame(X, columns=list("abcde")), np.array(["ham", "spam"])[y]
GROUPS = np.arange(150) // 5
TREE = DecisionTreeClassifier(random_state=0)
GRID = {"min_samples_leaf": [1, 2, 4], "max_features": [1, 2, 4]}
HAM_F2 = metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="ham")
SEARCHES = {
    "halving": HalvingGridSearchCV(TREE, GRID, cv=3, random_state=0),
    "halving, no refit": HalvingGridSearchCV(TREE, GRID, cv=3, refit=False, random_state=0),
    "halving by depth": HalvingRandomSearchCV(
        TREE, GRID, resource="max_depth", max_resources=9, scoring="roc_auc", cv=3, random_state=0
    ),
    "forward": SequentialFeatureSelector(GaussianNB(), cv=3),
    "forward until flat": SequentialFeatureSelector(GaussianNB(), tol=0.02, scoring=HAM_F2, cv=3),
    "backward": SequentialFeatureSelector(
        GaussianNB(), direction="backward", scoring="neg_log_loss", cv=3, n_jobs=2
    ),
    "elimination": RFECV(TREE, cv=3),
    "elimination in twos": RFECV(LogisticRegression(), step=2, scoring="roc_auc", cv=3),
    "threshold": TunedThresholdClassifierCV(GaussianNB(), thresholds=9, cv=3),
    "threshold for ham": TunedThresholdClassifierCV(
        LogisticRegression(), scoring=HAM_F2, thresholds=5, store_cv_results=True
    ),
    "threshold, held out": TunedThresholdClassifierCV(
        GaussianNB(), thresholds=9, cv=0.4, refit=False, random_state=0
    ),
}


def state_of(search):
    """Everything but timings."""
    state = {name: one for name, one in vars(search).items() if name != "refit_time_"}
    table = state.pop("cv_results_", {})
    state |= {f"cv_results_[{key}]": one for key, one in table.items() if "time" not in key}
    return {name: repr(one).split(" at 0x")[0] for name, one in state.items()}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_is_left_as_its_own_fit_leaves_it(name):
    with parallel_config("threading"):
        found = audit_search(search := clone(SEARCHES[name]), FRAME, WORDS, n_splits=200, rng=0)
        assert state_of(search) == state_of(clone(search).fit(FRAME, WORDS))
    assert ("built from scores" in found.assumption) == isinstance(
        search, SequentialFeatureSelector
    )
    assert b"overpick" not in pickle.dumps(search)
    assert found.interval[0] < found.estimate < found.interval[1]


@pytest.mark.parametrize("name", ["halving", "forward", "elimination", "threshold"])
@pytest.mark.parametrize("is_routed", [False, True])
def test_groups_reach_the_splitter_and_the_audit(name, is_routed):
    search = clone(SEARCHES[name]).set_params(cv=selection.GroupKFold(3))
    with sklearn.config_context(enable_metadata_routing=is_routed):
        assert audit_search(search, X, y, groups=GROUPS, n_splits=200).results.n_groups == 30


@pytest.mark.parametrize("name", ["forward", "forward until flat", "backward"])
def test_a_selector_s_winner_is_the_set_that_it_kept(name):
    with parallel_config("threading"):
        found = audit_search(search := clone(SEARCHES[name]), FRAME, WORDS, n_splits=200)
    kept = search.transform(FRAME)
    scores = cross_val_score(search.estimator, kept, WORDS, cv=3, scoring=search.scoring)
    assert found.score == pytest.approx(scores.mean())
    line, names = [found.winner], found.results.names
    while parents := found.results._parents[names.index(line[-1])]:
        line += parents
    is_changed = search.support_ == (search.direction == "forward")
    assert sorted(name[-1] for name in line) == list(FRAME.columns[is_changed])


def test_elimination_is_audited_for_each_number_of_features():
    found = audit_search(search := RFECV(Ridge()), X[:, 1:], X[:, 0] + y, n_splits=200)
    assert found.results.scores == pytest.approx(search.cv_results_["mean_test_score"])
    assert found.winner == f"n_features={search.n_features_}"


@pytest.mark.parametrize("name", ["threshold", "threshold for ham"])
def test_a_threshold_s_score_against_a_classifier_fixed_at_it(name):
    found = audit_search(search := clone(SEARCHES[name]), X, WORDS, n_splits=200)
    positive = "ham" if "ham" in name else None
    fixed = FixedThresholdClassifier(
        search.estimator, threshold=search.best_threshold_, pos_label=positive
    )
    scores = cross_val_score(fixed, X, WORDS, scoring=search.scoring, cv=search.cv)
    assert found.score == pytest.approx(scores.mean())


def test_a_threshold_for_a_fitted_classifier():
    model = GaussianNB().fit(X[:50], y[:50])
    search = TunedThresholdClassifierCV(model, cv="prefit", refit=False, thresholds=9)
    found = audit_search(search, X[50:], y[50:], n_splits=200)
    assert found.score == pytest.approx(search.best_score_)
    assert found.results.se_inflation == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_early_rounds_of_halving_land_on_their_own_examples(n_jobs):
    class Echo(Ridge):
        def predict(self, X):
            return X[:, 0] + self.alpha

    rows = np.arange(200.0)
    search = HalvingGridSearchCV(Echo(), {"alpha": np.arange(9) / 10}, cv=2, n_jobs=n_jobs)
    found = audit_search(search, rows[:, None], rows, n_splits=200)
    assert (found.winner_index, found.score) == (search.best_index_, search.best_score_)
    results = found.results
    early = results.predictions["alpha=0.5 (round 1)"]
    assert 0 < (is_tested := ~np.isnan(early)).sum() <= search.n_resources_[0]
    assert early[is_tested] == pytest.approx(results.rows[is_tested] + 0.5)


def test_a_threshold_is_not_audited_by_a_ranking():
    with pytest.raises(InputError, match="metric of labels"):
        audit_search(clone(SEARCHES["threshold"]), X, y, metric="roc_auc")
