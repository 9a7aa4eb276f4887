"""What a prompt optimiser saw of the examples that judge it: their scores, or the examples too."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, get_args

import joblib

from overpick._selection.adaptive import READ_EXAMPLES
from overpick._util.checks import one_of
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import InputError, option

Adaptive = Literal["scores", "examples"]

_REMEDY = (
    "A prompt can hold their answers, so the truth can be far worse than the estimate. Give "
    "examples that it never saw as testset=, or optimise again with a valset of its own."
)


def fingerprints(contents: Iterable[Any], name: str) -> list[str]:
    """A digest of each example, which its copies share."""
    contents = list(contents)
    try:
        return [joblib.hash(content) for content in contents]
    except Exception as error:  # an object may raise anything when asked for its state
        raise InputError(
            f"The examples of {name} cannot be compared with others ({error}). Give them as plain "
            "data, such as text, numbers, lists and dicts."
        ) from error


def checked_adaptive(adaptive: Adaptive | None, doubt: str | None) -> Adaptive | None:
    """Ask the user, if there is a `doubt` that the examples cannot settle."""
    if adaptive is not None:
        one_of("adaptive", adaptive, get_args(Adaptive))
    elif doubt is not None:
        raise InputError(
            f"{doubt} Say {option('adaptive', 'scores')} if only the scores of the validation "
            f"examples were used, or {option('adaptive', 'examples')} if the examples were read."
        )
    return adaptive


def find_reading(
    validation: Sequence[str] | None, read: Collection[str], adaptive: Adaptive | None
) -> Diagnostic | None:
    """Whether the optimiser read validation examples. What they show outranks what is declared."""
    if validation and (n_read := sum(one in read for one in validation)):
        return Diagnostic(
            READ_EXAMPLES,
            f"The optimiser could read {n_read:,} of the {len(validation):,} validation examples, "
            f"which are also training examples or demonstrations. {_REMEDY}",
        )
    if adaptive == "examples":
        return Diagnostic(READ_EXAMPLES, f"The optimiser read the validation examples. {_REMEDY}")
    return None


def require_unseen(test: Sequence[str], seen: Collection[str]) -> None:
    if len(set(test)) < 2:
        raise InputError("testset must hold at least two different examples.")
    if positions := [position for position, one in enumerate(test) if one in seen]:
        raise InputError(
            f"{len(positions):,} of the examples of testset, such as number {positions[0]} "
            "(counting from 0), are also training or validation examples or demonstrations. Take "
            "them out of testset."
        )
