"""Leaves only the rows and cells that hold results: those asked for, and no captions or totals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.questions import AmbiguousError, InapplicableError, NoExamplesError, answer
from overpick._readers.sheet import Column, Sheet, is_binary
from overpick._readers.tables.identity import is_id
from overpick._readers.tables.roles import matches
from overpick._util.errors import InputError, option

AVERAGES = (
    "Averages cannot show how much of a lead is luck: save each candidate's result on each example."
)
_EDGE_ROWS = 12  # totals stand among the first or last few rows
_WITNESSES = 50  # columns enough to tell a total from chance
_ROUNDING = 0.051  # of a mean that is shown with one decimal
_SUBTOTAL = names.Names(r"(grand_|sub_?)?totals?|.*_(sub)?total")


def selected(sheet: Sheet, options: ReadOptions) -> Sheet:
    """Apply the options that choose rows and columns, or blank cells."""
    conditions: dict[tuple[Column, bool], list[str]] = {}
    for condition in options.where:
        name, mark, value = condition.partition("=")
        if not mark:
            raise InputError(f"Write {option('where', condition)} as COLUMN=VALUE.")
        column = sheet.named(name.removesuffix("!"), "where")
        conditions.setdefault((column, name.endswith("!")), []).append(value)
    if options.task:
        tasks = sheet.called([*filter(None, [options.roles.get("task")])])
        if not (tasks := tasks or sheet.called(names.TASK) or sheet.called(names.SECTION)):
            message = f"{sheet.name} has no column of tasks. Use {option('where')} for another."
            raise InapplicableError(message, "task")
        conditions[tasks[0], False] = list(options.task)
    is_unwanted = np.zeros(sheet.n_rows, bool)
    for (column, is_negated), values in conditions.items():
        is_unwanted |= fitting(column, values) == is_negated
    columns = [
        _with_gaps(column, options.gap) if options.gap else column
        for column in sheet.columns
        if not (options.ignore and matches(column.name, options.ignore))
        and (column.name or not column.is_blank.all())
    ]
    unmatched = [x for x in options.ignore if not any(matches(c.name, [x]) for c in sheet.columns)]
    notes = (f"No column matches {option('ignore', pattern)}." for pattern in unmatched)
    return replace(sheet, columns=columns).without_rows(np.flatnonzero(is_unwanted)).noting(*notes)


def fitting(column: Column, patterns: Sequence[str]) -> NDArray[np.bool_]:
    """Mark the cells that fit a pattern, or are the number that one spells."""
    codes, levels = column.levels
    numbers = Column.of("", patterns).numbers
    is_named = np.array([matches(level, patterns) for level in levels], bool)[codes]
    return np.asarray(is_named | np.isin(column.numbers, numbers[np.isfinite(numbers)]))


def _with_gaps(column: Column, gaps: Sequence[str]) -> Column:
    if is_id(column) or not (is_gap := fitting(column, gaps)).any():
        return column
    if column.words is None:
        return replace(column, values=np.where(is_gap, np.nan, column.values))
    codes = np.where(is_gap, len(column.words), column.values.astype(np.intp))
    return replace(column, values=codes, words=[*column.words, ""])


def one_measure(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, str, ReadOptions]:
    """Keep one metric's rows, where a column says which each holds; and spend the option for it."""
    measure = ""
    for name in [c.name for c in sheet.called(names.MEASURE) if c.n_filled and not c.holds_results]:
        column = sheet.named(name, "metric")
        keyword = next((kind for kind in ("scorer", "filter") if kind in names.key(name)), "metric")
        codes, levels = column.levels
        if len(levels) == sheet.n_rows:
            raise NoExamplesError(f"{sheet.name} has a row for each {keyword}. {AVERAGES}", [])
        wanted = getattr(options, keyword)
        if wanted is None and len(levels) > 1:
            answers = [answer(f"only {quoted(level)}", **{keyword: level}) for level in levels]
            raise AmbiguousError(f"{sheet.name} has rows for {listed(levels, 12)}.", answers)
        is_for_column = len(levels) == 1 and sheet.called([wanted])
        level = (
            levels[0] if is_for_column else chosen(wanted or levels[0], levels, keyword, sheet.name)
        )
        sheet = sheet.without([column]).without_rows(np.flatnonzero(codes != levels.index(level)))
        sheet = sheet.noting(f"Used the {keyword} {quoted(level)}.")
        spent: dict[str, Any] = {} if is_for_column else {keyword: None}
        options, measure = replace(options, **spent), level if keyword == "metric" else measure
    return sheet, measure, options


