"""Which columns say what example, and in a long table what candidate, a row is about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import quoted
from overpick._readers.sheet import Column, Sheet, first_appearances
from overpick._readers.tables.dates import dates_of
from overpick._util.errors import InputError

_NEVER_ID = names.LABEL | names.PREDICTION | names.DETAIL | names.MAYBE_DETAIL | names.USAGE
_NEVER_FACTOR = names.REPEAT | names.USAGE | names.PREDICTION | names.VERDICT | names.SCORE


@dataclass(frozen=True, eq=False)
class Key:
    """Columns taken together, with each row's index among their distinct combinations."""

    columns: tuple[Column, ...]
    codes: NDArray[np.intp]
    size: int

    @classmethod
    def of(cls, columns: Sequence[Column], n_rows: int) -> "Key":
        if not columns:
            return cls((), np.zeros(n_rows, np.intp), 1)
        codes, levels = columns[-1].levels
        last = cls((columns[-1],), codes, len(levels))
        return cls.of(columns[:-1], n_rows).crossed(last) if len(columns) > 1 else last

    def crossed(self, other: "Key") -> "Key":
        pairs = self.codes * other.size + other.codes
        n_codes = self.size * other.size
        if n_codes > 2 * len(pairs):  # else a table of all pairs is quicker than sorting
            distinct, pairs = np.unique(pairs, return_inverse=True)
            n_codes = len(distinct)
        first = first_appearances(pairs, n_codes)
        codes = np.empty(n_codes, np.intp)
        codes[first.argsort(kind="stable")] = np.arange(n_codes)
        return Key(self.columns + other.columns, codes[pairs], int((first < len(pairs)).sum()))

    def plus(self, column: Column) -> "Key":
        return self.crossed(Key.of([column], len(self.codes)))

    def n_pairs(self, other: "Key") -> int:
        """How many combinations of the two keys occur."""
        pairs = self.codes * other.size + other.codes
        if self.size * other.size > 16 * len(pairs):
            return len(np.unique(pairs))
        seen = np.zeros(self.size * other.size, bool)
        seen[pairs] = True
        return int(np.count_nonzero(seen))

    @property
    def first(self) -> NDArray[np.intp]:
        return first_appearances(self.codes, self.size)

    @property
    def names(self) -> list[str]:
        first = self.first
        parts = []
        for column in self.columns:
            codes, levels = column.levels
            texts = np.array(levels, object)[codes[first]].tolist()
            is_setting = len(self.columns) > 1 and column.name in names.SETTING
            prefix = f"{column.name}=" * (is_setting and levels[0][:1].isdigit())
            parts.append([prefix + text for text in texts] if prefix else texts)
        return parts[0] if len(parts) == 1 else [" / ".join(p) for p in zip(*parts, strict=True)]


def is_named_id(column: Column) -> bool:
    """Whether the name, and for a doubtful name the cells too, make this a column of ids."""
    if column.name in names.EXAMPLE:
        return True
    if column.name not in names.MAYBE_EXAMPLE or column.is_blank.all():
        return False
    if not column.holds_results:
        return True
    return column.is_whole and (not column.is_binary or column.is_distinct)


def first_id(
    sheet: Sheet, pool: Sequence[Column], options: ReadOptions, *, is_shared: bool = False
) -> list[Column]:
    """Return the likeliest ids in `pool`. Ids that candidates share cannot all be distinct."""
    if options.example_column:
        return [sheet.named(name, "--example-column") for name in options.example_column]
    pool = [c for c in pool if not c.is_blank.all() and not (is_shared and c.is_distinct)]

    def rank(column: Column) -> tuple[bool, ...]:
        return (
            column.name in names.EXAMPLE and column.name not in names.REPEAT,
            column.name in names.EXAMPLE,
            column.name not in names.ROW_NUMBER and column.name not in names.REPEAT,
            column.is_distinct,
            column.name not in names.MAYBE_CANDIDATE,
        )

    named = [column for column in pool if is_named_id(column)]
    if named:
        return [max(named, key=lambda column: (rank(column), len(column.levels[1])))]
    unnamed = [c for c in pool if c.name not in _NEVER_ID]
    if is_shared:
        return unnamed if len(unnamed) == 1 else []
    return [c for c in unnamed if c.is_distinct or c is sheet.columns[0]][:1]


def date_ids(sheet: Sheet, named: Sequence[Column], options: ReadOptions) -> list[Column]:
    """Return the time as the id, where it comes once for each candidate and repeat."""
    runs = [] if options.runs is None else [sheet.named(options.runs, "--runs")]
    keys = [*named, *runs, *(column for column in sheet.columns if column.name in names.REPEAT)]
    declared = None if options.time is None else sheet.named(options.time, "--time")
    for column in [declared] if declared else sheet.columns:
        dates = dates_of(column)
        if (declared or dates is not None) and Key.of(
            [*keys, column], sheet.n_rows
        ).size == sheet.n_rows:
            # A clock time that no two rows share may only be that of the evaluation.
            are_days = dates is None or bool((dates == dates.astype("datetime64[D]")).all())
            if 1.5 * len(column.levels[1]) <= sheet.n_rows or (are_days and not named):
                return [column]
    return []


def completed(
    sheet: Sheet, candidates: Key, examples: Key, pool: Sequence[Column]
) -> tuple[Key, Key]:
    """Where rows seem to repeat, add the columns that show them to be different things."""
    if candidates.n_pairs(examples) == sheet.n_rows:
        return candidates, examples
    pairs = candidates.crossed(examples)
    pool = [column for column in pool if column not in pairs.columns]
    # Sections first: once the task is part of the id, the prompt text no longer tells rows apart.
    for column in sorted(pool, key=lambda column: column.name not in names.SECTION):
        finer = pairs.plus(column)
        if finer.size == pairs.size or column.name in names.REPEAT:
            continue
        if candidates.columns and _is_setting(column):
            candidates, pairs = candidates.plus(column), finer
        elif _is_part_of_id(column):
            examples, pairs = Key.of([column, *examples.columns], sheet.n_rows), finer
    return candidates, examples


def _is_setting(column: Column) -> bool:
    is_named = column.name in names.SETTING or column.name in names.CANDIDATE
    return is_named and 2 * len(column.levels[1]) <= len(column.values)


def _is_part_of_id(column: Column) -> bool:
    if column.name in names.SECTION:
        return names.key(column.name) != "fold"
    return is_named_id(column) and column.name not in names.SETTING and not column.is_distinct


def refuse_factors(sheet: Sheet, repeated: Key, pool: Sequence[Column]) -> None:
    """Refuse to average over a column whose values were each tried on most repeated things."""
    for column in pool:
        n_levels = len(column.levels[1])
        if n_levels < 2 or column.name in _NEVER_FACTOR:
            continue
        n_found = repeated.n_pairs(Key.of([column], sheet.n_rows))
        tells_rows_apart = n_found == sheet.n_rows
        if n_found >= (0.5 if tells_rows_apart else 0.9) * repeated.size * n_levels:
            name = quoted(column.name)
            raise InputError(
                f"{sheet.name} has a row for each value of {name}, whose meaning is unclear. Add "
                "it to --candidate-column if it tells candidates apart, or to --example-column if "
                f"it tells examples apart. To average over it as repeats, pass --ignore {name}."
            )
