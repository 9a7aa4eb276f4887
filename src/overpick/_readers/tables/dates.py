"""Columns that say when each example happened."""

import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._readers.sheet import Column, Sheet

_ISO = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d(:\d\d){0,2}(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?)?)?")


def dates_of(column: Column) -> NDArray[np.datetime64] | None:
    """Return the cells as dates, if all are ISO 8601. Workbooks and Parquet give theirs so."""
    if column.words is None or _parsed([column.cell(0)]) is None:
        return None
    codes, texts = column.levels
    dates = _parsed(texts)
    return None if dates is None else dates[codes]


def times_of(sheet: Sheet, column: Column) -> NDArray[Any]:
    """Return the cells as dates, or as numbers such as steps; or refuse the first odd one."""
    if (dates := dates_of(column)) is not None:
        return dates
    is_time = np.isfinite(column.numbers)
    if is_time.all():
        return column.numbers.astype(float)
    if not is_time[0]:
        codes, texts = column.levels
        is_time = np.array([_parsed([text]) is not None for text in texts])[codes]
    complaint = "is no time. Write only dates such as 2026-01-31, or only numbers."
    raise sheet.bad_cell(column, int(is_time.argmin()), complaint)


def _parsed(texts: list[str]) -> NDArray[np.datetime64] | None:
    if not all(map(_ISO.fullmatch, texts)):  # NumPy would take 12 for a year
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # that time zones become UTC
            return np.array(texts, "datetime64[us]")
    except ValueError:
        return None
