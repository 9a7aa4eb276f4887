"""The pictures of MIT 6.867, lecture 13, computed: the gap, the growth function and shattering."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._theory.experiments.conclusion import Conclusion, judge
from overpick._theory.iid.arguments import Floats
from overpick._theory.vc.axis_aligned import Intervals, Stumps, Thresholds
from overpick._theory.vc.counting import stump_dimension
from overpick._theory.vc.evidence import Labeling
from overpick._theory.vc.linear import HalfSpace, HalfSpaces, MarginHalfSpaces
from overpick._theory.vc.points import Points
from overpick._theory.vc.protocol import HypothesisClass, every_labeling
from overpick._util.seeds import Rng, generator

_SOURCE = "6.867 notes"
_N_RUNS = 200
_N_EXAMPLES, _N_FEATURES = 80, 20  # each is held here while the other varies
_FEATURE_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 20, 25, 30, 40, 50, 60)
_SAMPLE_SIZES = (25, 35, 50, 80, 125, 200, 350, 600, 1000)
_SCALES = 1 / np.arange(1, _FEATURE_COUNTS[-1] + 1)  # later features say less about the label
_NOISE = 0.5
# For each setting: the strength of the signal, and the ridge penalty.
_SETTINGS = {"Learnable labels": (1, 0), "Random labels": (0, 0), "Regularised": (1, 3)}
_GROWING: dict[str, HypothesisClass] = {
    "half-spaces in 5 dimensions": HalfSpaces(5),
    "lines in the plane": HalfSpaces(2),
    "intervals": Intervals(),
    "thresholds": Thresholds(),
}
_MOST_POINTS = 14
_TRIANGLE = np.array([[-1, -0.6], [1, -0.6], [0, 1.0]])
_FOUR_POINTS = (
    np.array([[-0.8, -0.8], [0.8, -0.8], [-0.8, 0.8], [0.8, 0.8]]),
    np.vstack([_TRIANGLE, [0, -0.05]]),
)


class ErrorCurve(NamedTuple):
    """Mean training and true error of a least-squares classifier, as one thing varies."""

    at: tuple[int, ...]
    train: Floats
    true: Floats

    @property
    def gap(self) -> Floats:
        return self.true - self.train


class GrowthCurve(NamedTuple):
    """A growth function from one point on, beside the labelings counted on random points."""

    dimension: int
    closed_form: list[int]
    counted: list[int]


class Labelled(NamedTuple):
    """Labelled points, and a line that separates them if there is one."""

    points: Points
    labels: Labeling
    line: HalfSpace | None


@dataclass(frozen=True)
class Notes:
    """The data of the pictures. Error curves are keyed by their setting."""

    n_examples: int
    n_features: int
    by_features: dict[str, ErrorCurve]
    by_examples: dict[str, ErrorCurve]
    growth: dict[str, GrowthCurve]
    three_points: list[Labelled]
    four_points: list[Labelled]

    @property
    def conclusions(self) -> tuple[Conclusion, ...]:
        return (*_on_the_gap(self), *_on_shattering(self), *_misprints())


def run(rng: Rng = None) -> Notes:
    """Simulate the gap with a known true error, and count and shatter exactly."""
    random, lines = generator(rng), HalfSpaces(2)
    by_features, by_examples = {}, {}
    for setting, (signal, penalty) in _SETTINGS.items():
        errors = [_errors(_N_EXAMPLES, d, signal, penalty, random) for d in _FEATURE_COUNTS]
        by_features[setting] = ErrorCurve(_FEATURE_COUNTS, *np.transpose(errors))
        errors = [_errors(n, _N_FEATURES, signal, penalty, random) for n in _SAMPLE_SIZES]
        by_examples[setting] = ErrorCurve(_SAMPLE_SIZES, *np.transpose(errors))
    growth = {name: _growth(hypotheses, random) for name, hypotheses in _GROWING.items()}
    three = [_labelled(_TRIANGLE, labels) for labels in every_labeling(3)]
    four = [
        _labelled(points, np.array(lines.shatter(points).impossible)) for points in _FOUR_POINTS
    ]
    return Notes(_N_EXAMPLES, _N_FEATURES, by_features, by_examples, growth, three, four)


def _errors(
    n: int, n_features: int, signal: float, penalty: float, random: np.random.Generator
) -> tuple[float, float]:
    """Features are Gaussian and the label is the sign of their noisy sum, used or not."""
    scales = _SCALES[:n_features]
    unseen = math.hypot(_NOISE, *(signal * _SCALES[n_features:]))
    X = random.normal(size=(_N_RUNS, n, n_features)) * scales
    y = np.sign(
        signal * X.sum(axis=2, keepdims=True) + unseen * random.normal(size=(_N_RUNS, n, 1))
    )
    weights = np.linalg.solve(X.mT @ X + penalty * np.eye(n_features), X.mT @ y)
    # Two Gaussians differ in sign with a probability of their angle over pi.
    direction = weights[:, :, 0] * scales
    lengths = np.linalg.norm(direction, axis=1) * math.hypot(unseen, *(signal * scales))
    true = np.arccos(signal * direction @ scales / lengths) / math.pi
    return float((X @ weights * y <= 0).mean()), float(true.mean())


def _growth(hypotheses: HypothesisClass, random: np.random.Generator) -> GrowthCurve:
    points = random.normal(size=(_MOST_POINTS, hypotheses.n_features or 1))
    sizes = range(1, _MOST_POINTS + 1)
    closed_form = [int(hypotheses.growth(n).upper) for n in sizes]
    counted = [len(hypotheses.labelings(points[:n])) for n in sizes]
    return GrowthCurve(int(hypotheses.dimension().upper), closed_form, counted)


def _labelled(points: Points, labels: NDArray[np.generic]) -> Labelled:
    return Labelled(points, tuple(map(int, labels)), HalfSpaces(2).solve(points, labels != 0))


def _on_the_gap(notes: Notes) -> list[Conclusion]:
    real, noise, ridge = notes.by_features.values()
    more = next(iter(notes.by_examples.values()))
    with_features = f"It goes from {real.gap[0]:.1%} with 1 feature to {real.gap[-1]:.1%} with 60."
    with_examples = f"It goes from {more.gap[0]:.1%} on 25 examples to {more.gap[-1]:.1%} on 1,000."
    fitted = (
        f"The training error falls from {noise.train[0]:.1%} to {noise.train[-1]:.1%}, while the "
        f"true error stays at {noise.true[-1]:.1%}."
    )
    cut = (
        f"With 60 features a ridge penalty takes it from {real.gap[-1]:.1%} to {ridge.gap[-1]:.1%}."
    )
    claims = {
        "The gap grows with complexity.": (real.gap[-1] > real.gap[0], with_features),
        "The gap shrinks with more examples.": (more.gap[-1] < more.gap[0], with_examples),
        "On random labels, complexity only fits noise.": (noise.gap[-1] > noise.gap[0], fitted),
        "Regularisation makes the gap smaller.": (ridge.gap[-1] < real.gap[-1], cut),
    }
    return [judge(_SOURCE, claim, finding) for claim, finding in claims.items()]


def _on_shattering(notes: Notes) -> list[Conclusion]:
    leaves = []
    for name, (dimension, _, counted) in notes.growth.items():
        full = [n for n, count in enumerate(counted, 1) if count == 2**n]
        leaves.append((max(full) == dimension, f"For {name} it is 2^n up to n = {max(full)}."))
    n_three = sum(case.line is not None for case in notes.three_points)
    n_four = max(HalfSpaces(2).count_labelings(points) for points in _FOUR_POINTS)
    return [
        judge(_SOURCE, "The growth function leaves 2^n after the VC dimension.", *leaves),
        judge(
            _SOURCE,
            "Lines shatter three points in the plane, but not four.",
            (n_three == 8, f"A triangle gets {n_three} of its 8 labelings."),
            (n_four < 16, f"Four points, convex or not, get {n_four} of 16."),
        ),
    ]


def _misprints() -> list[Conclusion]:
    printed = max(n for n in range(1, 20) if 2 * n * 100 >= 2**n)
    most = Stumps(2).growth(4).upper
    angles = 2 * math.pi * np.arange(3) / 3
    wide = MarginHalfSpaces(2, margin=0.74, radius=1)
    count = wide.count_labelings(np.column_stack([np.cos(angles), np.sin(angles)]))
    return [
        judge(
            _SOURCE,
            "Stumps on d features give n points 2dn labelings, and that fixes their VC dimension.",
            (most == 16, f"Four points with two features get at most {most} labelings, not 16."),
            (
                stump_dimension(100) == printed,
                f"With 100 features the dimension is {stump_dimension(100)}, not {printed}.",
            ),
        ),
        judge(
            _SOURCE,
            "With a margin, the VC dimension is at most min(radius^2 / margin^2, d) + 1.",
            (
                count < 8,
                f"At radius 1 and margin 0.74 that is {1 / 0.74**2 + 1:.2f}, yet an equilateral "
                f"triangle gets {count} of its 8 labelings. The ratio must be rounded up.",
            ),
        ),
    ]
