"""The CSV that `overpick convert` writes, whose first cell says how to read it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from overpick._readers import cells, vocabulary
from overpick._readers.options import ReadOptions, Role
from overpick._readers.sheet import Sheet
from overpick._readers.table import Kind, Table
from overpick._readers.tables import measures
from overpick._readers.tables.roles import asked_roles, facts_of, role_notes
from overpick._readers.tables.totals import is_total_column, without_totals
from overpick._readers.tables.wide import ignored_notes, values_of
from overpick._results.checks import InputError

_HIGHER, _PREDICTIONS = "example (higher is better)", "example (predictions)"
_CORNERS: dict[Kind, str] = {
    "scores": _HIGHER,
    "pass rates": "example (pass rates: higher is better)",
    "losses": "example (lower is better)",
}
_KINDS: dict[str, Kind] = {_PREDICTIONS: "scores", **{v: k for k, v in _CORNERS.items()}}
_PLAIN = re.compile(r'[^,;|"\t\r\n]+')
_HEADINGS: dict[Role, str] = {
    "group": "(group)",
    "strata": "(stratum)",
    "weights": "(weight)",
    "label": "(label)",
}


def write_converted(table: Table, stream: BinaryIO) -> None:
    """Write UTF-8 in which no cell is a formula to a spreadsheet."""
    if "label" in table.facts:
        corner = _PREDICTIONS
    else:
        is_plain = table.kind != "losses" and table.is_right_or_wrong
        corner = _HIGHER if is_plain else _CORNERS[table.kind]
    values = 1 - table.values if table.kind == "errors" else table.values
    examples = table.examples or list(map(str, range(1, len(table.values) + 1)))
    roles = [role for role in table.facts if role in _HEADINGS]
    facts = [_texts(table.facts[role]) for role in roles]
    header = [corner, *(_HEADINGS[role] for role in roles), *map(cells.guarded, table.names)]
    stream.write(_line(header) + b"\n")
    for example, results, *its_facts in zip(examples, _rows(values), *facts, strict=True):
        stream.write(_line([cells.guarded(example), *its_facts]) + results + b"\n")


def _line(fields: Sequence[str]) -> bytes:
    if len(fields) == 1 and _PLAIN.fullmatch(fields[0]):
        return fields[0].encode(errors="backslashreplace")
    line = io.StringIO()
    # Quotes keep a name whole in a spreadsheet that splits on semicolons or tabs.
    is_plain = not any(mark in field for field in fields for mark in ";\t|")
    csv.writer(line, quoting=csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_ALL).writerow(fields)
    return line.getvalue()[:-2].encode(errors="backslashreplace")


def _texts(values: NDArray[Any]) -> list[str]:
    return [cells.guarded(x) if isinstance(x, str) else cells.spelled(x) for x in values.tolist()]


def _rows(values: NDArray[Any]) -> Iterator[bytes]:
    """Yield each row's cells, with a comma before each."""
    if values.dtype == np.uint8 and values.max() <= 9:
        line = np.full(2 * values.shape[1], ord(","), np.uint8)
        for row in values:
            line[1::2] = row + ord("0")
            yield line.tobytes()
    elif values.dtype.kind == "f":
        for row in values:
            text = f",{','.join(map(repr, row.tolist()))},"
            yield text.replace(".0,", ",").replace("nan", "")[:-1].encode()
    else:
        yield from (_line(["", *_texts(row)]) for row in values)


def is_converted(sheet: Sheet) -> bool:
    return bool(sheet.columns) and sheet.columns[0].name in _KINDS


def read_converted(sheet: Sheet, options: ReadOptions) -> Table:
    # Totals may have been added since, but an example that is called "mean" is still an example.
    numeric = [c for c in sheet.columns[1:] if c.name not in _HEADINGS.values() and c.holds_results]
    sheet = without_totals(sheet, numeric, sheet.columns[:1], must_add_up=True)
    ids, *rest = sheet.columns
    roles = asked_roles(sheet, options)
    for role, heading in _HEADINGS.items():
        for column in rest:
            if column.name == heading and column not in roles.values():
                roles.setdefault(role, column)
    if "label" in roles and options.label is None:
        raise InputError(f"{sheet.name} holds predictions. Pass --label label and their --metric.")
    free = [c for c in rest if c not in roles.values() and c.name not in _HEADINGS.values()]
    results = [c for c in free if "label" in roles or c.holds_results or not c.n_filled]
    named_as_totals = [c for c in results if c.name in vocabulary.TOTAL and not c.is_binary]
    parts = [column for column in results if column not in named_as_totals]
    added = [column for column in named_as_totals if is_total_column(column, parts)]
    results = [column for column in results if column not in added]
    if not results:
        raise measures.no_results(sheet)
    if options.errors or (options.lower_is_better and _KINDS[ids.name] != "losses"):
        raise InputError(
            f"{sheet.name} was converted, and its first cell says which direction is better. Leave "
            "out --errors and --lower-is-better, or convert the original again with the flag."
        )
    ignored = sheet.without([ids, *results, *roles.values()]).columns
    return Table(
        values=values_of(sheet, results, roles.get("label"), options),
        names=[column.name for column in results],
        examples=ids.texts.tolist(),
        facts=facts_of(sheet, roles),
        kind=_KINDS[ids.name],
    ).noting(*sheet.notes, *role_notes(roles, options), *ignored_notes(ignored, roles))
