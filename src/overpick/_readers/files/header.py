"""Which of a sheet's first rows name its columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from overpick._readers import cells, vocabulary
from overpick._util.text import counted

HEAD_ROWS = 30

Row = Sequence[str]


class Header(NamedTuple):
    names: list[str]
    n_rows: int  # the rows before the data: titles, and the names themselves
    notes: tuple[str, ...]
    title: str  # what stands above the names


def find_header(head: Sequence[Row]) -> Header:
    """Find the names among the first rows that are not blank: the last full row above results."""
    width = Counter(map(len, head)).most_common(1)[0][0]
    fullest = max(_n_filled(row) for row in head if len(row) == width)
    start = next(index for index, row in enumerate(head) if _n_filled(row) >= fullest)
    for index in range(start + 1, min(start + 5, len(head) - 1)):
        above, row = head[start], head[index]
        is_title = above[0].startswith("# ") or len(set(above)) < len(set(row))
        is_title |= _has_known_name(row) and not _has_known_name(above)
        is_names = _n_filled(row) >= fullest and not _has_results(row)
        has_data = any(map(_has_results, head[index + 1 : index + 3]))
        start = index if is_title and is_names and has_data else start
    names, n_rows, notes = head[start], start + 1, []
    above = head[start - 1] if start else ()
    if not _is_data(names, head[n_rows:]):
        names, n_rows = _completed(names, n_rows, head[n_rows:])
    elif _n_filled(above) > max(1, fullest / 2) and not _has_results(above):  # with blank names
        start -= 1
        names, n_rows = _completed(above, start + 1, head[start + 1 :])
    else:
        notes.append("The first row holds results, not names, so columns are named by position.")
        names, n_rows = [f"column {index + 1}" for index in range(len(names))], start
    names = [cells.cleaned(name) for name in names]
    above = head[start - 1] if start else ()
    if len(set(names)) < len(names) == len(above) and _n_filled(above) > 1:
        groups = accumulate(map(str.strip, above), lambda last, cell: cell or last, initial="")
        names = [f"{a}.{b}".strip(".") for a, b in zip([*groups][1:], names, strict=True)]
    elif start:
        notes.append(f"Skipped {counted(start, 'row')} above the table.")
    title = " ".join(dict.fromkeys(cell for row in head[:start] for cell in row[:100]))
    return Header(names, n_rows, tuple(notes), title)


def _completed(names: Row, n_rows: int, below: Sequence[Row]) -> tuple[Row, int]:
    """Return a name for each field of the rows below, and the row after the names."""
    if len(below) > 1 and not any(below[0][1:]) and _has_results(below[1]):
        is_index = below[0][0] in vocabulary.MAYBE_EXAMPLE  # pandas names it below stacked columns
        return ([below[0][0], *names[1:]], n_rows + 1) if is_index else (names, n_rows)
    if len(below) > 1 and all(len(row) == len(names) + 1 for row in below):
        if not any(row[-1].strip() for row in below):
            return [*names, ""], n_rows
        has_ids = len({row[0] for row in below}) == len(below) > 2
        if has_ids and not _has_known_name(names) and all(_are_binary(row[1:]) for row in below):
            return ["", *names], n_rows  # R leaves out the corner above its row names
    return names, n_rows


def _has_known_name(row: Row) -> bool:
    return any(cells.meaning(x, ",") is None and x in vocabulary.HEADING for x in row[:100])


def _n_filled(row: Row) -> int:
    filled = list(map(bool, map(str.strip, row)))
    return sum(filled) + (filled[:2] == [False, True])  # the corner above the ids may be blank


def _has_results(row: Row) -> bool:
    return any(map(cells.is_result, row[:100]))


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Tell results from names, which may be numbers too: steps, learning rates or positions."""
    numbers = [cell.strip() for cell in row[:100] if cells.is_result(cell)]
    pairs = [pair for other in below[:3] for pair in zip(row[:50], other, strict=False)]
    has_name = any(cells.meaning(top, ",") is None and cells.is_result(x) for top, x in pairs)
    if not numbers or has_name or _has_known_name(row):
        return False
    if len(set(numbers)) < len(numbers):
        return True
    if all(cell in vocabulary.METRIC or cell in vocabulary.LABEL for cell in numbers):
        return False  # "passed" and "y" are names more often than not
    positions = [str(position) for position in range(len(numbers) + 1)]
    if not row[0].strip() or (len(numbers) > 2 and numbers in (positions[:-1], positions[1:])):
        return False
    # Numbers above 0/1 results are names. The first column may hold ids.
    rest = [cell for other in below for cell in other[1:50]]
    return not rest or not _are_binary(rest) or _are_binary(row[1:])


def _are_binary(row: Row) -> bool:
    return all(cells.meaning(cell, ",") in (0, 1) for cell in row if cells.is_result(cell))
