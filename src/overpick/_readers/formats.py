"""Tells each file's format from its content, and reads files of one kind into one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from overpick._readers import vocabulary
from overpick._readers.files import documents
from overpick._readers.files.source import Source, short_names
from overpick._readers.joining import joined
from overpick._readers.logs import registry
from overpick._readers.logs.registry import Log
from overpick._readers.options import TABLE_OPTIONS, ReadOptions
from overpick._readers.phrases import listed
from overpick._readers.table import Table
from overpick._readers.tables.layout import understand
from overpick._util.errors import InputError
from overpick._util.text import counted


@dataclass(frozen=True)
class Found:
    """A file that is no log, read as far as is needed to tell its kind."""

    source: Source
    kind: Literal["table", "arrays", "other"]
    content: Any = None


def table_of(sources: Sequence[Source], options: ReadOptions) -> Table:
    found = [identify(source, options) for source in sources]
    logs = [file for file in found if isinstance(file, Log)]
    others = [file for file in found if isinstance(file, Found)]
    tables = [file for file in others if file.kind != "other"]
    are_logs = any(log.has_examples for log in logs) or bool(logs and not tables)
    unused = others if are_logs else [file for file in others if file.kind == "other"]
    for file in unused:
        if not (file.source.in_folder and (logs or tables)):
            raise _unusable(file)
    table = registry.read_logs(logs, options) if are_logs else _read_tables(tables, options)
    skipped = [file.source.path.name for file in unused]
    note = f"Skipped {counted(len(skipped), 'other file')}: {listed(skipped, 3)}."
    return table.noting(note) if skipped else table


def identify(source: Source, options: ReadOptions) -> Found | Log:
    """Return a file's kind. Each library is imported only when its format is met."""
    head, suffix = source.head(4096), source.path.suffix.lower()
    if suffix == ".eval" and not head.startswith(b"PK") and (log := registry.log_in_text(source)):
        return log
    if head.startswith(b"PK\3\4") or suffix in (".xlsx", ".npz", ".eval"):
        return _identify_archive(source, options)
    is_delimited = suffix in (".csv", ".tsv")
    if suffix == ".parquet" or (head.startswith(b"PAR1") and not is_delimited):
        from overpick._readers.files.parquet import read_parquet

        return registry.log_in_parquet(source) or Found(
            source, "table", lambda: read_parquet(source)
        )
    if head.startswith(b"\x93NUMPY") or suffix == ".npy":
        from overpick._readers.files.arrays import read_npy

        measure = source.path.stem if source.path.stem in vocabulary.LOSS else "score"
        return Found(source, "arrays", lambda: {measure: read_npy(source)})
    opens_as_json = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"["))
    if suffix in (".json", ".jsonl", ".ndjson") or (opens_as_json and not is_delimited):
        return _identify_json(source)
    if log := registry.log_in_text(source):
        return log
    from overpick._readers.files.delimited import read_delimited

    return Found(source, "table", lambda: read_delimited(source, options))


def _identify_archive(source: Source, options: ReadOptions) -> Found | Log:
    from overpick._readers.files.archive import opened
    from overpick._readers.files.arrays import read_npz
    from overpick._readers.files.workbook import read_workbook

    def later(read: Any, *arguments: Any) -> Any:
        with opened(source) as archive:
            return read(archive, *arguments)

    with opened(source) as archive:
        if log := registry.log_in_archive(source, archive):
            return log
        if "xl/workbook.xml" in archive.members:
            return Found(source, "table", lambda: later(read_workbook, options))
        if any(name.endswith(".npy") for name in archive.members):
            return Found(source, "arrays", lambda: later(read_npz))
    return Found(source, "other")


def _identify_json(source: Source) -> Found | Log:
    if documents.is_lines(source):
        _, first = next(documents.lines(source))
        return registry.log_in_lines(source, first) or Found(
            source, "table", lambda: documents.sheet_of(source, documents.lines(source))
        )
    content = documents.document(source)
    if log := registry.log_in_document(source, content):
        return log
    if (records := documents.records_in(source, content)) is not None:
        return Found(source, "table", lambda: documents.sheet_of(source, records))
    return Found(source, "other")


def _unusable(file: Found) -> InputError:
    if file.kind == "other":
        return InputError(
            f"{file.source.name} is not a table of results, or a log of lm-evaluation-harness, "
            "Inspect, promptfoo or SWE-bench. Export a row for each candidate, example and score."
        )
    return InputError(
        f"{file.source.name} is a table, and the other files are logs. Turn the logs into a table "
        "with overpick convert, and pass both tables."
    )


def _read_tables(files: Sequence[Found], options: ReadOptions) -> Table:
    options.check_apply("tables", TABLE_OPTIONS)
    tables: list[Table] = []
    names = short_names([file.source.path for file in files])
    for file, name in zip(files, names, strict=True):
        if file.kind == "arrays":
            from overpick._readers.tables.matrix import understand_arrays

            table = understand_arrays(file.source.name, file.content(), options, name)
        else:
            table = understand(file.content(), options, name, is_alone=len(files) == 1)
        if tables and table.examples == tables[-1].examples:  # hold the ids once, not once a file
            table = replace(table, examples=tables[-1].examples)
        tables.append(table)
    return joined(tables, names, [file.source for file in files])
