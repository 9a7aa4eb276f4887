"""Carries predictions out of a search, which passes on nothing but numbers.

An extra scorer returns a handle: a number with predictions attached. The number lands in
`cv_results_` under its candidate and split. The predictions are filed under the number in the
process that started the search, as soon as the handle is made or unpickled there. So no file is
written, and threads, processes and clusters all work alike.
"""

import secrets
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

PredictionStore = dict[float, NDArray[Any]]

HANDLE = "overpick"  # the name of the extra scorer

_LEAST = 2**52  # numbers from here to twice this are exact as floats
_STORES: dict[str, PredictionStore] = {}


class PredictionHandle(int):
    """A number that brings predictions along."""

    _parts: tuple[int, str, NDArray[Any]]

    def __new__(cls, number: int, address: str, predictions: NDArray[Any]) -> Self:
        handle = super().__new__(cls, number)
        handle._parts = number, address, predictions
        _STORES.get(address, {})[number] = predictions
        return handle

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts

    def __rmul__(self, sign: int) -> Self:
        return self  # a scorer multiplies by its sign, 1, which would leave a bare int


def capture_predictions(
    y_true: Any,
    y_pred: Any,
    *,
    address: str,
    skipped_sizes: set[int],
    pos_label: Any = None,
    sample_weight: Any = None,
) -> int:
    """The metric of the extra scorer. Training scores, known by their size, need no handle."""
    if len(y_true) in skipped_sizes:
        return _LEAST
    return PredictionHandle(_LEAST + 1 + secrets.randbelow(_LEAST - 1), address, np.asarray(y_pred))


@contextmanager
def open_store() -> Iterator[tuple[str, PredictionStore]]:
    """Give an address, and the predictions that arrive there."""
    address = secrets.token_hex(8)
    _STORES[address] = {}
    try:
        with warnings.catch_warnings():
            # A failed fit is reported once for the real scores; once more for handles is noise.
            warnings.filterwarnings("ignore", r"(?s)One or more of .* non-finite.*\de\+15")
            yield address, _STORES[address]
    finally:
        del _STORES[address]
