"""Which columns hold results."""

from collections.abc import Sequence

import numpy as np

from overpick._readers import cells
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.identity import is_named_id
from overpick._readers.tables.totals import is_extreme_column, is_total_column
from overpick._util.errors import InputError

_SCORE_NAMES = (names.VERDICT, names.SCORE, names.LOSS, names.OTHER_SCORE)  # in order of choice
_GLANCE = 50
_ENOUGH_ROWS = 10  # for whole numbers not to be all different by chance
_MARKS = names.VERDICT | names.SCORE
_KINDS = names.ANY_SCORE | names.PREDICTION | names.LABEL
_NEVER_RESULTS = names.DETAIL | names.LABEL
_NEVER_EMPTY_CANDIDATE = (
    _KINDS
    | names.DETAIL
    | names.MAYBE_DETAIL
    | names.USAGE
    | names.TOTAL
    | names.EXAMPLE
    | names.MAYBE_EXAMPLE
    | names.CLUSTER
    | names.GROUP
    | names.STRATUM
    | names.WEIGHT
    | names.SECTION
    | names.REMARK
)


def is_score(column: Column) -> bool:
    """Whether the column is named for what it measures, and not for a candidate."""
    return column.name in names.ANY_SCORE and column.holds_results


def is_mark(column: Column) -> bool:
    """Whether the column says that it marks answers right or wrong, so that it predicts nothing."""
    kind = names.key(column.name).rpartition("_")[2]
    return column.is_binary and (column.name in names.VERDICT or kind in _MARKS)


def of_one_kind(sheet: Sheet, columns: list[Column]) -> list[Column]:
    """Where each candidate has several columns, a_correct and a_score say, keep the verdicts."""
    parts = [names.key(column.name).rpartition("_") for column in columns]
    kinds = [
        kind if stem and not kind.isdigit() and kind in _KINDS else "" for stem, _, kind in parts
    ]
    stems = [stem for (stem, _, _), kind in zip(parts, kinds, strict=True) if kind]
    if len(set(stems)) == len(stems) or len(set(kinds) - {""}) < 2:
        return columns
    verdicts = {kind for kind in kinds if kind in names.VERDICT}
    if len(verdicts) != 1:
        measures = listed(sorted(set(kinds) - {""}))
        raise InputError(
            f"{sheet.name} has several measures of each candidate: {measures}. Leave out all but "
            f"one, as in --ignore '*{max(kinds)}'."
        )
    return [column for column, kind in zip(columns, kinds, strict=True) if kind in verdicts]


def the_score(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> Column:
    """Choose the one column of results that a long table, or a candidate's own file, has."""
    kinds = _SCORE_NAMES if options.label is None else (names.PREDICTION,)
    named = ([column for column in columns if column.name in kind] for kind in kinds)
    choices = next(filter(None, named), list(columns))
    if len(choices) == 1:
        return choices[0]
    if not choices:
        raise no_results(sheet)
    fix = "Choose one with --metric" if options.label is None else "Leave one, with --ignore"
    raise InputError(
        f"{sheet.name} has several columns of results: {listed((c.name for c in choices), 12)}. "
        f"{fix}; or if each is a candidate, pass --candidates-in columns."
    )


def no_results(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.name} has no column of results among {listed(c.name for c in sheet.columns)}. "
        "Cells should be numbers, true or false, or pass or fail. For predictions, name the true "
        "labels with --label, and for probabilities the --metric too. If the fields were not "
        "told apart, pass --delimiter."
    )


def without_details(sheet: Sheet, columns: Sequence[Column]) -> list[Column]:
    """Leave out ids, labels, and facts about the example such as its length or latency."""
    kept = [
        column for column in columns if not (is_named_id(column) or column.name in _NEVER_RESULTS)
    ]
    kept = [column for column in kept if not _is_aside(column)] or kept
    suspects = [column for column in kept if _could_be_id(column)] if len(kept) > 1 else []
    if not suspects:
        return kept
    is_unlike_ids = 2 * sum(map(_is_unlike_ids, kept[:_GLANCE])) >= len(kept[:_GLANCE])
    leader = None if any(map(is_named_id, sheet.columns)) else sheet.columns[0]
    ids = {column for column in suspects if is_unlike_ids or _counts_rows(column, column is leader)}
    return [column for column in kept if column not in ids]


def with_empty(sheet: Sheet, results: Sequence[Column]) -> list[Column]:
    """Add the candidates that have no result at all: a run that crashed must not go unseen."""
    kept = set(results)
    return [
        column
        for column in sheet.columns
        if column in kept or (column.name not in _NEVER_EMPTY_CANDIDATE and _is_empty(column))
    ]


def _is_empty(column: Column) -> bool:
    first = cells.meaning(column.cell(0))  # spares a look at every word of a column of text
    return first is not None and not column.n_filled


def _is_aside(column: Column) -> bool:
    return not column.is_binary and (
        column.name in names.MAYBE_DETAIL or column.name in names.USAGE
    )


def _could_be_id(column: Column) -> bool:
    """Whether these are distinct whole numbers, and not 0s and 1s with one slip of the hand."""
    if column.is_share or column.n_unreadable or not column.is_whole:
        return False
    start = column.numbers[: 4 * _GLANCE]
    return len(np.unique(start)) == len(start) and (start > 1).sum() > 1 and column.is_distinct


def _is_unlike_ids(column: Column) -> bool:
    start = column.numbers[: 4 * _GLANCE]
    if column.is_share or len(start) < _ENOUGH_ROWS:
        return column.is_share
    return not column.is_whole or len(np.unique(start)) < 0.6 * len(start)


def _counts_rows(column: Column, comes_first: bool) -> bool:
    numbers = column.numbers.astype(float)
    is_rising = comes_first and len(numbers) >= 5 and (np.diff(numbers) > 0).all()
    return bool(is_rising or (len(numbers) >= _ENOUGH_ROWS and np.ptp(numbers) == len(numbers) - 1))


def without_total_columns(columns: Sequence[Column], *, keep_scores: bool = False) -> list[Column]:
    """Leave out columns that are named as totals of the candidates, and are not one themselves.

    In a long table or a candidate's own file, a score that sums up others is the one to keep.
    """
    named = {column for column in columns if column.name in names.EXTREME}
    if named:
        parts = [c for c in columns if c not in named and not _may_be_total(c)]
        columns = [c for c in columns if c not in named or not is_extreme_column(c, parts)]
    rest = [
        column
        for column in columns
        if column.is_binary or not _may_be_total(column) or (keep_scores and is_score(column))
    ]
    are_binary = all(column.is_binary for column in rest)
    plain = set(rest)
    return [
        column
        for column in columns
        if column in plain
        or not rest
        or not (is_total_column(column, rest) or (are_binary and not is_score(column)))
    ]


def _may_be_total(column: Column) -> bool:
    return column.name in names.TOTAL or column.name in names.VERDICT
