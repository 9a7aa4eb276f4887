"""Excel workbooks."""

import re
from collections.abc import Sequence
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from overpick._readers import cells, limits
from overpick._readers.files.archive import Archive
from overpick._readers.files.header import HEAD_ROWS, find_header
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError

Rows = list[tuple[int, list[Any]]]  # each with its number in the sheet


def read_workbook(archive: Archive, options: ReadOptions) -> Sheet:
    """Read the sheet that was asked for, or else the only one that holds a table."""
    name = archive.source.name
    members = [member for member in archive.members if member.endswith((".xml", ".rels"))]
    has_errors = sum(_scan(archive, member) for member in members) > 0
    try:
        with archive.source.open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
            sheets = _sheets(workbook, name, options.sheet)
    except CalamineError as error:
        raise InputError(f"{name} is damaged ({error}). Save it again.") from error
    tables = [title for title, rows in sheets.items() if _holds_results(rows)] or list(sheets)
    if not tables:
        raise InputError(f"{name} is empty. It should have a row for each example.")
    if len(tables) > 1:
        raise InputError(f"{name} has the sheets {listed(tables)}. Choose one with --sheet.")
    sheet = _sheet(name, tables[0], sheets[tables[0]], options)
    if has_errors:
        sheet = sheet.noting("The workbook has error cells such as #DIV/0!, which read as empty.")
    return sheet.noting(f"Used the sheet {quoted(tables[0])}.") if len(sheets) > 1 else sheet


def _scan(archive: Archive, member: str) -> bool:
    """Say if there are error cells. Refuse a far-off cell, up to which all would be laid out."""
    has_errors = False
    letters, numbers, rest = {b"A"}, {b"1"}, b""
    with archive.open(member) as stream:
        while piece := stream.read(2**22):
            letters.update(re.findall(rb"""r=["']([A-Za-z]{1,8})\d""", rest + piece))
            numbers.update(re.findall(rb"""r=["'][A-Za-z]*(\d{4,12})["']""", rest + piece))
            has_errors |= b' t="e"' in rest + piece
            rest = piece[-32:]
    last = max(letters, key=lambda column: (len(column), column.upper())).upper()
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(last)))
    span = width * max(map(int, numbers))
    limits.check_size(archive.place(member), span, limits.WORKBOOK_CELLS, "cells up to its last")
    return has_errors


def _sheets(workbook: CalamineWorkbook, name: str, wanted: str | None) -> dict[str, Rows]:
    if wanted is not None:
        titles = [chosen(wanted, workbook.sheet_names, "--sheet", name)]
    else:
        titles = [
            tab.name
            for tab in workbook.sheets_metadata
            if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible
        ]
    sheets = {}
    for title in titles:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
        sheets[title] = [(n, row) for n, row in rows if any(str(cell).strip() for cell in row)]
    return {title: rows for title, rows in sheets.items() if rows}


def _holds_results(rows: Rows) -> bool:
    return sum(any(cells.is_result(str(cell)) for cell in row) for _, row in rows[:HEAD_ROWS]) > 1


def _with_gaps(values: Sequence[Any]) -> Sequence[Any]:
    return [None if cell == "" else cell for cell in values] if "" in values else values


def _sheet(name: str, title: str, rows: Rows, options: ReadOptions) -> Sheet:
    head = [[cells.spelled(cell) for cell in row] for _, row in rows[:HEAD_ROWS]]
    margin = min(next(i for i, cell in enumerate(row) if cell.strip()) for row in head)
    header = find_header([row[margin:] for row in head])
    numbers = [number for number, _ in rows[header.n_rows :]]
    body: Sequence[Sequence[Any]] = list(
        zip(*(row for _, row in rows[header.n_rows :]), strict=True)
    )
    names = [""] * margin + header.names
    columns = [
        Column.of(column, _with_gaps(values), options.decimal)
        for column, values in zip(names, body, strict=False)
    ]
    return Sheet(
        name,
        columns,
        lambda row: f"{name}, sheet {quoted(title)}, row {numbers[row]}",
        header.notes,
    )
