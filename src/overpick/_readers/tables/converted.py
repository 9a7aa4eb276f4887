"""The CSV that `overpick convert` writes, whose first cell says how to read it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from overpick._readers import cells, vocabulary
from overpick._readers.options import ReadOptions, Role
from overpick._readers.questions import AmbiguousError, InapplicableError
from overpick._readers.sheet import Sheet
from overpick._readers.table import Kind, Table
from overpick._readers.tables import predictions, rows
from overpick._readers.tables.keys import Key
from overpick._readers.tables.layout import ignored_notes, values_of
from overpick._readers.tables.roles import facts_of, matches, role_notes, stated_roles, with_design
from overpick._util.errors import InputError, argument_name

VERSION = 2  # adds runs, time and dates to version 1, whose first cell states no version
_CORNER = re.compile(r"example \((?P<cells>.+)\)( v(?P<version>\d{1,9}))?")
_HIGHER, _PREDICTIONS = "higher is better", "predictions"
_CELLS: dict[Kind, str] = {
    "scores": _HIGHER,
    "pass rates": "pass rates: higher is better",
    "losses": "lower is better",
}
_KINDS: dict[str, Kind] = {_PREDICTIONS: "scores", **{v: k for k, v in _CELLS.items()}}
_INDEX = vocabulary.Names(r"index|level_0|unnamed_0_\d+")  # before the ids, these are pandas's
_PLAIN = re.compile(r'[^,;|"\t\r\n]+')
_HEADINGS: dict[Role, str] = {
    "group": "(group)",
    "strata": "(stratum)",
    "weights": "(weight)",
    "label": "(label)",
    "runs": "(run)",
    "time": "(time)",
    "dates": "(date)",
    "task": "(task)",
}


def write_converted(table: Table, stream: BinaryIO) -> None:
    """Write UTF-8 in which no cell is a formula to a spreadsheet."""
    if "label" in table.facts:
        corner = _PREDICTIONS
    else:
        is_plain = table.kind != "losses" and table.is_right_or_wrong
        corner = _HIGHER if is_plain else _CELLS[table.kind]
    values = 1 - table.values if table.kind == "errors" else table.values
    examples = table.examples or list(map(str, range(1, len(table.values) + 1)))
    facts = [_texts(fact) for fact in table.facts.values()]
    corner = f"example ({corner}) v{VERSION}"
    header = [corner, *(_HEADINGS[role] for role in table.facts), *map(cells.guarded, table.names)]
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
    if values.dtype.kind == "M":
        values = np.datetime_as_string(values, "auto")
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
    return _corner(sheet) is not None


def _corner(sheet: Sheet) -> tuple[int, Kind] | None:
    """Find the column of ids, which need no longer be the first, and what it says of the cells."""
    for position, column in enumerate(sheet.columns):
        if not (corner := _CORNER.fullmatch(column.name)):
            continue
        if (version := int(corner["version"] or 1)) > VERSION:
            raise InputError(
                f"{sheet.name} was converted by a newer overpick: its format is version {version}, "
                f"and this one reads up to {VERSION}. Upgrade with pip install -U overpick."
            )
        if corner["cells"] in _KINDS:
            return position, _KINDS[corner["cells"]]
    return None


def read_converted(sheet: Sheet, options: ReadOptions) -> Table:
    position, kind = _corner(sheet) or (0, "scores")
    before = [column for column in sheet.columns[:position] if column.name not in _INDEX]
    columns = [sheet.columns[position], *before, *sheet.columns[position + 1 :]]
    sheet = replace(sheet, columns=[c for c in columns if c.name not in vocabulary.ROW_NUMBER])
    facts = sheet.called(_HEADINGS.values())
    # Totals may have been added since, but an example that is called "mean" is still an example.
    sheet = rows.without_totals(sheet, sheet.columns[0], facts)
    ids, *rest = sheet.columns
    facts = sheet.called(_HEADINGS.values())
    named = {*options.roles.values(), *_HEADINGS.values()}
    roles = stated_roles(
        replace(sheet, columns=[c for c in rest if matches(c.name, named)]), options
    )
    for role, heading in _HEADINGS.items():
        for column in facts:
            is_replaced = column in roles.values() or (role == "dates" and "time" in roles)
            if column.name == heading and not is_replaced:
                roles.setdefault(role, column)
    if "label" in roles and options.label is None:
        ways = predictions.answers(sheet, roles["label"])
        raise AmbiguousError(f"{sheet.name} holds predictions, but not their metric.", ways)
    for keyword in ("errors", *(() if kind == "losses" else ["lower_is_better"])):
        if getattr(options, keyword):
            message = f"The first cell of {sheet.name} says which direction is better."
            raise InapplicableError(f"{message} Leave out {argument_name(keyword)}.", keyword)
    examples = Key.of([ids], sheet.n_rows)
    roles = dict(with_design(roles, [], Key.of([], sheet.n_rows), examples, options))
    free = sheet.without([ids, *facts, *roles.values()]).columns
    results = [c for c in free if "label" in roles or c.holds_results or not c.n_filled]
    totals = rows.derived([c.name for c in results], [c.numbers for c in results])
    results = [c for j, c in enumerate(results) if j not in totals or c.is_binary]
    if not results:
        raise InputError(f"{sheet.name} has no column of results. Convert the original again.")
    ignored = sheet.without([ids, *results]).columns
    return Table(
        values=values_of(sheet, results, roles.get("label"), options),
        names=[column.name for column in results],
        examples=ids.texts.tolist(),
        facts=facts_of(sheet, roles),
        kind=kind,
    ).noting(*sheet.notes, *role_notes(roles, options), *ignored_notes(ignored, roles))
