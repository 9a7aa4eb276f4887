"""Several files as one table: which are read, and what their names and folders say."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from overpick._readers.files.source import Source, short_names
from overpick._readers.formats import Content, Found
from overpick._readers.joining import joined
from overpick._readers.logs import registry
from overpick._readers.logs.registry import Log
from overpick._readers.options import TABLE_OPTIONS, ReadOptions
from overpick._readers.phrases import digest, listed, quoted
from overpick._readers.questions import AmbiguousError, InapplicableError, NoExamplesError, answer
from overpick._readers.sheet import Column, Sheet
from overpick._readers.table import Table
from overpick._readers.tables import rows
from overpick._readers.tables.converted import is_converted, read_converted
from overpick._readers.tables.identity import is_id, overlaps
from overpick._readers.tables.layout import understand
from overpick._readers.tables.matrix import understand_arrays
from overpick._util.errors import InputError
from overpick._util.text import counted


class _Part(NamedTuple):
    source: Source
    title: str  # of a workbook's sheet
    content: Content

    @property
    def path(self) -> dict[str, str]:
        """The columns that say where the table lies."""
        folder, *above = self.source.path.absolute().parent.parts[::-1]
        path = {"(sheet)": self.title, "(file)": self.source.path.stem, "(folder)": folder}
        return path | {f"(folder {number})": name for number, name in enumerate(above, 2)}

    @property
    def n_rows(self) -> int:
        return self.content.n_rows if isinstance(self.content, Sheet) else 0

    @property
    def headings(self) -> set[str]:
        return {c.name for c in self.content.columns} if isinstance(self.content, Sheet) else set()


def table_of(files: Sequence[Found | Log], options: ReadOptions) -> Table:
    logs = [file for file in files if isinstance(file, Log)]
    others = [file for file in files if isinstance(file, Found)]
    if logs and (not others or any(log.has_examples for log in logs)):
        for file in others:
            if not file.source.in_folder:
                raise InputError(
                    f"{file.source.name} is a table, and the other files are logs. Turn the logs "
                    "into a table with overpick convert, and pass both tables."
                )
        table, used = registry.read_logs(logs, options), [log.source for log in logs]
    else:
        table, used = _of_tables(others, logs, options)
    skipped = [file.source.path.name for file in others if file.source not in used]
    note = f"Skipped {counted(len(skipped), 'other file')}: {listed(skipped, 3)}."
    return table.noting(note) if skipped else table


def _of_tables(
    files: Sequence[Found], logs: Sequence[Log], options: ReadOptions
) -> tuple[Table, list[Source]]:
    """Read the tables. A folder's summaries and settings are known by having other columns."""
    parts, failures = list[_Part](), list[tuple[_Part, InputError]]()
    for file in files:
        try:
            parts += (_Part(file.source, *item) for item in file.contents(options).items())
        except NoExamplesError as error:
            failures.append((_Part(file.source, "", {}), error))
    if logs and not parts:
        registry.read_logs(logs, options)  # it says how to get more than totals
    options.check_apply("tables", TABLE_OPTIONS)
    parts = [_selected(part, options) for part in parts]
    if options.where or options.task:
        parts = [x for x in parts if not isinstance(x.content, Sheet) or x.content.n_rows]
    largest = max(parts, key=lambda part: part.n_rows, default=None)
    parts = [x for x in parts if not (largest and _is_summary(x, largest))]
    read: list[tuple[_Part, Table]] = []
    for part in parts:
        try:
            read.append((part, _understood(part, parts, options)))
        except (NoExamplesError, InapplicableError) as error:
            failures.append((part, error))
    for part, failure in sorted(failures, key=lambda pair: -len(pair[0].headings)):
        is_like = any(2 * len(part.headings & x.headings) > len(x.headings) for x, _ in read)
        if not read or not part.source.in_folder or is_like:
            raise failure
    if not read:
        raise InputError("No row is left. Check the values that rows are chosen by.")
    parts, names = [part for part, _ in read], _names([part for part, _ in read])
    tables = [
        replace(table, names=[name]) if table.names == [""] else table
        for (_, table), name in zip(read, names, strict=True)
    ]
    _check_paths(parts, tables, options)
    sources = [part.source for part in parts]
    table = joined(tables, names, sources)
    return replace(table, contents=[digest(text) for text in table.contents if text]), sources


