"""JSON and JSON Lines, and the tables that they hold."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from overpick._readers import limits
from overpick._readers.files.source import Source
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError

_SAMPLE_CHARACTERS = 2**20
_BATCH_ROWS = 256

Records = Iterable[tuple[str, Any]]  # each with its place in the file


def parsed(text: str | bytes, place: str, *, is_line: bool = False) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise InputError(
            f"{place} is nested too deeply: the limit is about 1,000 levels. Check that it is a "
            "file of results."
        ) from error
    except ValueError as error:
        line = "" if is_line or not hasattr(error, "lineno") else f", line {error.lineno}"
        raise InputError(
            f"{place}{line}: not valid JSON ({getattr(error, 'msg', error)}). If the file was cut "
            "off, write it again; otherwise mend the line."
        ) from error


def document(source: Source) -> Any:
    limits.check_size(source.name, source.size, limits.WHOLE_BYTES, "bytes of JSON")
    with source.text() as stream:
        return parsed(stream.read(), source.name)


def lines(source: Source) -> Iterator[tuple[str, Any]]:
    name = source.name
    with source.text() as stream:
        for number, line in enumerate(source.lines(stream), 1):
            if not line.isspace():
                place = f"{name}, line {number}"
                yield place, parsed(line, place, is_line=True)


def is_lines(source: Source) -> bool:
    """Whether a whole object stands on the first line, and is not the only one of a .json file."""
    with source.text() as stream:
        first, _, rest = stream.read(_SAMPLE_CHARACTERS).strip().partition("\n")
    if not first:
        raise InputError(f"{source.name} is empty. Write it again, or leave it out.")
    if source.path.suffix.lower() in (".jsonl", ".ndjson"):
        return first[0] != "["
    return first[0] == "{" and first.rstrip()[-1] == "}" and rest.lstrip().startswith("{")


def rows(source: Source) -> Records:
    """Return the objects of a file that has one on each line, or all in one list."""
    if is_lines(source):
        return lines(source)
    content = document(source)
    return items(source, content if isinstance(content, list) else [content])


def items(source: Source, values: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{source.name}, item {number}", item) for number, item in enumerate(values, 1))


@contextmanager
def laid_out_as(kind: str, place: str) -> Iterator[None]:
    """Report a key that is absent, or a value of the wrong type, as a fault of the file."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{place} is not laid out as {kind} should be ({fault}). Write it again, or export "
            "a table of candidate, example and score."
        ) from error


def records_in(source: Source, content: Any) -> Records | None:
    """Return the rows of a document that is a list of them, or has `columns` and `data`."""
    if isinstance(content, list) and content and isinstance(content[0], dict):
        return items(source, content)
    if not (isinstance(content, dict) and {"columns", "data"} <= content.keys()):
        return None
    with laid_out_as("a table of columns and data", source.name):
        names = list(map(str, content["columns"]))
        rows = [dict(zip(names, row, strict=True)) for row in content["data"]]
        if "index" in content:
            rows = [{"": id_, **row} for id_, row in zip(content["index"], rows, strict=True)]
    return items(source, rows)


def sheet_of(source: Source, records: Records) -> Sheet:
    """Make a column of each key. The keys of an object within a row become columns too."""
    values: dict[str, list[Any]] = {}
    places: list[str] = []
    n_given, rest = 0, iter(records)
    while batch := list(islice(rest, _BATCH_ROWS)):
        rows = [_flattened(record, place) for place, record in batch]
        for name in dict.fromkeys(chain.from_iterable(rows)):
            values.setdefault(name, [])
        n_given += sum(map(len, rows))
        limits.check_fill(source.name, (len(places) + len(rows)) * len(values), n_given)
        for name, column in values.items():
            column += [None] * (len(places) - len(column)) + [row.get(name) for row in rows]
        places += (place for place, _ in batch)
    columns = [Column.of(name.strip(), column) for name, column in values.items()]
    return Sheet(source.name, columns, lambda row: places[row])


def _flattened(record: Any, place: str, depth: int = 0) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f'{place} is not an object. Write each row as {{"name": value}}.')
    if dict not in map(type, record.values()):
        return record
    limits.check_size(place, depth + 1, limits.NESTING, "levels of nesting or more")
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            inner = _flattened(value, place, depth + 1)
            flat.update({f"{name}.{key}": item for key, item in inner.items()})
        else:
            flat[name] = value
    return flat
