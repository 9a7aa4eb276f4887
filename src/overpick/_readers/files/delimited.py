"""CSV and TSV. Arrow parses the rows; the `csv` module only finds the header, and a row's line."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from overpick._readers import cells, limits, vocabulary
from overpick._readers.files.arrow import column_of, stream_of
from overpick._readers.files.header import HEAD_ROWS, find_header
from overpick._readers.files.source import Source
from overpick._readers.options import ReadOptions
from overpick._readers.sheet import Sheet
from overpick._util.errors import InputError, option
from overpick._util.parallel import n_threads
from overpick._util.text import counted

_DELIMITERS = "\t;,|"  # commas come after semicolons, between which they may be decimal marks
_GAPS = ["", "NA", "N/A", "n/a", "nan", "NaN", "null", "None"]
_SAMPLE_CHARACTERS = 2**17
# A block should be small in memory, yet have rows enough to repay the work done for each column.
_BLOCK_ROWS, _SMALLEST_BLOCK, _LARGEST_BLOCK = 1250, 2**22, 2**28
_TEXT = pa.dictionary(pa.int32(), pa.string())
# Stating the types is several times quicker than inference, and a 0/1 result takes one byte.
_SPELLINGS = {
    pa.uint8(): "[01]",
    pa.bool_(): "true|false|True|False|TRUE|FALSE",
    pa.int64(): r"-?\d++",
    pa.float64(): r"-?\d++([.,]\d++)?+([eE][+-]?\d++)?+",
}


def read_delimited(source: Source, options: ReadOptions) -> Sheet:
    with source.text() as stream:
        sample = stream.read(_SAMPLE_CHARACTERS) + source.line_from(stream)
    if 20 * sample.count("\0") > len(sample):
        raise InputError(f"{source.name} is no table. If it is text, give {option('encoding')}.")
    delimiter = _delimiter(sample, source, options)
    head = list(islice(_rows(source, delimiter), min(HEAD_ROWS, sample.count("\n") + 6)))
    if not sample.strip() or not head:
        raise InputError(f"{source.name} is empty at its start. It needs a row for each example.")
    header = find_header([row for _, row in head])
    names, decimal = header.names, options.decimal or _decimal_mark(sample, delimiter)
    gaps = [""] if options.label else _GAPS  # a class may be called NA
    first = [row for _, row in head[header.n_rows :] if len(row) == len(names)] or [names]
    stated = {name.casefold() for name in options.named_columns}
    texts = {
        str(index): _TEXT
        for index, name in enumerate(names)
        if name in vocabulary.HOLDS_NAMES or name.casefold() in stated
    }
    length = min(len(names) + sum(map(len, first[-1])), 10 * len(names))
    blank = f' \t"`{delimiter}\N{NO-BREAK SPACE}'

    def parsed(types: dict[str, Any]) -> Any:
        with stream_of(source) as stream:
            return arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(
                    column_names=list(map(str, range(len(names)))),
                    skip_rows=head[header.n_rows - 1][0] if header.n_rows else 0,
                    encoding=source.codec.removesuffix("-sig"),
                    use_threads=source.size > _SMALLEST_BLOCK and _may_use_all_cores(options),
                    block_size=min(max(_BLOCK_ROWS * length, _SMALLEST_BLOCK), _LARGEST_BLOCK),
                ),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=True,
                    invalid_row_handler=lambda row: "error" if row.text.strip(blank) else "skip",
                ),
                arrow_csv.ConvertOptions(
                    column_types=types,
                    null_values=gaps,
                    decimal_point=decimal or ".",
                    auto_dict_encode=True,
                    auto_dict_max_cardinality=2**30,
                ),
            ).columns[::-1]

    def place(row: int) -> str:
        line, _ = next(islice(_rows(source, delimiter), header.n_rows + row, None), ("?", None))
        return f"{source.name}, line {line}"

    if len(head) == header.n_rows:
        return Sheet(source.name, [], place)
    try:
        try:
            chunks = parsed(_types(first, gaps) | texts)
        except pa.ArrowInvalid:  # a later cell is unlike the first ones
            chunks = parsed(texts)
    except (pa.ArrowInvalid, UnicodeError) as error:
        _check_rows(source, delimiter, header.n_rows, len(names))
        raise InputError(f"{source.name} cannot be parsed ({error}). Save it again.") from error
    limits.check_size(source.name, len(chunks[0]) * len(chunks), limits.CELLS, "cells")
    columns = [column_of(name, chunks.pop(), decimal) for name in names]
    pa.default_memory_pool().release_unused()
    if len(columns[-1].values) and (columns[-1].words or [""])[-1].endswith(("\n", "\r")):
        _check_rows(source, delimiter, header.n_rows, len(names))  # Arrow lets a quote stay open
    return Sheet(source.name, columns, place, header.notes, header.title).without_blank_rows()


def _may_use_all_cores(options: ReadOptions) -> bool:
    return n_threads(options.n_jobs) == n_threads(None)  # Arrow has one pool for the process


def _delimiter(sample: str, source: Source, options: ReadOptions) -> str:
    if options.delimiter is not None:
        delimiter = "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(f"{option('delimiter', delimiter)} should be one character, or tab.")
        return delimiter
    # The sniffer is shown which marks each line of the table has, not how many, so that titles,
    # quoted text and a ragged row do not put it off.
    unquoted = re.sub(r'"[^"]*"', "", sample).split("\n")[:HEAD_ROWS]
    lines = ["".join(mark * line.count(mark) for mark in _DELIMITERS) for line in unquoted]
    typical = sorted(map(len, lines))[len(lines) // 2]
    marks = [f"x{''.join(set(line))}" for line in lines if len(line) >= min(2, max(1, typical))]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff("\n".join(marks), _DELIMITERS).delimiter if marks else ","
    except csv.Error as error:
        raise InputError(
            f"{source.name}: cannot tell what separates the fields. Give {option('delimiter')}."
        ) from error


def _decimal_mark(sample: str, delimiter: str) -> str | None:
    """Return a comma if some number shows that it is the decimal mark."""
    if delimiter == ",":  # where "1,2" is as likely a list as a number
        return None
    edge = f'"\n{re.escape(delimiter)}'
    numbers = re.findall(rf"[{edge}] *(-?\d+,\d+) ?%? *(?=[{edge}]|$)", sample)
    is_clear = delimiter == ";" or not all(map(cells.AMBIGUOUS.fullmatch, numbers))
    return "," if numbers and is_clear else None


def _types(rows: Sequence[Sequence[str]], gaps: list[str]) -> dict[str, Any]:
    gap = "|".join(sorted(gaps, reverse=True))
    tests = {kind: re.compile(rf"(?:(?:{cell}|{gap})\n)*+") for kind, cell in _SPELLINGS.items()}
    texts = ("\n".join(column) + "\n" for column in zip(*rows, strict=True))
    return {
        str(index): next((kind for kind, test in tests.items() if test.fullmatch(text)), _TEXT)
        for index, text in enumerate(texts)
    }


def _rows(source: Source, delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not blank, each after the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    with source.text() as stream:
        lines, last = source.lines(stream), 0
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            for row in rows:
                limits.check_size(source.name, len(row), limits.COLUMNS, "columns")
                last = rows.line_num
                if any(map(str.strip, row)):
                    yield last, row
        except csv.Error as error:
            raise InputError(
                f"{source.name}, line {last + 1}: a quote opens and does not close its field "
                f"({error}). Mend it, or save the file again if it was cut off."
            ) from error


def _check_rows(source: Source, delimiter: str, start: int, width: int) -> None:
    for line, row in islice(_rows(source, delimiter, strict=True), start, None):
        if len(row) != width:
            cause = f"an unquoted {delimiter!r}" if len(row) > width else "a lost field"
            raise InputError(
                f"{source.name}, line {line}: {counted(len(row), 'field')}, but the header has "
                f"{width:,}. Check for {cause}."
            )
