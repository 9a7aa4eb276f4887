"""Leaves only the rows that hold results of the one measure: no captions, totals or footers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.doubts import AVERAGES
from overpick._readers.tables.identity import is_named_id
from overpick._readers.tables.totals import without_totals
from overpick._util.errors import InputError


def without_trimmings(sheet: Sheet) -> Sheet:
    sheet = _without_repeated_headers(sheet)
    numeric = [c for c in sheet.columns if not is_named_id(c) and c.holds_results]
    others = sheet.without(numeric).columns
    ids = next(filter(is_named_id, others), None)
    if numeric and ids and sheet.n_rows > 2:
        last = sheet.n_rows - 1
        for row, neighbour, side in ((0, 1, "below the header"), (last, last - 1, "at the foot")):
            if _is_caption(numeric, ids, row, neighbour):
                note = f"Skipped a row {side} that has no results."
                return without_trimmings(sheet.without_rows([row]).noting(note))
    sheet = without_totals(sheet, numeric, others)
    if not sheet.n_rows:
        raise InputError(f"{sheet.name} holds only totals. {AVERAGES}")
    return sheet


def _without_repeated_headers(sheet: Sheet) -> Sheet:
    """Drop the headers that are left inside files that were put end to end."""
    is_header = np.ones(sheet.n_rows, bool)
    for column in reversed(sheet.columns):
        if column.words is None or column.name not in column.words:
            return sheet
        is_header &= column.values == column.words.index(column.name)
    if len(sheet.columns) < 2 or not is_header.any():
        return sheet
    return sheet.without_rows(np.flatnonzero(is_header)).noting("Skipped repeats of the header.")


def _is_caption(numeric: Sequence[Column], ids: Column, row: int, neighbour: int) -> bool:
    """Whether a row has no result, and in place of an id nothing, a rule or a phrase."""
    if any(np.isfinite(column.numbers[row]) for column in numeric):
        return False
    n_words = len(ids.cell(row).strip("-:").split())
    return n_words == 0 or (n_words > 2 and len(ids.cell(neighbour).split()) == 1)


def one_measure(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, str | None, ReadOptions]:
    """Keep one metric's rows, where a column says which each holds; and spend the option for it."""
    measure = None
    for name in [c.name for c in sheet.columns if c.words and c.name in names.MEASURE]:
        column = sheet.named(name, "--metric")
        if column.holds_results or not column.n_filled:
            continue
        flag = next((kind for kind in ("scorer", "filter") if kind in names.key(name)), "metric")
        sheet, level = _one_level(sheet, column, flag, getattr(options, flag))
        spent: dict[str, Any] = {flag: None}
        options, measure = replace(options, **spent), level if flag == "metric" else measure
    return sheet, measure, options


def _one_level(sheet: Sheet, column: Column, flag: str, wanted: str | None) -> tuple[Sheet, str]:
    codes, levels = column.levels
    if len(levels) == sheet.n_rows:
        raise InputError(f"{sheet.name} has a row for each {flag}, not each example. {AVERAGES}")
    if wanted is None and len(levels) > 1:
        raise InputError(
            f"{sheet.name} has rows for {listed(levels, 12)}. Choose one with --{flag}."
        )
    level = chosen(wanted or levels[0], levels, f"--{flag}", sheet.name)
    sheet = sheet.without([column]).without_rows(np.flatnonzero(codes != levels.index(level)))
    return sheet.noting(f"Used the {flag} {quoted(level)}."), level
