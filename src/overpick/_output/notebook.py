"""A result as the output of a notebook's cell."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from overpick._output.frames import scalars_of
from overpick._output.templating import render

_MOST_ROWS = 12


def cell_of(result: Any, columns: dict[str, Any]) -> str:
    """A result's single values, above the first rows of its columns."""
    facts = [
        f"{name} = {_shown(value)}"
        for name, value in scalars_of(result).items()
        if name not in columns
    ]
    n_rows = len(next(iter(columns.values())))
    records = zip(*columns.values(), strict=True)
    title, lines = type(result).__name__, [", ".join(facts)]
    return table_cell(title, lines, list(columns), records, n_rows, fields=repr(result))


def table_cell(
    title: str,
    lines: Iterable[str | None],
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    n_rows: int,
    fields: str | None = None,
) -> str:
    shown = [list(map(_shown, row)) for row in islice(rows, _MOST_ROWS)]
    values = {"title": title, "lines": lines, "header": header, "rows": shown, "fields": fields}
    return render(__package__, "cell.html", unlisted=n_rows - len(shown), **values)


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.5g}" if isinstance(value, float | np.floating) else str(value)
