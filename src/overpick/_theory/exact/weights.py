"""One arithmetic for fractions and floats, so that each formula is written once.

For fractions, the weight of an event is its number of training sets, as a Python integer. Such
counts overflow a float, so for floats each example trains by its own coin, with chance l / L.
Either way, weights multiply over disjoint examples, and dividing by the weight of "l examples
train" gives a probability.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._theory.problem import SplitSpec
from overpick._util.errors import InputError

MOST_EXAMPLES_FOR_FRACTIONS = 20_000
_CELLS_AT_ONCE = 1 << 17
_fractions = np.frompyfunc(Fraction, 2, 1)


class Window(NamedTuple):
    """The weights of the counts `first`, `first + 1`, ... along the last axis; others weigh 0."""

    first: int
    values: NDArray[Any]

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.arange(self.first, self.first + self.values.shape[-1])

    def at(self, counts: NDArray[np.int64]) -> Any:
        """The weights of any counts, from a window with one axis."""
        return np.append(self.values, np.zeros(1, self.values.dtype))[
            (counts - self.first).clip(-1, len(self.values))
        ]

    def cumulative(self) -> "Cumulative":
        *others, width = self.values.shape
        sums = np.zeros((*others, width + 1), self.values.dtype)
        np.cumsum(self.values, axis=-1, out=sums[..., 1:])
        return Cumulative(self.first - 1, sums)


class Cumulative(NamedTuple):
    """The running sums of a window."""

    first: int
    values: NDArray[Any]

    def at_most(self, counts: ArrayLike) -> Any:
        """The weight of at most each count. Counts with two axes have a row for each of ours."""
        places = (np.asarray(counts) - self.first).clip(0, self.values.shape[-1] - 1)
        if places.ndim == 2:
            return np.take_along_axis(self.values, places, axis=1)
        return self.values.take(places, axis=-1)


@dataclass(frozen=True, eq=False)
class Weights:
    """Weights in a setting. Floats leave out those below `negligible`; 0 asks for integers."""

    setting: SplitSpec
    negligible: float = 0
    _rows: dict[int, Window] = field(default_factory=dict, repr=False)

    @classmethod
    def floats(cls, setting: SplitSpec, smallest: float) -> Self:
        """Floats that keep their precision for probabilities down to `smallest`."""
        return cls(setting, max(1e-16 * smallest / math.sqrt(setting.n_examples), 1e-305))

    @property
    def exact(self) -> bool:
        return not self.negligible

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(object if self.exact else np.float64)

    @property
    def trains(self) -> Any:
        """The weight of one example's being in training."""
        return 1 if self.exact else self.setting.n_train / self.setting.n_examples

    @property
    def tests(self) -> Any:
        """The weight of one example's being in test."""
        return 1 if self.exact else self.setting.n_test / self.setting.n_examples

    @property
    def seconds_per_product(self) -> float:
        """Roughly what one multiplication and addition take, within an array."""
        return 6e-8 + 2e-7 * (self.setting.n_examples / 1000) ** 1.6 if self.exact else 5e-9

    def ratio(self, numerator: Any, denominator: Any) -> Any:
        """Divide numbers, or arrays of them."""
        return _fractions(numerator, denominator) if self.exact else numerator / denominator

    def probability(self, weight: Any) -> Any:
        """The probability of an event whose splits, of l training examples, have this weight."""
        n_examples, n_train = self.setting.n_examples, self.setting.n_train
        if self.exact:
            return Fraction(weight, math.comb(n_examples, n_train))
        first, values = self.row(n_examples)
        return float(weight / values[n_train - first])

    def width(self, n_examples: Any) -> Any:
        """At most how many counts the row of so many examples has."""
        return (
            n_examples + 1
            if self.exact
            else np.minimum(n_examples + 1, 2 * self._reach(n_examples))
        )

    def row(self, n_examples: int) -> Window:
        """The weight of each number of training examples among `n_examples` given ones."""
        n = int(n_examples)
        if n not in self._rows:
            self._rows[n] = _binomials(n) if self.exact else self._binomial_probabilities(n)
        return self._rows[n]

    def joint(self, n_others: int, n_marked: int, n_train: ArrayLike) -> Window:
        """For each `n_train` among all these examples, the weight of each number of marked ones."""
        marked, others = self.row(n_marked), self.row(n_others)
        width, margin = len(marked.values), np.zeros(len(marked.values), self.dtype)
        padded = np.concatenate([margin, others.values[::-1], margin])
        shape = (len(padded) - width + 1, width)
        shifted = np.lib.stride_tricks.as_strided(padded, shape, padded.strides * 2)
        last = marked.first + others.first + len(others.values) - 1
        values = shifted[(last + width - np.asarray(n_train)).clip(0, shape[0] - 1)]
        return Window(marked.first, values * marked.values)

    def at_most(self, n_right: int, n_wrong: int, n_train: ArrayLike, most: ArrayLike) -> Any:
        """The weight of `n_train` training examples among these, at most `most` of them wrong."""
        return self.joint(n_right, n_wrong, n_train).cumulative().at_most(most)

    def longest_run(self, most: int) -> int:
        """How many given examples, up to `most`, can all be in test with any weight."""
        longest = min(most, self.setting.n_test)
        return longest if self.exact else min(longest, int(math.log(self.negligible, self.tests)))

    def in_test(self, weight: Any, n_examples: int, n_train: int, longest: int) -> NDArray[Any]:
        """How much of `weight` has the first 0, 1, ..., `longest` of some examples all in test.

        `weight` is that of an event in which any `n_train` of these `n_examples` train.
        """
        left = np.arange(n_examples, n_examples - longest, -1).astype(self.dtype)
        if not self.exact:
            return np.cumprod(np.append(weight, np.maximum(left - n_train, 0) / left))
        values = accumulate(left, lambda value, n: value * (n - int(n_train)) // n, initial=weight)
        return np.array(list(values), object)

    def _reach(self, n_examples: Any) -> Any:
        # Bernstein's inequality: further from the mean than this, weights are negligible.
        depth = -math.log(self.negligible)
        variance = n_examples * self.trains * self.tests
        return depth / 3 + np.sqrt(depth**2 / 9 + 2 * depth * variance) + 1

    def _binomial_probabilities(self, n: int) -> Window:
        # Products outwards from the mode keep the digits that differences of logarithms lose.
        mode, reach = min(int((n + 1) * self.trains), n), int(self._reach(n))
        above, below = (
            np.arange(mode, min(n, mode + reach)),
            np.arange(mode, max(0, mode - reach), -1),
        )
        odds = self.trains / self.tests
        falling = np.cumprod((n - above) * odds / (above + 1))
        rising = np.cumprod(below / odds / (n - below + 1))[::-1]
        values = np.concatenate([rising, [1], falling])
        values /= values.sum()
        kept = np.flatnonzero(values >= self.negligible)
        return Window(mode - len(rising) + int(kept[0]), values[kept[0] : kept[-1] + 1])


def require_room_for_fractions(n_examples: int, advice: str) -> None:
    """Refuse fractions whose binomial coefficients alone would fill the memory."""
    if n_examples > MOST_EXAMPLES_FOR_FRACTIONS:
        raise InputError(
            f"Fractions are limited to {MOST_EXAMPLES_FOR_FRACTIONS:,} examples, and there are "
            f"{n_examples:,}. {advice}"
        )


def pieces(counts: NDArray[np.int64], width: int) -> list[NDArray[np.int64]]:
    """Cut counts into pieces whose tables, of this width, stay in cache."""
    size = max(1, _CELLS_AT_ONCE // int(width))
    return [counts[start : start + size] for start in range(0, len(counts), size)]


def _binomials(n: int) -> Window:
    values = accumulate(range(n), lambda value, r: value * (n - r) // (r + 1), initial=1)
    return Window(0, np.array(list(values), object))
