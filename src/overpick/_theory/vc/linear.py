"""Half-spaces: with or without an offset, and with a margin."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._theory.runtime_budget import require_affordable
from overpick._theory.vc.arrangement import dependency, sign_patterns, spanning_columns
from overpick._theory.vc.counting import Limits, cover, margin_dimension, positive, squared_ratio
from overpick._theory.vc.evidence import require_listable
from overpick._theory.vc.floating import (
    estimate,
    float_vectors,
    rounding,
    sure_partition,
    surely_independent,
)
from overpick._theory.vc.points import (
    Integers,
    Labels,
    Points,
    as_points,
    distinct_points,
    exact,
    mask_of,
    on_grid,
    with_complements,
)
from overpick._theory.vc.protocol import HypothesisClass
from overpick._theory.vc.separation import nearest_between, nearest_in_hull
from overpick._util.checks import true_or_false, whole_number
from overpick._util.errors import InputError

# With so few points or features exact arithmetic alone is quick; with more, floats go first.
_FEW = 4


@dataclass(frozen=True)
class HalfSpace:
    """Labels 1 the points with `weights @ x + offset > 0`, decided exactly.

    The coefficients are floats, unless the points were too close to a hyperplane for any float.

    Attributes
    ----------
    weights : tuple
        The normal of the hyperplane.
    offset : float or Fraction
        The intercept.

    Examples
    --------
    >>> from overpick import vc
    >>> len(vc.HalfSpaces(2).classifier_for([[0, 0], [1, 1]], [0, 1]).weights)
    2
    """

    weights: tuple[float | Fraction, ...]
    offset: float | Fraction = 0.0

    @np.errstate(all="ignore")
    def __call__(self, points: ArrayLike) -> Labels:
        checked = as_points(points, len(self.weights))
        weights, offset = np.array(self.weights, dtype=np.float64), float(self.offset)
        values = checked @ weights + offset
        size = np.abs(checked) @ (np.abs(weights) + 1e-290) + abs(offset) + 1e-290
        labels: Labels = values > 0
        for point in np.flatnonzero(~(np.abs(values) > size * rounding(len(weights)))):
            terms = zip(self.weights, checked[point].tolist(), strict=True)
            labels[point] = sum(exact(w) * exact(x) for w, x in terms) + exact(self.offset) > 0
        return labels

    def __str__(self) -> str:
        terms = [f"{weight} x{feature}" for feature, weight in enumerate(self.weights) if weight]
        if not terms:
            return "always" if self.offset > 0 else "never"
        return f"{' + '.join(terms)} > {0 - self.offset}".replace("+ -", "- ")


@dataclass(frozen=True)
class HalfSpaces(HypothesisClass):
    """Linear classifiers. With `offset=False` the hyperplane passes through the origin.

    No point may lie on the hyperplane, except the origin itself, whose label is then 0.

    Attributes
    ----------
    n_features : int
        The number of features.
    offset : bool
        If False, the hyperplane passes through the origin.

    Examples
    --------
    >>> HalfSpaces(2).dimension().lower
    3
    """

    n_features: int
    offset: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_features", whole_number("n_features", self.n_features, 1))
        object.__setattr__(self, "offset", true_or_false("offset", self.offset))

    def solve(self, points: Points, labels: Labels) -> HalfSpace | None:
        if not self.offset:
            off_origin = points.any(axis=1)
            if labels[~off_origin].any():
                return None
            points, labels = points[off_origin], labels[off_origin]
            if not len(points):
                return HalfSpace((1.0,) * self.n_features)
        if min(points.shape) > _FEW:
            weights, offset, support = estimate(points, labels, self.offset)
            if weights and np.array_equal(HalfSpace(weights, offset)(points), labels):
                return HalfSpace(weights, offset)
            if self._prove_inseparable(points[support], labels[support]):
                return None
        if self.offset:
            return _separator(points, labels, Fraction(0))
        direction = nearest_in_hull(_signed(self._vectors(points), labels)).direction
        return _simplest(direction, Fraction(0), points, labels) if direction.any() else None

    def dimension(self) -> Limits:
        return Limits.exactly(self.n_features + self.offset, "Cover 1965")

    def _growth(self, n_points: int) -> Limits:
        return Limits.exactly(cover(n_points, self.n_features, offset=self.offset), "Cover 1965")

    def _masks(self, points: Points) -> Collection[int]:
        def require_room(rank: int) -> None:
            require_listable(cover(n_distinct, min(max(rank, 1), 64), offset=False), len(points))

        n_distinct = len(distinct_points(points))
        require_room(int(np.linalg.matrix_rank(float_vectors(points, self.offset))))  # a quick no
        vectors = spanning_columns(self._vectors(points))
        require_room(vectors.shape[1])
        if vectors.shape[1] == len(points):
            return range(1 << len(points))
        return sign_patterns(vectors)

    def _count(self, distinct: Points) -> int:
        if self.n_features == 1 and self.offset:  # distinct points are in general position
            return cover(len(distinct), 1)
        if surely_independent(float_vectors(distinct, self.offset)):
            return 1 << len(distinct)
        return super()._count(distinct)

    def _impossible(self, distinct: Points) -> Labels | None:
        leading = distinct[: self.n_features + self.offset + 1]
        signs = self._radon_signs(leading)
        return None if signs is None else np.pad(signs > 0, (0, len(distinct) - len(leading)))

    def _radon_signs(self, points: Points) -> NDArray[np.int64] | None:
        """The signs of a linear dependency, at least one of them 1: no hyperplane parts them."""
        vectors = float_vectors(points, self.offset)
        if surely_independent(vectors):
            return None
        if (ones := sure_partition(vectors)) is not None:
            return np.where(ones, 1, -1)
        if (coefficients := dependency(self._vectors(points))) is None:
            return None
        signs = np.sign(coefficients).astype(np.int64)
        return signs if signs.max() > 0 else -signs

    def _vectors(self, points: Points) -> Integers:
        whole, _ = on_grid(points)
        return np.insert(whole, 0, 1, axis=1) if self.offset else whole

    def _prove_inseparable(self, points: Points, labels: Labels) -> bool:
        signs = self._radon_signs(points)
        return signs is not None and len(set(((signs > 0) == labels)[signs != 0])) == 1


@dataclass(frozen=True)
class MarginHalfSpaces(HypothesisClass):
    """Half-spaces whose hyperplane is at least `margin` away from every point.

    `radius` promises that no point is farther from the origin. It limits the VC dimension, which
    is otherwise that of all half-spaces.

    Attributes
    ----------
    n_features : int
        The number of features.
    margin : float
        The least distance from a point to the hyperplane.
    radius : float or None
        The farthest that a point lies from the origin.

    Examples
    --------
    >>> MarginHalfSpaces(100, margin=1, radius=2).dimension().upper
    5
    """

    n_features: int
    margin: float = field(kw_only=True)
    radius: float | None = field(default=None, kw_only=True)
    abstains = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_features", whole_number("n_features", self.n_features, 1))
        object.__setattr__(self, "margin", positive("margin", self.margin))
        if self.radius is not None:
            object.__setattr__(self, "radius", positive("radius", self.radius))

    def solve(self, points: Points, labels: Labels) -> HalfSpace | None:
        return _separator(points, labels, exact(self.margin))

    def dimension(self) -> Limits:
        if self.radius is None:
            return HalfSpaces(self.n_features).dimension()
        upper = margin_dimension(self.radius, self.margin, self.n_features)
        ratio = squared_ratio(self.radius, self.margin)
        lower = next(n for n in range(upper, 0, -1) if ratio >= _simplex_ratio(n))
        return Limits(lower, upper, "a regular simplex; the margin bound")

    def _growth(self, n_points: int) -> Limits:
        unrestricted = HalfSpaces(self.n_features).growth(n_points)
        if self.radius is None:
            return unrestricted
        limits = super()._growth(n_points)
        upper = min(limits.upper, unrestricted.upper)
        return Limits(limits.lower, upper, "a regular simplex; Sauer's lemma and Cover 1965")

    @np.errstate(over="ignore")
    def _checked(self, points: ArrayLike) -> Points:
        checked = super()._checked(points)
        outside = np.linalg.norm(checked / (self.radius or math.inf), axis=1) > 1 + 1e-12
        if outside.any():
            raise InputError(
                f"Point {outside.argmax()} is more than radius={self.radius} from the origin. "
                "Centre the points, or give a larger radius."
            )
        return checked

    def _masks(self, points: Points) -> Collection[int]:
        separable = HalfSpaces(self.n_features).labelings(points)
        seconds = len(separable) * (1e-4 + 1e-6 * points.size)
        require_affordable("Measuring the margin of every labeling", seconds, "Use fewer points.")
        half = (labels for labels in separable.to_array() if not labels[0])
        wide = {mask_of(labels) for labels in half if self.solve(points, labels) is not None}
        return with_complements(wide, len(points))


def _simplex_ratio(n: int) -> Fraction:
    """The (radius / margin)^2 from which a regular simplex of n points is shattered."""
    return Fraction((n - 1) ** 2 * (n + 1), n * n) if n % 2 else Fraction(n - 1)


def _signed(vectors: Integers, labels: Labels) -> Integers:
    return np.where(labels[:, None], vectors, -vectors)


def _separator(points: Points, labels: Labels, margin: Fraction) -> HalfSpace | None:
    """A half-space with at least this margin; the one with the greatest if `margin` is 0."""
    if labels.all() or not labels.any():
        return HalfSpace((0.0,) * points.shape[1], 1.0 if labels[0] else -1.0)
    whole, unit = on_grid(points)
    squared_width = (2 * margin / unit) ** 2
    step = nearest_between(whole[labels], whole[~labels], squared_width)
    if not step.direction.any() or step.squared_distance < squared_width:
        return None
    heights = whole @ step.direction
    middle = unit * (heights[labels].min() + heights[~labels].max()) / 2
    return _simplest(step.direction, -middle, points, labels)


def _simplest(direction: Integers, offset: Fraction, points: Points, labels: Labels) -> HalfSpace:
    """This half-space in floats if they still give the labels, and otherwise in fractions."""
    # The largest weight becomes 1, unless that puts the offset beyond floats.
    scale = max(Fraction(np.abs(direction).max()), abs(offset) / 2**1000)
    weights = tuple(Fraction(weight) / scale for weight in direction)
    rounded = HalfSpace(tuple(map(float, weights)), float(offset / scale))
    return (
        rounded if np.array_equal(rounded(points), labels) else HalfSpace(weights, offset / scale)
    )
