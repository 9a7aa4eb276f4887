"""Calling a user's function from training errors to a candidate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._theory.problem import OverfittingProblem
from overpick._util.checks import whole_number
from overpick._util.errors import InputError

SECONDS_PER_CALL = 5e-6  # of the quickest function


def picks(problem: OverfittingProblem, train_errors: NDArray[Any]) -> NDArray[np.intp]:
    """The learner's pick for each row of training errors. It may alter what it is given."""
    assert problem.learner is not None
    try:
        picked = [problem.learner(row) for row in train_errors.astype(np.int64)]
    except Exception as error:
        raise InputError(
            "learner must take an array of each candidate's training errors, but it failed with "
            f"{type(error).__name__}: {error}"
        ) from error
    name, last = "The position that learner returns", train_errors.shape[1] - 1
    return np.array([whole_number(name, one, 0, last) for one in picked])
