"""CSV and TSV. Arrow parses the rows; the `csv` module reads the header and finds lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TextIO

from pyarrow import ArrowInvalid

from overpick._readers import cells, limits, vocabulary
from overpick._readers.files.arrow_csv import Parser
from overpick._readers.files.header import HEAD_ROWS, Header, find_header
from overpick._readers.files.source import Source
from overpick._readers.options import ReadOptions
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError
from overpick._util.parallel import n_threads
from overpick._util.text import counted

_DELIMITERS = "\t;,|"  # commas come after semicolons, between which they may be decimal marks
_GAPS = ["", "NA", "N/A", "n/a", "nan", "NaN", "null", "None"]
_SAMPLE_CHARACTERS = 2**17
# A block should be small in memory, yet have rows enough to repay the work done for each column.
_BLOCK_ROWS = 1250
_SMALLEST_BLOCK, _LARGEST_BLOCK = 2**22, 2**28
_MOST_THREADS = 4  # each holds a block, and one thread decodes for all

Record = tuple[int, list[str]]  # a row, after the line on which it ends


def read_delimited(source: Source, options: ReadOptions) -> Sheet:
    """Read a text table block by block, so that a 0/1 result never takes more than a byte."""
    with source.text() as stream:
        sample = stream.read(_SAMPLE_CHARACTERS) + source.line_from(stream)
    if 20 * sample.count("\0") > len(sample):
        raise InputError(
            f"{source.name} is not a table or a log that overpick reads. If it is text, name its "
            "encoding with --encoding."
        )
    table = _Table(source, _delimiter(sample, source, options))
    with source.text() as stream:
        n_rows = min(HEAD_ROWS, sample.count("\n") + 6) if sample.strip() else 0
        head = list(islice(table.records(stream), n_rows))
    if not head:
        raise InputError(f"{source.name} is empty at its start. It needs a row for each example.")
    header = find_header([row for _, row in head])
    decimal = options.decimal or _decimal_mark(sample, table.delimiter)
    columns = table.columns(header, head, decimal, options)
    sheet = Sheet(source.name, columns, lambda row: table.place(header, row), header.notes)
    return sheet.without_blank_rows()


def _delimiter(sample: str, source: Source, options: ReadOptions) -> str:
    if options.delimiter is not None:
        delimiter = "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(f"--delimiter must be one character or tab, not {delimiter!r}.")
        return delimiter
    # The sniffer is shown which marks each line of the table has, not how many, so that titles,
    # quoted text and a ragged row do not put it off.
    unquoted = re.sub(r'"[^"]*"', "", sample).split("\n")[:100]
    lines = ["".join(mark * line.count(mark) for mark in _DELIMITERS) for line in unquoted]
    typical = sorted(map(len, lines))[len(lines) // 2]
    marks = ["".join(set(line)) for line in lines if len(line) >= min(2, max(1, typical))]
    if not marks:
        return ","  # a single column has nothing to find
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff("\n".join(f"x{line}" for line in marks), _DELIMITERS).delimiter
    except csv.Error as error:
        raise InputError(
            f"{source.name}: cannot tell what separates the fields. Name it with --delimiter."
        ) from error


def _decimal_mark(sample: str, delimiter: str) -> str | None:
    """Return a comma if some number shows that it is the decimal mark."""
    if delimiter == ",":  # where "1,2" is as likely a list as a number
        return None
    edge = f'"\n{re.escape(delimiter)}'
    numbers = re.findall(rf"[{edge}] *(-?\d+,\d+) ?%? *(?=[{edge}]|$)", sample)
    is_clear = delimiter == ";" or not all(map(cells.AMBIGUOUS.fullmatch, numbers))
    return "," if numbers and is_clear else None


def _block_size(row: Sequence[str]) -> int:
    length = min(len(row) + sum(map(len, row)), 10 * len(row))  # long texts need no more room
    return min(max(_BLOCK_ROWS * length, _SMALLEST_BLOCK), _LARGEST_BLOCK)


class _Table:
    def __init__(self, source: Source, delimiter: str) -> None:
        self.source = source
        self.delimiter = delimiter

    def records(self, stream: TextIO) -> Iterator[Record]:
        """Yield the rows that are not blank."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        rows = csv.reader(
            self.source.lines(stream), delimiter=self.delimiter, skipinitialspace=True
        )
        try:
            for row in rows:
                limits.check_size(self.source.name, len(row), limits.COLUMNS, "columns")
                if any(map(str.strip, row)):
                    yield rows.line_num, row
        except csv.Error as error:
            raise InputError(
                f"{self.source.name}, line {rows.line_num}: {error}. Check for an unclosed quote."
            ) from error

    def place(self, header: Header, row: int) -> str:
        with self.source.text() as stream:
            line, _ = next(islice(self.records(stream), header.n_rows + row, None), ("?", None))
        return f"{self.source.name}, line {line}"

    def columns(
        self, header: Header, head: Sequence[Record], decimal: str | None, options: ReadOptions
    ) -> list[Column]:
        named = {vocabulary.key(name) for name in options.named_columns}
        texts = [
            index
            for index, name in enumerate(header.names)
            if name in vocabulary.HOLDS_NAMES or (named and vocabulary.key(name) in named)
        ]
        width = len(header.names)
        gaps = [""] if options.label else _GAPS  # a class may be called NA
        first = [row for _, row in head[header.n_rows :] if len(row) == width] or [[""] * width]
        parser = Parser(list(zip(*first, strict=True)), texts, self.delimiter, decimal, gaps)
        last_line = head[header.n_rows - 1][0] if header.n_rows else 0
        size = _block_size(first[-1])
        threads = min(n_threads(options.n_jobs), _MOST_THREADS, 1 + self.source.size // size)
        n_cells = 0
        try:
            for n_rows in parser.feed(self._blocks(last_line, size), threads):
                n_cells += n_rows * width
                limits.check_size(self.source.name, n_cells, limits.CELLS, "cells or more")
        except ArrowInvalid as error:
            raise self._fault(header) from error
        return parser.columns(header.names) if n_cells else []

    def _blocks(self, last_line: int, size: int) -> Iterator[bytes]:
        """Yield the lines after `last_line`."""
        with self.source.text() as stream:
            for _ in range(last_line):
                self.source.line_from(stream)
            while block := self._whole_rows(stream, size):
                yield block

    def _whole_rows(self, stream: TextIO, size: int) -> bytes:
        """Read on from `size` characters to the end of a line that is not within quotes."""
        pieces: list[bytes] = []
        length, n_quoted = 0, 0
        while length < size or n_quoted:
            # Short reads stay in the cache, and reuse their memory.
            text = "" if n_quoted else stream.read(_SAMPLE_CHARACTERS)
            text += self.source.line_from(stream)
            if n_quoted and (not text or n_quoted > limits.LINE_CHARACTERS):
                raise self._open_quote()
            if not text:
                break
            n_quoted = n_quoted + len(text) if self._ends_in_quotes(text, bool(n_quoted)) else 0
            pieces.append(text.encode(errors="replace"))
            length += len(text)
        return b"".join(pieces)

    def _ends_in_quotes(self, text: str, starts_in_quotes: bool) -> bool:
        if '"' not in text:
            return starts_in_quotes
        text = '" ' * starts_in_quotes + text
        inside_field = rf'(?<=[^\n{re.escape(self.delimiter)}])"'
        return not re.fullmatch(rf'(?:[^"]++|{inside_field}|"(?:[^"]++|"")*+")*+', text)

    def _open_quote(self) -> InputError:
        opening, is_open = 1, False
        with self.source.text() as stream:
            for number, line in enumerate(self.source.lines(stream), 1):
                opening = opening if is_open else number
                is_open = self._ends_in_quotes(line, is_open)
        return InputError(
            f"{self.source.name}, line {opening}: a quote opens and never closes. Close it, or "
            "save the file again if it was cut off."
        )

    def _fault(self, header: Header) -> InputError:
        width = len(header.names)
        with self.source.text() as stream:
            for line, row in islice(self.records(stream), header.n_rows, None):
                if len(row) != width:
                    cause = (
                        f"an unquoted {self.delimiter!r}" if len(row) > width else "a lost field"
                    )
                    return InputError(
                        f"{self.source.name}, line {line}: {counted(len(row), 'field')}, but the "
                        f"header has {width:,}. Check for {cause}."
                    )
        return InputError(
            f"{self.source.name}: a quoted field that holds {self.delimiter!r} has a space before "
            "its opening quote. Remove the space."
        )
