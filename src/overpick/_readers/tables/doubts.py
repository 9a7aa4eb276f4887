"""Refusals of tables that could be read as wide, but would then answer the wrong question."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from overpick._readers import vocabulary as names
from overpick._readers.phrases import listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.identity import Key, is_named_id
from overpick._util.errors import InputError

AVERAGES = (
    "Averages cannot show how much of a lead is luck: save each candidate's result on each example."
)
_GLANCE = 50
_FEW_ROWS = 25  # more than a table of benchmarks usually has, and fewer than a set of examples
_ANY_ID = names.Names("id|index|key")
_NO_EVIDENCE = names.MAYBE_CANDIDATE | names.CANDIDATE | names.ROW_NUMBER
_MEASURES = names.TOTAL | names.ANY_SCORE
_WHOLE_RUNS = names.Names("fold|split|seed|run|repeat|trial|epoch|step|dataset|benchmark")


def is_too_flat(n_rows: int, n_columns: int) -> bool:
    """Whether a table without telling names is more likely on its side than not."""
    return 2 * n_rows < min(n_columns, 400)


def refuse_averages(sheet: Sheet, results: Sequence[Column], *, is_alone: bool) -> None:
    """Refuse fractions in rows that have no example ids, and seem to be whole runs."""
    fractions = [column for column in results if not column.is_binary]
    others = sheet.without(results).columns
    ids = [c for c in others if is_named_id(c) and c.name not in _NO_EVIDENCE]
    if not fractions or any(column.name not in _ANY_ID for column in ids):
        return
    # In one candidate's own file, a plain "score" needs no ids.
    averages = names.AVERAGE if is_alone and not ids else names.RUN_AVERAGE
    signs = [c for c in fractions[:_GLANCE] if c.name in averages and len(sheet.columns) > 1]
    signs += [c for c in others if not ids and c.name in _WHOLE_RUNS and c.is_distinct]
    if signs:
        raise InputError(
            f"{sheet.name} seems to hold averages, as it has a column {quoted(signs[0].name)} and "
            f"no example ids. {AVERAGES} If the rows are examples, name their ids with "
            "--example-column."
        )


def refuse_benchmarks(sheet: Sheet, results: Sequence[Column], ids: Column) -> None:
    """Refuse scores whose "examples" are named like whole benchmarks, or are a few short titles."""
    if all(column.is_binary for column in results) or ids.holds_results:
        return
    titles = ids.levels[1][:_GLANCE]
    columns = [column.name for column in results[:_GLANCE]]
    are_few = len(titles) <= _FEW_ROWS and ids.name not in names.EXAMPLE
    are_titles = all(len(title.split()) <= 3 and not title[-1:].isdigit() for title in titles[:2])
    cells = np.concatenate([column.numbers[:_GLANCE] for column in results[:_GLANCE]])
    are_fine = (cells[np.isfinite(cells)] % 0.25).any()  # marks come in quarters at most
    is_named = _most(titles, names.BENCHMARK) or _most(columns, names.BENCHMARK)
    if is_named or (are_few and are_titles and are_fine):
        raise InputError(
            f"{sheet.name} seems to hold averages, one for each {quoted(ids.name)} "
            f"({listed(titles, 3)}). {AVERAGES} If each of these is to count as one example, "
            f"pass --example-column {quoted(ids.name)}."
        )


def refuse_other_layouts(sheet: Sheet, results: Sequence[Column], ids: Column | None) -> None:
    rows = ids.levels[1][:_GLANCE] if ids else []
    is_single_row = sheet.n_rows == 1 and not all(column.is_binary for column in results)
    if _most(rows, _MEASURES) or is_single_row:
        raise InputError(f"{sheet.name} seems to hold averages, not examples. {AVERAGES}")
    if _has_candidates_in_rows(sheet, results, ids):
        such_as = f" ({listed(rows, 2)})" if rows else ""
        may_be_averages = not all(column.is_binary for column in results)
        raise InputError(
            f"{sheet.name} seems to have candidates in its rows{such_as}. If each column is one "
            "example, pass --candidates-in rows; if the rows are the examples, --candidates-in "
            f"columns.{f' {AVERAGES}' * may_be_averages}"
        )
    if len(results) <= (1 if ids else 2) and not (ids and ids.name in names.EXAMPLE):
        _refuse_crossing(sheet, sheet.without(results).columns[:6])


def _most(labels: Sequence[str], kind: names.Names) -> bool:
    return 2 * sum(label in kind for label in labels) > len(labels)


def _has_candidates_in_rows(sheet: Sheet, results: Sequence[Column], ids: Column | None) -> bool:
    columns = [column.name for column in results[:_GLANCE]]
    if ids and ids.name in names.EXAMPLE and ids.name not in _ANY_ID:
        return False
    if _most(columns, names.LIKE_CANDIDATE):
        return False
    is_flat = is_too_flat(sheet.n_rows, len(results))
    if ids is None or ids.holds_results:
        are_positions = all(name.removeprefix("column ").isdigit() for name in columns)
        are_examples = len(columns) >= 5 and _most(columns, names.NUMBERED_EXAMPLE)
        return are_examples or (is_flat and are_positions)
    rows = ids.levels[1][:_GLANCE]
    are_short = all(len(row.split()) <= 6 for row in rows)  # not questions that mention a model
    if not are_short or _most(rows, names.LIKE_EXAMPLE):
        return False
    return _most(rows, names.LIKE_CANDIDATE) or _most(columns, names.LIKE_EXAMPLE) or is_flat


def _refuse_crossing(sheet: Sheet, others: Sequence[Column]) -> None:
    """Refuse a long table whose columns have names that we do not know."""
    keys = [Key.of([column], sheet.n_rows) for column in others]
    for one, other in combinations([key for key in keys if 1 < key.size < sheet.n_rows], 2):
        if sheet.n_rows == one.n_pairs(other) >= 0.8 * one.size * other.size:
            raise InputError(
                f"{sheet.name} has a row for each {quoted(one.columns[0].name)} and "
                f"{quoted(other.columns[0].name)}. Say which is which with --candidate-column "
                "and --example-column."
            )
