"""The most that is read. docs/files.md states these figures."""

from overpick._util.errors import InputError, option

FILE_BYTES = 32 * 10**9  # a file that is read piece by piece
WHOLE_BYTES = 10**9  # a JSON document or a workbook's sheet, which is held whole
LINE_CHARACTERS = 64 * 10**6
UNPACKED_BYTES = 8 * 10**9
CELLS = 2 * 10**9
WORKBOOK_CELLS = 25 * 10**6
COLUMNS = 100_000
NESTING = 100  # objects within objects in one row of a table
# Real results pack up to about 100-fold. Small files may pack as tightly as they like.
_PACKING_RATIO = 300
_SMALL_BYTES = 64 * 10**6


def check_size(place: str, size: int, limit: int, unit: str) -> None:
    """Refuse `size` units where `limit` is the most."""
    if size > limit:
        raise InputError(
            f"{place} has {size:,} {unit}, and the limit is {limit:,}. "
            "Save only the ids and the results, or split them over several files."
        )


def check_packing(place: str, packed: int, unpacked: int, limit: int = UNPACKED_BYTES) -> None:
    """Refuse compressed data that would unpack to too much."""
    most = min(limit, max(_SMALL_BYTES, _PACKING_RATIO * packed))
    if unpacked > most:
        raise InputError(
            f"{place} would unpack from {packed:,} to {unpacked:,} bytes, and the limit is "
            f"{most:,}. Save only the ids and the results, without compression."
        )


def check_fill(place: str, n_cells: int, n_results: int) -> None:
    """Refuse to lay out a large table that would be nearly all gaps."""
    check_size(place, n_cells, CELLS, "cells")
    if n_cells > max(10**7, 200 * n_results):
        raise InputError(
            f"{place}: {n_results:,} results would leave a table of {n_cells:,} cells nearly "
            f"empty. Check {option('candidate_column')} and {option('example_column')}."
        )
