"""Whether results share one scale, and whether more of them is better."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from overpick._readers import cells
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError

_GLANCE = 200
_ENOUGH_ROWS = 10
_DIRECTIONS = (
    "Pass --lower-is-better for losses or costs, --errors if 1 means wrong, or "
    "--higher-is-better if more is better."
)


def check_candidates(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> None:
    """Refuse columns that cannot be compared as they stand."""
    for column in columns:
        sheet.results(column)
    _check_direction(sheet, columns, options)
    _check_one_scale(sheet, columns, options)
    if options.missing is None and _are_ticks(columns):
        raise InputError(
            f"{sheet.name} has only successes and empty cells. If an empty cell is a failure, "
            "pass --missing wrong."
        )
    if options.states_direction:
        return
    if Path(sheet.name).stem in names.LOSS and not any(map(_has_verdicts, columns)):
        raise InputError(f"By its name, {sheet.name} may be better when lower. {_DIRECTIONS}")
    _check_one_kind(sheet, columns)


def _are_ticks(columns: Sequence[Column]) -> bool:
    has_only_ones = all(column.is_binary and np.all(column.numbers) for column in columns)
    return has_only_ones and any(column.n_filled < len(column.values) for column in columns)


def _check_one_kind(sheet: Sheet, columns: Sequence[Column]) -> None:
    """Refuse a measurement among 0/1 results, and one 0/1 column among measurements."""
    binary = [column for column in columns if column.is_binary]
    if not binary or sheet.n_rows < _ENOUGH_ROWS:
        return
    fine = [column for column in columns if not column.is_binary and _is_fine(column)]
    if fine and (2 * len(binary) >= len(columns) or len(fine) == len(columns) - 1):
        name = quoted(min(fine, binary, key=len)[0].name)
        raise InputError(
            f"{sheet.name}: {quoted(binary[0].name)} holds 0 or 1, and {quoted(fine[0].name)} "
            f"fractions. If {name} is no candidate, pass --ignore {name}, or --label {name} if "
            "the others predict it. If all are candidates, pass --higher-is-better."
        )


def _is_fine(column: Column) -> bool:
    """Whether many cells are finer than the half marks of partial credit."""
    return bool(np.mean(column.numbers[:_GLANCE] % 0.5 > 0) > 0.25)


def _check_one_scale(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> None:
    """Refuse a cell or a column that lies outside 0 to 1 where the others lie within."""
    odd = [column for column in columns if not column.is_share]
    if not odd or options.lower_is_better or options.higher_is_better:
        return
    column = odd[0]
    outside = (column.numbers < 0) | (column.numbers > 1)
    is_stray = _is_mostly_binary(column) and len(odd) <= max(1, len(columns) / 2)
    is_stray = is_stray or all(map(_has_a_code_for_gaps, odd))
    if options.errors or is_stray:
        fix = "--lower-is-better" if options.errors else "--higher-is-better or --lower-is-better"
        raise sheet.bad_cell(
            column,
            int(outside.argmax()),
            f"is not a result like the others, which are 0 or 1. Correct it; or if the cells are "
            f"scores, pass {fix}.",
        )
    if 2 * len(odd) <= len(columns):
        raise sheet.bad_cell(
            column,
            int(outside.argmax()),
            "lies outside 0 to 1, unlike most columns. If the column is no candidate, pass "
            f"--ignore {quoted(column.name)}; if it is, --higher-is-better or --lower-is-better.",
        )


def _has_a_code_for_gaps(column: Column) -> bool:
    """Whether 0s and 1s are mixed with one far number, as in -1 or 999 for "not run"."""
    values = np.unique(column.numbers[np.isfinite(column.numbers)]).tolist()
    return len(values) == 3 and (
        (values[1:] == [0, 1]) or (values[:2] == [0, 1] and values[2] >= 9)
    )


def _is_mostly_binary(column: Column) -> bool:
    n_binary = np.count_nonzero((column.numbers == 0) | (column.numbers == 1))
    return bool(column.n_filled - n_binary <= max(1, min(3, column.n_filled / 10)) and n_binary)


def is_loss(sheet: Sheet, measure: str, column: Column, options: ReadOptions) -> bool:
    """Whether the one measure of a table is better when lower, as far as its name says.

    A score's cells are checked too.
    """
    sheet.results(column)
    if options.states_direction or _has_verdicts(column):
        _check_direction(sheet, [column], options)
    elif measure in names.LOSS:
        return True
    elif measure in names.LIKE_LOSS or measure in names.USAGE:
        raise InputError(f"{sheet.name}: {quoted(measure)} may be better when lower. {_DIRECTIONS}")
    _check_one_scale(sheet, [column], options)
    return False


def _check_direction(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> None:
    """Refuse candidates named like losses, and flags that would turn "pass" into a failure."""
    if options.errors or options.lower_is_better:
        for column in filter(_has_verdicts, columns):
            raise InputError(
                f"{sheet.name}: the cells of {quoted(column.name)} say in words what is right and "
                "wrong. Leave out --errors and --lower-is-better."
            )
    if options.states_direction:
        return
    like = [
        c
        for c in columns
        if c.name in names.LIKE_LOSS or (not c.is_binary and c.name in names.USAGE)
    ]
    like = [column for column in like if not _has_verdicts(column)]
    # One model of several may be named after its loss function, and still be marked 0 or 1.
    if 2 * len(like) > len(columns) or not all(column.is_binary for column in like):
        raise InputError(
            f"{sheet.name} has columns named like losses: {listed(c.name for c in like)}. "
            f"{_DIRECTIONS} Leave out those that are not candidates with --ignore."
        )


def _has_verdicts(column: Column) -> bool:
    words = column.words or ()
    return any(word.strip().casefold() in cells.VERDICTS for word in words[:20])
