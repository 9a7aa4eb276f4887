"""A table as a file holds it: named columns, not yet understood."""

import math
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from overpick._readers import cells
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.questions import AmbiguousError, answer
from overpick._util.errors import InputError

_GLANCE = 200  # cells enough to see that a long column is text
_FEW_WORDS = 6  # 0, 1, a gap, and a few such as "timeout"


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or text kept as an index into `words` for each cell."""

    name: str
    values: NDArray[Any]
    words: Sequence[str] | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, name: str, values: Sequence[Any], decimal: str | None = None) -> Self:
        """Make a column of Python values, in which None is an empty cell."""
        kinds = set(map(type, values))
        if kinds <= {bool, float, type(None)}:
            return cls(name, np.array(values, float))
        if kinds == {int} and -(2**63) <= min(values) <= max(values) < 2**63:
            return cls(name, compact(np.array(values, np.int64)))
        codes, words = numbered(values if kinds == {str} else [*map(cells.spelled, values)])
        return cls(name, codes, words, decimal)

    def _as_words(self) -> "Column":
        if self.words is not None:
            return self
        distinct, codes = np.unique(self.values, return_inverse=True)
        return Column(self.name, codes, [cells.spelled(value) for value in distinct.tolist()])

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def cell(self, row: int) -> str:
        value = self.values[row].item()
        return cells.spelled(value) if self.words is None else self.words[value].strip()

    @cached_property
    def levels(self) -> tuple[NDArray[np.intp], list[str]]:
        """The distinct names in order of first appearance, and each cell's index among them."""
        text = self._as_words()
        assert text.words is not None
        first = first_appearances(text.values, len(text.words))
        used = np.argsort(first, kind="stable")[: np.count_nonzero(first < len(text.values))]
        renumbered = np.zeros(len(first), np.intp)
        renumbered[used], names = numbered(cells.as_names([text.words[i] for i in used.tolist()]))
        if np.array_equal(renumbered, np.arange(len(first))):  # as Arrow numbers them
            return text.values.astype(np.intp), names
        return renumbered[text.values], names

    def caseless(self) -> "Column":
        """Return the column with each name spelled as it first was, whatever its letter case."""
        codes, names = self.levels
        forms = [normalize("NFKC", name).casefold() for name in names]
        first = dict(zip(forms[::-1], names[::-1], strict=True))
        return (
            self
            if len(first) == len(names)
            else Column(self.name, codes, [*map(first.__getitem__, forms)])
        )

    @cached_property
    def first_rows(self) -> dict[str, int]:
        codes, names = self.levels
        return dict(zip(names, first_appearances(codes, len(names)).tolist(), strict=True))

    @property
    def n_levels(self) -> int:
        return len(self.levels[1])

    @property
    def texts(self) -> NDArray[np.object_]:
        codes, names = self.levels
        return np.array(names, object)[codes]

    @property
    def is_distinct(self) -> bool:
        return self.n_levels == len(self.values)

    @property
    def numbers(self) -> NDArray[Any]:
        """The result in each cell: NaN for a gap, and infinity where there is no result."""
        return self.values if self.words is None else self._meanings

    @cached_property
    def _meanings(self) -> NDArray[Any]:
        meanings = (cells.meaning(word, self.decimal) for word in self.words or ())
        table = np.array([math.inf if value is None else value for value in meanings])
        return compact(table).take(self.values)

    @property
    def n_filled(self) -> int:
        return len(self.values) - self._gaps_and_unreadable[0]

    @property
    def n_unreadable(self) -> int:
        return self._gaps_and_unreadable[1]

    @cached_property
    def _gaps_and_unreadable(self) -> tuple[int, int]:
        numbers = self.numbers
        if numbers.dtype.kind != "f" or np.isfinite(numbers).all():
            return 0, 0
        return int(np.isnan(numbers).sum()), int(np.isinf(numbers).sum())

    @cached_property
    def holds_results(self) -> bool:
        """Whether half of the filled cells are results, or 0s and 1s stand among a few words."""
        words = self.words
        if words is None:
            return self.values.dtype.kind != "f" or 0 < self.n_filled >= 2 * self.n_unreadable
        if len(words) > _FEW_WORDS:
            glance = self.values[:: max(1, len(self.values) // _GLANCE)].tolist()
            if all(cells.meaning(words[code], ",") is None for code in glance):
                return False
        elif len(words) <= _FEW_WORDS and {"0", "1"} <= {*words}:
            return True
        elif self.n_unreadable and all(len(w) == 1 and w.isalpha() for w in words if w):
            return False  # beside M, an F is not "false"
        return 0 < self.n_filled >= 2 * self.n_unreadable

    @cached_property
    def is_binary(self) -> bool:
        return is_binary(self.numbers)

    @cached_property
    def is_share(self) -> bool:
        """Whether every result lies between 0 and 1."""
        if self.is_binary:
            return True
        return bool(np.fmin.reduce(self.numbers) >= 0 and np.fmax.reduce(self.numbers) <= 1)

    @cached_property
    def is_whole(self) -> bool:
        numbers = self.numbers
        return numbers.dtype.kind != "f" or not (np.floor(numbers) < numbers).any()

    @cached_property
    def is_blank(self) -> NDArray[np.bool_]:
        if self.words is None:
            return np.asarray(np.isnan(self.values))
        is_filled = np.fromiter(map(bool, map(str.strip, self.words)), bool)
        return np.zeros(len(self.values), bool) if is_filled.all() else ~is_filled[self.values]


def numbered(words: Sequence[str]) -> tuple[NDArray[Any], list[str]]:
    """Return each word's index among the distinct words, and those in order of appearance."""
    distinct = list(dict.fromkeys(words))
    dtype = np.min_scalar_type(len(distinct))
    if len(distinct) == len(words):
        return np.arange(len(words), dtype=dtype), distinct
    index = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(index.__getitem__, words), dtype, len(words)), distinct


def first_appearances(codes: NDArray[Any], n_codes: int) -> NDArray[np.intp]:
    """The row in which each code first appears, or the number of rows if it never does."""
    first = np.full(n_codes, len(codes), np.intp)
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def is_binary(numbers: NDArray[Any]) -> bool:
    """Whether every number is 0, 1 or NaN."""
    if numbers.dtype.kind in "ub":
        return bool(numbers.max(initial=0) <= 1)
    if numbers.size and (first := numbers.item(0)) == first and first not in (0, 1):
        return False
    return bool(np.all((numbers == 0) | (numbers == 1) | np.isnan(numbers)))


def compact(numbers: NDArray[Any]) -> NDArray[Any]:
    """Return complete 0/1 numbers as bytes, and others as they are."""
    if numbers.dtype.kind == "f":
        fits = is_binary(numbers) and not np.isnan(numbers).any()
    else:
        fits = not np.bitwise_or.reduce(numbers, axis=None) >> 1
    return numbers.astype(np.uint8, copy=False) if fits else numbers


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of one length, and the way back from a row to its place in the file."""

    name: str
    columns: Sequence[Column]
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    title: str = ""  # what the file says about the table

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def named(self, wanted: str, keyword: str) -> Column:
        """Return the column that an option names."""
        names = [column.name for column in self.columns]
        return self.columns[names.index(chosen(wanted, names, keyword, self.name))]

    def called(self, kind: Container[str]) -> list[Column]:
        return [column for column in self.columns if column.name in kind]

    def without(self, columns: Iterable[Column]) -> "Sheet":
        unwanted = set(columns)
        return replace(self, columns=[column for column in self.columns if column not in unwanted])

    def without_rows(self, unwanted: Sequence[int] | NDArray[np.intp]) -> "Sheet":
        if len(unwanted) == 0:
            return self
        kept = np.delete(np.arange(self.n_rows), unwanted)
        is_one_run = len(kept) > 0 and kept[-1] - kept[0] == len(kept) - 1
        rows = slice(kept[0], kept[-1] + 1) if is_one_run else kept
        place = self.place
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, place=lambda row: place(int(kept[row])))

    def without_blank_rows(self) -> "Sheet":
        """Drop the rows that hold nothing. `place` is taken not to have counted them."""
        blank = np.ones(self.n_rows, bool)
        for column in self.columns:
            blank &= column.is_blank
            if not blank.any():
                return self
        return replace(self.without_rows(np.flatnonzero(blank)), place=self.place)

    def noting(self, *notes: str) -> "Sheet":
        return replace(self, notes=self.notes + notes)

    def bad_cell(self, column: Column, row: int, complaint: str) -> InputError:
        return InputError(
            f"{self.place(row)}, column {quoted(column.name)}: {quoted(column.cell(row))} "
            f"{complaint}"
        )

    def results(self, column: Column) -> NDArray[Any]:
        """Return a column's numbers, or refuse its first cell that is not a result."""
        if not column.n_unreadable:
            return column.numbers
        is_bad = np.isinf(column.numbers)
        row, words = int(is_bad.argmax()), column.take(is_bad).levels[1]
        answers = [
            answer(f"{listed(words)} are gaps", gap=words),
            answer(f"{listed(words)} and empty cells are failures", gap=words, missing="wrong"),
        ]
        if cells.AMBIGUOUS.fullmatch(column.cell(row)):
            answers = [answer(f"{mark!r} is the decimal mark", decimal=mark) for mark in ".,"]
        elif len(words) > _FEW_WORDS:
            answers = []
        answers.append(answer(f"{quoted(column.name)} is left out", ignore=[column.name]))
        complaint = "is not a result: a finite number, true or false, pass or fail, or nothing."
        raise AmbiguousError(str(self.bad_cell(column, row, complaint)), answers)
