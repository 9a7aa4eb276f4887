"""The folds of a cross-validation, and how far their results depend on each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from overpick._util.arrays import Indices, codes_of
from overpick._util.errors import InputError

_SHARED_VARIANCE = 0.45  # set on the tuning problems of validation/test_searches.py


def noise_factor(n_tested: float, n_train: float) -> float:
    """How much noisier a cross-validated score is than as many independent results would be.

    Folds share training examples. Nadeau and Bengio (2003) add the ratio of test to training
    examples to the relative variance, which is about the most that can come from examples affecting
    each other in pairs. Real learners need a part of it: the factor is 1.25 for five folds.
    """
    return math.sqrt(1 + _SHARED_VARIANCE * n_tested / n_train)


@dataclass(frozen=True, eq=False)
class Folds:
    """The training and the test rows of each split."""

    trains: list[Indices]
    tests: list[Indices]

    @classmethod
    def checked(
        cls, splits: Iterable[tuple[Any, Any]], n_examples: int, groups: NDArray[Any] | None
    ) -> Self:
        """Refuse splits whose test results say nothing about new examples, or new groups."""
        every_row = np.arange(n_examples)
        units = every_row if groups is None else codes_of(groups)
        trains, tests = [], []
        for number, (train, test) in enumerate(splits):
            if not (np.ndim(train) and np.ndim(test) and len(train) and len(test)):
                raise InputError(f"Split {number} of cv has no training or no test examples.")
            try:
                train, test = every_row[train], every_row[test]
            except IndexError as error:
                raise InputError(
                    f"Split {number} of cv must give positions, not a frame's labels: {error}"
                ) from error
            if np.bincount(units[train], minlength=n_examples)[units[test]].any():
                raise InputError(_leak(number, groups is not None))
            trains.append(train)
            tests.append(test)
        if not tests:
            raise InputError("cv gave no splits. A generator is spent after one use: pass a list.")
        return cls(trains, tests)

    @property
    def splits(self) -> list[tuple[Indices, Indices]]:
        return list(zip(self.trains, self.tests, strict=True))

    @property
    def rows(self) -> Indices:
        """The example behind each out-of-fold result, fold after fold."""
        return np.concatenate(self.tests)

    @property
    def numbers(self) -> Indices:
        """The fold of each out-of-fold result."""
        return np.arange(len(self.tests)).repeat([len(test) for test in self.tests])

    @property
    def n_train(self) -> float:
        return float(np.mean([len(train) for train in self.trains]))

    @cached_property
    def is_forward(self) -> bool:
        """Whether these are forward-chaining splits, which train only on earlier rows.

        One split alone tells nothing: a validation set is often just put after the training set.
        """
        return len(self.tests) > 1 and all(train.max() < test.min() for train, test in self.splits)

    @property
    def noise_factor(self) -> float:
        if not self.n_train:  # the model came fitted
            return 1.0
        if self.is_forward:  # no two splits train on each other's tests, so each is a hold-out
            return noise_factor(len(self.rows) / len(self.tests), self.n_train)
        return noise_factor(len(np.unique(self.rows)), self.n_train)


def _leak(split: int, has_groups: bool) -> str:
    if has_groups:
        return (
            f"Split {split} of cv trains and tests on the same group, so its score does not hold "
            "for new groups. Use a splitter that keeps groups whole, such as GroupKFold."
        )
    return (
        f"Split {split} of cv tests on examples that it trains on, so its score does not hold for "
        "new ones. Use a splitter that keeps them apart, such as KFold."
    )
