"""Blocks of CSV rows to columns, by Arrow's parser."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import csv

from overpick._readers.files.arrow import column_of
from overpick._readers.sheet import Column, is_binary
from overpick._util.parallel import ordered_map

_TEXT = pa.dictionary(pa.int32(), pa.string())
_BYTE, _INTEGER, _FLOAT, _BOOLEAN = pa.uint8(), pa.int64(), pa.float64(), pa.bool_()
_SPELLINGS = {
    _BYTE: "[01]",
    _BOOLEAN: "true|false|True|False|TRUE|FALSE",
    _INTEGER: r"-?\d++",
    _FLOAT: r"-?\d++([.,]\d++)?+([eE][+-]?\d++)?+|nan|NaN",
}


class Parser:
    """Parses with the types of the first rows, and infers them anew when a cell does not fit.

    Inference is several times slower, and with a type a 0/1 result takes one byte from the start.
    """

    def __init__(
        self,
        glance: Sequence[Sequence[str]],
        texts: Collection[int],
        delimiter: str,
        decimal: str | None,
        gaps: list[str],
    ) -> None:
        """`glance` has the first cells of each column, and `texts` the columns of names."""
        blank = f' \t"`{delimiter}\N{NO-BREAK SPACE}'
        self._names = list(map(str, range(len(glance))))
        self._read = csv.ReadOptions(column_names=self._names, use_threads=False, block_size=2**30)
        self._parse = csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            invalid_row_handler=lambda row: "error" if row.text.strip(blank) else "skip",
        )
        self._decimal, self._gaps = decimal, gaps
        self._texts = {str(index): _TEXT for index in texts}
        self._types = dict(zip(self._names, _guessed(glance, gaps), strict=True)) | self._texts
        self._typed = self._conversion(self._types)
        self._tables: list[Any] = []  # parsed with the present types
        self._parts: list[list[Column]] = []  # the columns of earlier tables

    def feed(self, blocks: Iterable[bytes], threads: int) -> Iterator[int]:
        """Yield each block's number of rows. Raises ArrowInvalid if a row has too few or many."""
        for block, conversion, table in ordered_map(self._attempt, blocks, threads):
            if conversion is not self._typed:  # a thread ran ahead, with types that have changed
                table = self._attempt(block)[2]
            if table is None:
                self._retype(block)
                table = self._table(block, self._typed)
            self._tables.append(table)
            yield table.num_rows

    def columns(self, names: list[str]) -> list[Column]:
        self._gather(names)
        if len(self._parts) == 1:
            return self._parts.pop()
        # Popping frees each column's parts as soon as they are joined.
        joined = [
            Column.joined(name, [part.pop() for part in self._parts], self._decimal)
            for name in reversed(names)
        ]
        return joined[::-1]

    def _attempt(self, block: bytes) -> tuple[bytes, Any, Any]:
        conversion = self._typed
        try:
            return block, conversion, self._table(block, conversion)
        except pa.ArrowInvalid:
            return block, conversion, None

    def _retype(self, block: bytes) -> None:
        self._gather(self._names)
        inferred = self._table(block, self._conversion(self._texts)).columns
        changes = [*zip(self._types.values(), map(_narrowest, inferred), strict=True)]
        # One 0.5 among 0s and 1s foretells others, and makes the whole table floats anyway.
        has_fractions = any(old is _BYTE and new == _FLOAT for old, new in changes)
        for name, (old, new) in zip(self._names, changes, strict=True):
            kind = old if new is _BYTE else new  # every type takes 0 and 1
            self._types[name] = _FLOAT if has_fractions and kind is _BYTE else kind
        self._typed = self._conversion(self._types)

    def _table(self, block: bytes, conversion: Any) -> Any:
        return csv.read_csv(pa.BufferReader(block), self._read, self._parse, conversion)

    def _conversion(self, types: dict[str, Any]) -> Any:
        return csv.ConvertOptions(
            column_types=types,
            null_values=self._gaps,
            decimal_point=self._decimal or ".",
            auto_dict_encode=True,
            auto_dict_max_cardinality=2**30,
            check_utf8=False,
        )

    def _gather(self, names: list[str]) -> None:
        if self._tables:
            columns = pa.concat_tables(self._tables).columns[::-1]
            self._tables.clear()
            self._parts.append([column_of(name, columns.pop(), self._decimal) for name in names])
            pa.default_memory_pool().release_unused()  # or the tables would count twice


def _guessed(glance: Sequence[Sequence[str]], gaps: list[str]) -> Iterator[Any]:
    gap = "|".join(sorted(gaps, reverse=True))
    tests = [
        (re.compile(rf"(?:(?:{cell}|{gap})\n)*+").fullmatch, kind)
        for kind, cell in _SPELLINGS.items()
    ]
    for cells in glance:
        text = "\n".join(cells) + "\n"
        for fits, kind in tests:
            if fits(text):
                yield kind
                break
        else:
            yield _TEXT


def _narrowest(inferred: Any) -> Any:
    kind = inferred.type
    if kind == _INTEGER:
        return _BYTE if is_binary(column_of("", inferred).values) else kind
    return kind if kind in (_FLOAT, _BOOLEAN) else _BYTE if pa.types.is_null(kind) else _TEXT
