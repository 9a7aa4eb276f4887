"""One good call of each public function of the theory, and odd values to put in its place."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from overpick import Results, bounds, exact, families, overfitting, vc

TABLE = Results.from_errors(np.random.default_rng(5).random((9, 6)) < 0.4)
POINTS = [[0, 0], [1, 0], [0, 1], [0.5, 0.5]]
LABELS = [0, 1, 1, 1]

ODD_NUMBERS = [0, 1, -1, 2.5, 0.999999999999, 5e-324, 1e308, 10**6, 10**18, 10**300]
ODD_NUMBERS += [math.nan, math.inf, -math.inf, 1j, True, Fraction(1, 3), Decimal("0.25")]
ODD_NUMBERS += [np.uint8(3), np.float32(0.3), np.array(2)]
ODD_OTHERS = [None, "", "3", b"3", {}, {1: 2}, object(), int, lambda *_: None, lambda *_: math.nan]
ODD_LISTS = [
    [],
    [[]],
    [1],
    [0, 1],
    [[1, 2], [3]],
    [None, 1],
    ["1", "0"],
    [math.nan, 1],
    [2, 10**400],
]
ODD_LISTS += [np.zeros((0, 2)), np.ones((2, 2, 2)), np.zeros((4, 2)), [[1e308, -1e308]] * 4]
ODD_LISTS += [np.array(["1", "2"], object), np.ma.masked_equal([1, 0, 1, 1], 0)]
ODD_TABLES = [
    Results.from_errors([[0]]),
    Results.from_errors([[0, 1]]),
    Results.from_errors(np.zeros((9, 3))),
    Results.from_errors(np.ones((9, 1))),
    Results.from_errors([[0, 1], [1, 0]]),
    Results.from_errors([[0, 1], [math.nan, 0], [1, 1]]),
    Results.from_errors(np.eye(9), groups=np.arange(9) // 3),
    Results.from_errors(np.eye(9), weights=np.arange(1, 10)),
    Results.from_scores(np.linspace(0, 1, 18).reshape(9, 2)),
]
ODD = [*ODD_NUMBERS, *ODD_OTHERS, *ODD_LISTS, *ODD_TABLES]

_SPLIT = {"n_train": 4, "ties": "random"}
_SAMPLING = _SPLIT | {"n_splits": 20, "rng": 0, "backend": "numpy", "n_jobs": 1}
_OF_BOUNDS = _SPLIT | {"selectable": False}
_DELTA = {"delta": 0.05}
_SHAPES = {
    "two_classifiers": (2, 3, 1),
    "monotone_chain": (2, 3),
    "unimodal_chain": (2, 3),
    "unit_neighbourhood": (2, 3),
    "monotone_grid": (2, 2, 2),
    "full_layer": (2,),
    "hamming_ball": (2, 2),
    "central_slice": (2, 2),
}
CLASSES = [
    vc.Thresholds(),
    vc.Intervals(),
    vc.Boxes(2),
    vc.HalfSpaces(2),
    vc.HalfSpaces(2, offset=False),
    vc.MarginHalfSpaces(2, margin=0.1, radius=2),
    vc.Stumps(2),
    vc.StumpVotes(2, n_stumps=3),
    vc.GaussianMachines(),
]


def _combinatorial():
    yield overfitting, (TABLE, 0.1), _SAMPLING | {"uniform": False, "method": "auto"}
    yield overfitting, (TABLE, 0.1), _SAMPLING | {"learner": np.argmin, "method": "exact"}
    yield exact.one_classifier, (12, 2, 0.1), {"n_train": 4, "as_float": False}
    for name, shape in _SHAPES.items():
        ties = {} if name in ("full_layer", "central_slice") else {"ties": "random"}
        for as_float in (False, True):
            options = {"n_train": 4, "as_float": as_float} | ties
            yield getattr(exact, name), (12, *shape, 0.1), options
        yield getattr(families, name), (12, *shape), {}
    for chain in (families.split_chain, families.nonsplit_chain):
        yield chain, (12, 2, 5), {"rng": 0}
    yield families.threshold_chain, (LABELS,), {}
    yield families.nonchain, (TABLE,), {"rng": 0}
    yield families.distances, (TABLE,), {}
    yield families.describe, (TABLE,), _SPLIT | {"selectable": True}
    yield families.prefixes, (TABLE, 0.1), _SAMPLING | {"uniform": False}
    for name in ("vc_type", "union", "connectivity", "splitting_connectivity"):
        yield getattr(bounds, name), (TABLE, 0.1), _OF_BOUNDS | {"as_fraction": False}
    for name in (
        "tree",
        "similarity",
        "sokolov",
        "splitting_connectivity_sokolov",
        "sill_estimate",
    ):
        yield getattr(bounds, name), (TABLE, 0.1), _OF_BOUNDS
    yield bounds.covering, (TABLE, 0.1), _OF_BOUNDS | {"radius": 1}
    yield bounds.invert, (bounds.union, TABLE), _OF_BOUNDS | {"confidence_level": 0.5}
    options = {"selectable": False, "confidence_level": None, "method": "auto"}
    yield bounds.ladder, (TABLE, 0.1), _SAMPLING | options


def _independent():
    yield bounds.holdout, (2, 9), _DELTA
    for bound in (bounds.finite_class, bounds.relative_deviation, bounds.pac_bayes):
        yield bound, (2, 9, 3), _DELTA
    for form in ("binomial", "kl"):
        yield bounds.occam, (2, 9, 3), _DELTA | {"form": form}
    for form in ("vapnik", "notes_closed"):
        yield bounds.vc_bound, (2, 9, 3), _DELTA | {"form": form}
    yield bounds.vc_bound, (2, 9, vc.Boxes(2)), {}
    yield bounds.tail_inversion, (2, 9, 3), _DELTA | {"n_ghost": 30}
    yield bounds.ghost_size, (9, 3), _DELTA | {"expected_errors": 1}
    yield bounds.shell, (2, 9, TABLE), _DELTA
    yield bounds.rademacher, (2, 9, TABLE), _DELTA | {"rng": 0}
    yield bounds.rademacher_complexity, (TABLE,), {"n_draws": 9, "rng": 0, "n_jobs": 1}
    yield bounds.gibbs_posterior, (TABLE,), _DELTA | {"prior": np.ones(6)}
    yield bounds.sample_size, (bounds.finite_class, 3), _DELTA | {"gap": 0.2, "error_rate": 0.1}
    kinds = {"n_candidates": 3, "vc_dimension": 3, "divergence": 1, "gap": None}
    yield bounds.compare, (2, 9), _DELTA | kinds
    yield bounds.compare_table, (TABLE,), _DELTA | {"gap": None, "rng": 0, "n_jobs": 1}
    options = {"bound": bounds.vc_bound, "prior": [1, 2]}
    yield vc.structural_risk, ([3, 1], 9, [1, 2]), _DELTA | options
    yield vc.structural_risk, ([TABLE],), _SAMPLING | _DELTA | {"bound": None, "learner": None}


def _described(kind):
    def describe(*arguments, **options):
        hypotheses = kind(*arguments, **options)
        return hypotheses.dimension(), hypotheses.growth(5)

    describe.__name__ = kind.__name__
    return describe


def _geometric():
    yield vc.sauer, (9, 3), {}
    yield vc.cover, (9, 3), {"offset": True}
    yield vc.stump_dimension, (3,), {}
    yield vc.margin_dimension, (4, 3, 2), {}
    yield vc.Limits, (1, 2), {}
    for function in (vc.dimension, vc.measure):
        yield function, (TABLE,), {"time_limit": 60}
    options = {"max_points": 1, "n_tries": 1, "time_limit": 60, "rng": 0}
    yield vc.search, (DecisionTreeClassifier(max_depth=1), POINTS), options
    yield vc.svm_margin, (SVC(kernel="linear").fit(POINTS, LABELS), POINTS, LABELS), {}
    yield vc.svm_margin, (SVC(C=100).fit(POINTS, LABELS), POINTS, LABELS), {}
    yield _described(vc.Boxes), (2,), {}
    yield _described(vc.Stumps), (2,), {}
    yield _described(vc.HalfSpaces), (2,), {"offset": True}
    yield _described(vc.StumpVotes), (2,), {"n_stumps": 3}
    yield _described(vc.MarginHalfSpaces), (2,), {"margin": 0.1, "radius": 2}
    for hypotheses in CLASSES:
        points = np.array(POINTS)[:, : hypotheses.n_features]
        yield hypotheses.growth, (5,), {}
        for method in (hypotheses.labelings, hypotheses.count_labelings, hypotheses.shatter):
            yield method, (points,), {}
        yield hypotheses.classifier_for, (points, LABELS), {}
        yield hypotheses.classifier_for(points[1:2], [1]).__call__, (points,), {}
        yield hypotheses.disagreement, (points[:1], [0], points), {}
    yield vc.Stumps(2).labelings(POINTS).results, (LABELS,), {}


CALLS = [*_combinatorial(), *_independent(), *_geometric()]


def variations(arguments, options):
    """Each way to put one odd value in the place of one argument."""
    for odd in ODD:
        for place in range(len(arguments)):
            yield (*arguments[:place], odd, *arguments[place + 1 :]), options
        for name in options:
            yield arguments, options | {name: odd}
