"""Options that several commands share."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token, validators

Json = Annotated[bool, Parameter(help="Print JSON instead of sentences.", show_default=False)]
Seed = Annotated[
    int,
    Parameter(
        help="Seed of the random splits: one file and one seed give one answer.",
        validator=validators.Number(gte=0),
    ),
]
Jobs = Annotated[
    int | None,
    Parameter(help="Most threads to use. Default: all cores. Never changes an answer."),
]


def _amount(_: type, tokens: Sequence[Token]) -> float:
    text = tokens[0].value.strip()
    with suppress(ValueError):
        amount = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if math.isfinite(amount):
            return amount
    raise ValueError("Give a number such as 0.02, or a percentage such as 2%.")


Html = Annotated[
    Path | None,
    Parameter(help="Also write a report with charts to this file: one page that works offline."),
]
_AMOUNT = Parameter(converter=_amount, allow_leading_hyphen=True)
Amount = Annotated[float | None, _AMOUNT]
Probability = Annotated[float, _AMOUNT]