def _is_summary(part: _Part, largest: _Part) -> bool:
    is_small = part.source.in_folder and 0 < 4 * part.n_rows < largest.n_rows
    if not (is_small and isinstance(part.content, Sheet) and isinstance(largest.content, Sheet)):
        return False
    is_like = 2 * len(part.headings & largest.headings) > len(part.headings)
    return not is_like and not any(
        is_id(c) and overlaps(c, largest.content) for c in part.content.columns
    )


def _names(parts: Sequence[_Part]) -> list[str]:
    paths = [part.source.path for part in parts]
    if len(set(paths)) < len({(part.source.path, part.title) for part in parts}):
        paths = [x.source.path.with_suffix("") / f"{x.title}.sheet" for x in parts]
    return short_names(paths) if paths else []


def _selected(part: _Part, options: ReadOptions) -> _Part:
    if not isinstance(sheet := part.content, Sheet):
        return part
    if not sheet.n_rows:
        raise InputError(f"{sheet.name} has no rows of results. It needs one for each example.")
    conditions = [condition.partition("=")[0].removesuffix("!") for condition in options.where]
    places = [
        Column(name, np.zeros(sheet.n_rows, np.uint8), [value])
        for name, value in part.path.items()
        if name in (*options.named_columns, *conditions)
    ]
    sheet = rows.without_repeated_headers(sheet)
    return part._replace(
        content=rows.selected(replace(sheet, columns=[*sheet.columns, *places]), options)
    )


def _understood(part: _Part, parts: Sequence[_Part], options: ReadOptions) -> Table:
    if not isinstance(part.content, Sheet):
        return understand_arrays(part.source.name, part.content, options)
    if is_converted(part.content):
        return read_converted(part.content, options)
    name = part.source.named and part.source.named.name
    rivals = [x for x in parts if not (name and x.source.named and x.source.named.name == name)]
    sheets = [x.content for x in rivals if isinstance(x.content, Sheet) and x is not part]
    first = part.content.columns[0].name if part.content.columns else ""
    return understand(part.content, sorted(sheets, key=lambda x: not x.called([first])), options)


def _check_paths(parts: Sequence[_Part], tables: Sequence[Table], options: ReadOptions) -> None:
    """Ask what folders and files stand for where they cross, and which score all files share."""
    measures = list(dict.fromkeys(table.measure for table in tables if table.measure))
    shared = [x for x in measures if all(x in part.headings for part in parts)]
    if len(measures) > 1 and shared:
        answers = [answer(f"the score is {quoted(x)}", metric=x) for x in shared]
        raise AmbiguousError(f"The files' results could be in {listed(measures)}.", answers)
    paths = [part.path for part in parts]
    is_said = options.candidate_column or any(part.source.named for part in parts)
    if is_said or any(len(table.names) > 1 or "task" in table.facts for table in tables):
        return
    sizes = {name: len({path.get(name) for path in paths}) for name in paths[0]}
    crossed = [
        (one, other)
        for one, other in permutations([name for name in sizes if sizes[name] > 1][::-1], 2)
        if len({(path.get(one), path.get(other)) for path in paths}) > max(sizes[one], sizes[other])
    ]
    if crossed:
        answers = [
            answer(
                f"each {one} is a candidate, and each {other} {meaning}",
                candidate_column=[one],
                **{keyword: other},
            )
            for keyword, meaning in (("task_column", "a task"), ("runs", "a run"))
            for one, other in crossed
        ]
        varying = [name for name in sizes if sizes[name] > 1][::-1]
        answers.insert(0, answer("each file is a candidate", candidate_column=varying))
        raise AmbiguousError(f"There is a file for each {' and '.join(crossed[0])}.", answers)
