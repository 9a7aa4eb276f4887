"""Refusals that offer each plausible reading, as the options that choose it."""

from collections.abc import Iterable
from typing import Any

from overpick._util.errors import InputError, option


def answer(meaning: str, **options: Any) -> str:
    given = ((key, x[0] if isinstance(x, list) else x) for key, x in options.items())
    return f"\n  {', '.join(option(*pair) for pair in given)}  # {meaning}"


class AmbiguousError(InputError):
    """The logs can be read in several ways."""

    def __init__(self, question: str, answers: Iterable[str] = ()) -> None:
        offers = "".join(answers)
        super().__init__(f"{question} Add one of these:{offers}" if offers else question)
