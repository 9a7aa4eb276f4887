"""Two classifiers: Figures 1 and 2, and the conclusions of section 3, of Vorontsov (2009)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overpick._theory import families
from overpick._theory.exact.closed import one_classifier, two_classifiers
from overpick._theory.experiments.conclusion import Conclusion, formatted, judge
from overpick._theory.overfitting import overfitting
from overpick._util.seeds import Rng, generator

N_EXAMPLES, EPSILON, N_SPLITS = 200, 0.05, 1000
N_SHARED = 20
_NEARLY_TWO = 1.8


@dataclass(frozen=True, eq=False)
class Curve:
    """The effective shatter coefficient, relative to the better classifier, as the two diverge."""

    distances: NDArray[np.int64]
    exact: NDArray[np.float64]
    sampled: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Pairs:
    equal: dict[int, Curve]  # by the errors of each
    unequal: dict[int, Curve]  # by how many more errors the second makes
    conclusions: tuple[Conclusion, ...]


def run(rng: Rng = None) -> Pairs:
    """Compute each curve exactly, and from random splits as the paper does."""
    random = generator(rng)
    equal = {
        m: _curve([(m - own, own, own) for own in range(m + 1)], random) for m in (20, 40, 100)
    }
    unequal = {
        more: _curve([(N_SHARED, own, own + more) for own in range(76)], random)
        for more in (0, 10, 20, 30)
    }
    return Pairs(equal, unequal, (*_on_equals(equal), _on_unequals(unequal)))


def _curve(pairs: list[tuple[int, int, int]], random: np.random.Generator) -> Curve:
    points = []
    for shared, first, second in pairs:
        table = families.two_classifiers(N_EXAMPLES, shared, first, second)
        sampled = overfitting(table, EPSILON, method="sample", n_splits=N_SPLITS, rng=random)
        best = one_classifier(N_EXAMPLES, shared + first, EPSILON, as_float=True)
        points.append((_exact(shared, first, second) / best, sampled.probability / best))
    return Curve(np.sum(pairs, axis=1, where=[False, True, True]), *np.transpose(points))


def _exact(shared: int, first: int, second: int) -> float:
    return float(two_classifiers(N_EXAMPLES, shared, first, second, EPSILON, as_float=True))


def _on_equals(curves: dict[int, Curve]) -> list[Conclusion]:
    levels = f"at {formatted(curves, 'd')} errors"
    lines = [curve.exact for curve in curves.values()]
    least = min(line[1:].min() for line in lines)
    return [
        judge(
            "Section 3, conclusion 1",
            "Choosing between just two classifiers already causes overfitting.",
            (
                least > 1,
                f"In Figure 1, any two overfit at least {least:.2f} times as often as one.",
            ),
        ),
        judge(
            "Section 3, conclusion 2",
            "Two equally good classifiers with no error in common count as two, or nearly.",
            (
                all(line[-1] > _NEARLY_TWO for line in lines),
                f"They count as {formatted((line[-1] for line in lines), '.3f')} {levels}.",
            ),
        ),
        judge(
            "Section 3, conclusion 3",
            "Two similar classifiers act almost as one.",
            (
                all(np.isclose(line[0], 1) and np.diff(line).min() > -1e-9 for line in lines),
                "The count falls steadily to 1 as they draw together, though at distance 2 it is "
                f"still {formatted((line[1] for line in lines), '.2f')} {levels}.",
            ),
        ),
    ]


def _on_unequals(curves: dict[int, Curve]) -> Conclusion:
    # With the same errors of the better classifier, the coefficients are in proportion to Q.
    lines = np.array([curve.exact[1:] for curve in curves.values()])
    falls = (np.diff(lines, axis=0).max(axis=0) < 0).tolist()
    steps = [_exact(N_SHARED, 10, 10 + more) for more in range(6)]
    return judge(
        "Section 3, conclusion 4",
        "The further the second classifier lags, the lower the probability of overfitting.",
        (
            all(falls),
            f"From lag to lag of Figure 2 it falls at {sum(falls)} of the {len(falls)} points.",
        ),
        (
            steps == sorted(steps, reverse=True),
            f"For lags of 0 to 5, with {N_SHARED} shared errors and 10 of the better one's own, it "
            f"is {formatted(steps, '.4f')}.",
        ),
    )
