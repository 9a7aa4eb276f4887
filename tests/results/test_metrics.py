from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from overpick import InputError, Results
from overpick._data.access import packed_errors
from overpick._data.metrics.registry import METRICS
from overpick._data.table import evaluate

ORACLES = {
    "accuracy": ("classes", sk.accuracy_score),
    "balanced_accuracy": ("classes", sk.balanced_accuracy_score),
    "f1": ("binary", sk.f1_score),
    "f1_macro": ("classes", partial(sk.f1_score, average="macro")),
    "f1_weighted": ("classes", partial(sk.f1_score, average="weighted")),
    "precision": ("binary", sk.precision_score),
    "precision_macro": ("classes", partial(sk.precision_score, average="macro")),
    "recall": ("binary", sk.recall_score),
    "recall_macro": ("classes", partial(sk.recall_score, average="macro")),
    "mcc": ("classes", sk.matthews_corrcoef),
    "roc_auc": ("probability", sk.roc_auc_score),
    "average_precision": ("probability", sk.average_precision_score),
    "log_loss": ("probability", sk.log_loss),
    "brier": ("probability", sk.brier_score_loss),
    "squared_error": ("real", sk.mean_squared_error),
    "root_squared_error": ("real", sk.root_mean_squared_error),
    "absolute_error": ("real", sk.mean_absolute_error),
    "r2": ("real", sk.r2_score),
    "absolute_percentage_error": ("positive", sk.mean_absolute_percentage_error),
    "squared_log_error": ("positive", sk.mean_squared_log_error),
    "poisson_deviance": ("positive", sk.mean_poisson_deviance),
    "gamma_deviance": ("positive", sk.mean_gamma_deviance),
}
MULTICLASS = {
    "roc_auc_ovr": partial(sk.roc_auc_score, multi_class="ovr"),
    "roc_auc_ovo": partial(sk.roc_auc_score, multi_class="ovo"),
    "average_precision_ovr": sk.average_precision_score,
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def problem(kind, rng, n=40):
    if kind == "positive":
        return rng.lognormal(size=(n, 3)), rng.lognormal(size=n)
    if kind == "real":
        truth = rng.normal(size=n)
        return truth[:, None] + rng.normal(size=(n, 3)), truth
    n_classes = 4 if kind == "classes" else 2
    truth = rng.permutation(np.arange(n) % n_classes)
    if kind == "probability":
        return (0.3 * truth[:, None] + 0.7 * rng.random((n, 3))).round(1), truth
    guesses = rng.integers(n_classes + (kind == "classes"), size=(n, 3))
    table = np.where(rng.random((n, 3)) < 0.6, truth[:, None], guesses)
    table[:, 2] = 0  # a constant predictor leaves precision and correlation undefined
    return table, truth


@pytest.mark.parametrize("metric", tuple(ORACLES))
@pytest.mark.parametrize("seed", range(3))
def test_scores_against_scikit_learn(metric, seed):
    rng = np.random.default_rng(seed)
    kind, oracle = ORACLES[metric]
    table, truth = problem(kind, rng)
    weights = rng.random(len(truth)) if seed else None
    expected = [oracle(truth, column, sample_weight=weights) for column in table.T]
    results = Results.from_predictions(table, truth, metric, weights=weights)
    assert results.scores == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", tuple(ORACLES))
def test_folds_and_gaps_against_scikit_learn(metric):
    rng = np.random.default_rng(5)
    kind, oracle = ORACLES[metric]
    table, truth = problem(kind, rng, 90)
    folds = rng.integers(3, size=90)
    table = np.where(rng.random(table.shape) < 0.1, np.nan, table)
    expected = [
        np.mean([oracle(truth[rows], column[rows]) for rows in seen])
        for column in table.T
        for seen in [[(folds == fold) & ~np.isnan(column) for fold in range(3)]]
    ]
    results = Results.from_predictions(table, truth, metric, folds=folds)
    assert results.scores == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", tuple(ORACLES))
def test_influence_against_finite_differences(metric):
    kind, oracle = ORACLES[metric]
    table, truth = problem(kind, np.random.default_rng(7), 16)
    results = Results.from_predictions(table, truth, metric)
    step, column = 1e-6, table[:, 0]
    nudged = [oracle(truth, column, sample_weight=1 + step * row) for row in np.eye(16)]
    slopes = (np.array(nudged) - oracle(truth, column)) / step
    assert evaluate(results, slice(0, 1)).influence[:, 0] == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize(
    ("metric", "oracle"), [("log_loss", sk.log_loss), ("brier", sk.brier_score_loss)]
)
def test_a_probability_per_class_against_scikit_learn(metric, oracle):
    rng = np.random.default_rng(1)
    truth, table = rng.choice(["a", "b", "c"], 30), rng.dirichlet([1, 1, 1], (30, 2))
    expected = [oracle(truth, table[:, j]) for j in range(2)]
    assert Results.from_predictions(table, truth, metric).scores == pytest.approx(expected)


@given(st.integers(0, 1000), st.sampled_from(tuple(ORACLES)))
def test_counting_gaps_as_wrong_never_beats_the_full_table(seed, metric):
    rng = np.random.default_rng(seed)
    kind = ORACLES[metric][0]
    table, truth = problem("binary" if kind == "classes" else kind, rng)
    gapped = np.where(rng.random(table.shape) < 0.3, np.nan, table)[:, :2]
    own = Results.from_predictions(gapped, truth, metric)
    failed = Results.from_predictions(gapped, truth, metric, missing="wrong")
    sign = 1 if own.greater_is_better else -1
    assert (sign * failed.scores <= sign * own.scores + 1e-12).all()


def test_every_metric_has_an_oracle():
    assert {*ORACLES, *MULTICLASS} == set(METRICS)


@pytest.mark.parametrize("metric", MULTICLASS)
def test_areas_for_several_classes_against_scikit_learn(metric):
    rng = np.random.default_rng(1)
    truth, table = rng.integers(3, size=40), rng.dirichlet([1, 1, 1], (40, 2))
    results = Results.from_predictions(table, truth, metric)
    assert results.scores == pytest.approx([MULTICLASS[metric](truth, table[:, j]) for j in (0, 1)])
    assert results.n_examples == 40


def test_text_labels_need_the_positive_one_named():
    table, truth = {"a": ["spam", "spam", "ham", None]}, ["spam", "ham", "ham", "spam"]
    with pytest.raises(InputError, match="positive_label"):
        Results.from_predictions(table, truth, "f1")
    results = Results.from_predictions(table, truth, "precision", positive_label="spam")
    assert results.scores == [0.5]


def test_tolerance_gives_a_table_for_the_theory():
    results = Results.from_predictions([[1.0, 1.4], [2.5, 2.0]], [1.0, 2.0], tolerance=0.5)
    assert packed_errors(results).unpack().tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize(
    ("table", "truth", "options", "message"),
    [
        ([0.2, 0.9], [0, 1], {}, "not a class label"),
        (["0", "1"], [0, 1], {}, "not among the true labels"),
        ([0.2, 0.9], [0.1, 1.0], {}, "continuous"),
        ([0.2, 1.9], [0, 1], {"metric": "log_loss"}, "Row 1 .* not a probability"),
        ([0.2, 0.9], [1, 1], {"metric": "roc_auc"}, "two classes"),
        ([0, 1], [0, 1, 1], {}, "y_true must hold one value"),
        ([0, 1], [0, 1], {"metric": "bleu"}, "one of accuracy"),
        ([0, 1], [0, 1], {"metric": "r2", "tolerance": 1}, "tolerance"),
    ],
)
def test_mistakes_are_named(table, truth, options, message):
    with pytest.raises(InputError, match=message):
        Results.from_predictions(table, truth, **options)
