"""Tells each file's format from its content, and reads files of one kind into one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from overpick._readers import vocabulary
from overpick._readers.files import documents
from overpick._readers.files.source import Source, short_names
from overpick._readers.joining import joined
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed
from overpick._readers.table import Table
from overpick._readers.tables.layout import understand
from overpick._util.errors import InputError
from overpick._util.text import counted

Kind = Literal[
    "table",
    "arrays",
    "lm-evaluation-harness",
    "Inspect",
    "promptfoo",
    "SWE-bench",
    "summary",
    "other",
]
_TOOLS = ("lm-evaluation-harness", "Inspect", "promptfoo", "SWE-bench")
# The kinds of file that each flag applies to, if not to all.
_APPLIES: dict[str, Sequence[str]] = {
    **dict.fromkeys(("label", "ignore", "candidates_in", "sheet"), ("table",)),
    **dict.fromkeys(("candidate_column", "example_column"), ("table",)),
    "runs": ("table", "arrays"),
    **dict.fromkeys(("task", "tasks_as_candidates"), ("lm-evaluation-harness", "Inspect")),
    "filter": ("lm-evaluation-harness", "table"),
    "scorer": ("Inspect", "table"),
    "metric": ("lm-evaluation-harness", "Inspect", "promptfoo", "table"),
    "instances": ("SWE-bench",),
}


@dataclass(frozen=True)
class Found:
    """A file, read as far as is needed to tell its kind."""

    source: Source
    kind: Kind
    content: Any = None


def table_of(sources: Sequence[Source], options: ReadOptions) -> Table:
    found = [identify(source, options) for source in sources]
    tools = list(dict.fromkeys(file.kind for file in found if file.kind in _TOOLS))
    if len(tools) > 1:
        raise InputError(f"These are logs of several tools: {listed(tools)}. Pass those of one.")
    kinds = tools or ("table", "arrays")
    used = [file for file in found if file.kind in kinds]
    unused = [file for file in found if file.kind not in kinds]
    for file in unused:
        if not used or not (file.source.in_folder or file.kind == "summary"):
            raise _unusable(file if used else min(unused, key=lambda f: f.kind != "summary"))
    _check_flags(kinds[0], options)
    table = _read_logs(used, options) if tools else _read_tables(used, options)
    skipped = [file.source.path.name for file in unused if not _has_samples(file, used)]
    note = f"Skipped {counted(len(skipped), 'other file')}: {listed(skipped, 3)}."
    return table.noting(note) if skipped else table


def _has_samples(file: Found, used: Sequence[Found]) -> bool:
    """Whether this is the results file of a run whose samples were read."""
    time = file.source.path.stem.rpartition("_")[2]
    return file.kind == "summary" and any(time in other.source.path.name for other in used)


def identify(source: Source, options: ReadOptions) -> Found:
    """Return a file's kind. Each library is imported only when its format is met."""
    head, suffix = source.head(4096), source.path.suffix.lower()
    if head.startswith(b"PK\3\4") or suffix in (".xlsx", ".npz", ".eval"):
        return _identify_archive(source, options)
    is_delimited = suffix in (".csv", ".tsv")
    if suffix == ".parquet" or (head.startswith(b"PAR1") and not is_delimited):
        from overpick._readers.files.parquet import read_parquet

        return Found(source, "table", lambda: read_parquet(source))
    if head.startswith(b"\x93NUMPY") or suffix == ".npy":
        from overpick._readers.files.arrays import read_npy

        measure = source.path.stem if source.path.stem in vocabulary.LOSS else "score"
        return Found(source, "arrays", lambda: {measure: read_npy(source)})
    opens_as_json = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"["))
    if suffix in (".json", ".jsonl", ".ndjson") or (opens_as_json and not is_delimited):
        return _identify_json(source)
    from overpick._readers.files.delimited import read_delimited

    return Found(source, "table", lambda: read_delimited(source, options))


def _identify_archive(source: Source, options: ReadOptions) -> Found:
    from overpick._readers.files.archive import opened
    from overpick._readers.files.arrays import read_npz
    from overpick._readers.files.workbook import read_workbook
    from overpick._readers.logs import inspect_ai

    def later(read: Any, *arguments: Any) -> Any:
        with opened(source) as archive:
            return read(archive, *arguments)

    with opened(source) as archive:
        if inspect_ai.is_archive(archive):
            return Found(source, "Inspect", inspect_ai.log_of_archive(archive))
        if "xl/workbook.xml" in archive.members:
            return Found(source, "table", lambda: later(read_workbook, options))
        if any(name.endswith(".npy") for name in archive.members):
            return Found(source, "arrays", lambda: later(read_npz))
    return Found(source, "other")


def _identify_json(source: Source) -> Found:
    from overpick._readers.logs import inspect_ai, lm_eval_files, promptfoo, swe_bench

    if documents.is_lines(source):
        _, first = next(documents.lines(source))
        if lm_eval_files.is_sample(first):
            return Found(source, "lm-evaluation-harness")
        return Found(source, "table", lambda: documents.sheet_of(source, documents.lines(source)))
    content = documents.document(source)
    if lm_eval_files.is_sample(content[0] if isinstance(content, list) and content else content):
        return Found(source, "lm-evaluation-harness")
    if lm_eval_files.is_summary(content):
        return Found(source, "summary")
    if inspect_ai.is_log(content):
        return Found(source, "Inspect", inspect_ai.log_of(content, source))
    if promptfoo.is_log(content):
        return Found(source, "promptfoo", promptfoo.log_of(content, source))
    if swe_bench.is_log(content):
        return Found(source, "SWE-bench", swe_bench.log_of(content, source))
    if (records := documents.records_in(source, content)) is not None:
        return Found(source, "table", lambda: documents.sheet_of(source, records))
    return Found(source, "other")


def _unusable(file: Found) -> InputError:
    if file.kind == "summary":
        return InputError(
            f"{file.source.name} holds only averages. Run lm_eval with --log_samples, and pass its "
            "output folder or its samples_*.jsonl files."
        )
    if file.kind == "other":
        return InputError(
            f"{file.source.name} is not a table of results, or a log of lm-evaluation-harness, "
            "Inspect, promptfoo or SWE-bench. Export a row for each candidate, example and score."
        )
    return InputError(
        f"{file.source.name} is a table, and the other files are logs. Turn the logs into a table "
        "with overpick convert, and pass both tables."
    )


def _check_flags(kind: str, options: ReadOptions) -> None:
    """Refuse a flag that would do nothing: its user expects another answer."""
    for name, kinds in _APPLIES.items():
        if getattr(options, name) and kind not in kinds:
            files = "tables" if kind == "table" else f"{kind} logs"
            raise InputError(f"--{name.replace('_', '-')} does not apply to {files}. Leave it out.")


def _read_logs(files: Sequence[Found], options: ReadOptions) -> Table:
    from overpick._readers.logs import inspect_ai, lm_eval, promptfoo, swe_bench

    logs = [file.content for file in files]
    match files[0].kind:
        case "Inspect":
            return inspect_ai.read_inspect(logs, options)
        case "promptfoo":
            return promptfoo.read_promptfoo(logs, options)
        case "SWE-bench":
            return swe_bench.read_swe_bench(logs, options)
    return lm_eval.read_lm_eval([file.source for file in files], options)


def _read_tables(files: Sequence[Found], options: ReadOptions) -> Table:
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
