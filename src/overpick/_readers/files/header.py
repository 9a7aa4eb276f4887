"""Which of a sheet's first rows names its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from overpick._readers import cells, vocabulary
from overpick._util.text import counted

HEAD_ROWS = 30

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    n_rows: int  # the rows before the data: titles, and the names themselves
    notes: tuple[str, ...]


def find_header(head: Sequence[Row]) -> Header:
    """Find the names among the first rows that are not blank, below any titles."""
    width = Counter(map(len, head)).most_common(1)[0][0]
    fullest = max(_n_filled(row) for row in head if len(row) == width)
    start = next(index for index, row in enumerate(head) if _n_filled(row) >= fullest)
    start = _below_full_titles(head, start, fullest)
    row, below = head[start], head[start + 1 :]
    has_names = True
    if _is_data(row, below):
        # A header with blank or too few names, or none at all.
        above = head[start - 1] if start else ()
        has_names = _n_filled(above) > max(1, fullest / 2) and not _has_results(above)
        start -= has_names
    elif len(below) > 1 and _heads_groups(row, below[0], below[1:3]):
        start += 1
    notes = [f"Skipped {counted(start, 'row')} above the table."] * (start > 0)
    if has_names:
        names, n_rows = _completed(head[start], head[start + 1 :])
        return Header([cells.cleaned(name) for name in names], start + n_rows, tuple(notes))
    notes.append("The first row holds results, not names, so columns are named by position.")
    return Header([f"column {index + 1}" for index in range(len(row))], start, tuple(notes))


def _completed(names: Row, below: Sequence[Row]) -> tuple[Row, int]:
    """Return a name for each field of the rows below, and how many rows the names take."""
    if len(below) < 2:
        return names, 1
    if below[0][0] in vocabulary.EXAMPLE and not any(below[0][1:]) and _has_results(below[1]):
        return [below[0][0], *names[1:]], 2  # pandas names its index below stacked columns
    if all(len(row) == len(names) + 1 for row in below):
        if not any(row[-1].strip() for row in below):
            return [*names, ""], 1
        has_ids = len({row[0] for row in below}) == len(below) > 2
        if has_ids and not _has_known_name(names) and all(_are_binary(row[1:]) for row in below):
            return ["", *names], 1  # R leaves out the corner above its row names
    return names, 1


def _below_full_titles(head: Sequence[Row], start: int, fullest: int) -> int:
    """Pass over comments and titles as wide as the table, if a row below has known names."""
    while (
        head[start][0].startswith("# ")
        and start + 1 < len(head)
        and not _has_results(head[start + 1])
    ):
        start += 1
    for index in range(start, min(start + 5, len(head) - 1)):
        row = head[index]
        if _has_known_name(row):
            is_header = _n_filled(row) >= fullest and not _has_results(row)
            has_data = any(map(_has_results, head[index + 1 : index + 3]))
            return index if is_header and has_data else start
    return start


def _has_known_name(row: Row) -> bool:
    return any(
        cells.meaning(cell, ",") is None and cell in vocabulary.HEADING for cell in row[:100]
    )


def _n_filled(row: Row) -> int:
    filled = list(map(bool, map(str.strip, row)))
    return sum(filled) + (filled[:2] == [False, True])  # the corner above the ids may be blank


def _has_results(row: Row) -> bool:
    return any(map(cells.is_result, row[:100]))


def _heads_groups(row: Row, second: Row, below: Sequence[Row]) -> bool:
    """Whether `row` only gathers the names below it into groups."""
    has_fewer_names = len(set(row)) < len(set(second))
    return has_fewer_names and not _has_results(second) and any(map(_has_results, below))


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Tell results from names, which may be numbers too: steps, learning rates or positions."""
    numbers = [cell.strip() for cell in row[:100] if cells.is_result(cell)]
    if not numbers:
        return False
    if _has_known_name(row):
        return False
    pairs = [pair for other in below[:3] for pair in zip(row[:50], other, strict=False)]
    if any(cells.meaning(top, ",") is None and cells.is_result(cell) for top, cell in pairs):
        return False
    if len(set(numbers)) < len(numbers):
        return True
    if all(cell in vocabulary.VERDICT or cell in vocabulary.LABEL for cell in numbers):
        return False  # "passed" and "y" are names more often than not
    positions = [str(position) for position in range(len(numbers) + 1)]
    if not row[0].strip() or (len(numbers) > 2 and numbers in (positions[:-1], positions[1:])):
        return False
    # Numbers above 0/1 results are names. The first column may hold ids.
    rest = [cell for other in below for cell in other[1:50]]
    return not rest or not _are_binary(rest) or _are_binary(row[1:])


def _are_binary(row: Row) -> bool:
    return all(cells.meaning(cell, ",") in (0, 1) for cell in row if cells.is_result(cell))