def without_repeated_headers(sheet: Sheet) -> Sheet:
    """Drop the headers of tables that were put end to end, and number the tables in a column."""
    is_header = np.ones(sheet.n_rows, bool)
    for column in reversed(sheet.columns):
        if column.words is None or column.name not in column.words or len(sheet.columns) < 2:
            return sheet
        is_header &= column.values == column.words.index(column.name)
    blocks = Column.of("(block)", [f"table {n}" for n in (is_header.cumsum() + 1).tolist()])
    return replace(sheet, columns=[*sheet.columns, blocks]).without_rows(np.flatnonzero(is_header))


def without_totals(
    sheet: Sheet, known_ids: Column | None = None, facts: Sequence[Column] = ()
) -> Sheet:
    """Drop captions, rows that are called totals, and all from the first that sums up the rest.

    Where the ids are known to be examples' own, a total must add up.
    """
    first = [c for c in sheet.columns[: 2 * _WITNESSES] if c is not known_ids and c not in facts]
    results = [c for c in first if c.holds_results and not is_id(c) and c.name not in names.FACT]
    ids = (
        [known_ids]
        if known_ids
        else [*filter(is_id, first), *(c for c in first if not c.holds_results)]
    )
    if not results or sheet.n_rows < 3:
        return sheet
    unwanted, n_rows = np.zeros(sheet.n_rows, bool), sheet.n_rows
    top, foot = range(min(n_rows, _EDGE_ROWS)), range(max(0, n_rows - _EDGE_ROWS), n_rows)
    labels = ids[0] if ids else Column("", np.full(n_rows, np.nan))
    inner = set[int]()
    if "total" in "".join(labels.words or ()).lower():
        inner.update(np.flatnonzero(fitting(labels, ["*total", "totals"])).tolist())
    labelled = [row for row in {*top, *foot, *inner} if labels.cell(row) in names.TOTAL | _SUBTOTAL]
    for row in sorted({0, n_rows - 1, *labelled}, reverse=True):
        label, cells = labels.cell(row), np.array([c.numbers[row] for c in results], float)
        is_named, is_last = label in names.TOTAL | _SUBTOTAL, row == n_rows - 1
        may_be_label = is_last and len(label.split()) <= 3 and not any(map(str.isdigit, label))
        if not np.isfinite(cells).any():
            is_phrase = len(label.split()) > 2 and len(labels.cell(row - 2).split()) == 1
            is_rule = bool(ids) and not label.strip("-:")
            unwanted[row] = row in (0, n_rows - 1) and (is_phrase or is_rule)
        elif row in foot and row > 1 and (is_named or (may_be_label and row > 3)):
            above = np.array([c.numbers[:row] for c in results], float)
            is_marked = is_named or (bool(ids) and not label)
            is_new = not is_binary(cells) and is_binary(above) and len(results) > 1
            slack = _ROUNDING if (is_marked or is_new) and not is_binary(cells) else 1e-9
            is_seen = (above == cells[:, np.newaxis]).any(axis=1).all()
            goes_on = any(labels.cell(later)[-1:].isdigit() for later in range(row, n_rows))
            unwanted[row:] |= (
                (is_named or not is_seen) and not goes_on and is_total(cells, above, slack)
            )
        if (
            is_named
            and not known_ids
            and (not is_binary(cells) or (is_last and label in _SUBTOTAL))
        ):
            unwanted |= labels.values == labels.values[row]  # a long table has one for each
    if not len(rows := np.flatnonzero(unwanted).tolist()):
        return sheet
    note = f"Left out rows of totals or captions: {listed(dict.fromkeys(map(labels.cell, rows)))}."
    return sheet.without_rows(rows).noting(note)


def derived(headings: Sequence[str], columns: Sequence[NDArray[Any]]) -> list[int]:
    """Find the candidates that are named as, and are, the total or the best of the others."""
    named = [j for j, name in enumerate(headings) if name in names.TOTAL | names.EXTREME]
    if not named or len(columns) - len(named) < 2:
        return []
    cells = np.array([column[: 4 * _WITNESSES] for column in columns], float)
    parts = np.delete(cells, named, axis=0)
    extremes = [pick.reduce(parts) for pick in (np.fmax, np.fmin)]
    return [
        j
        for j in named
        if is_total(cells[j], parts.T, _ROUNDING / 10)
        or any(np.array_equal(cells[j], extreme, equal_nan=True) for extreme in extremes)
    ]


def is_total(cells: NDArray[Any], parts: NDArray[Any], slack: float) -> bool:
    """Whether each cell is the sum, mean, percentage or count of its row of `parts`."""
    with np.errstate(all="ignore"):
        known = np.isfinite(parts)
        sums, counts = np.where(known, parts, 0).sum(axis=1), known.sum(axis=1)
        totals = (sums, sums / counts, 100 * sums / counts, counts)
        return any(np.all(np.abs(cells - total) <= slack) for total in totals)
