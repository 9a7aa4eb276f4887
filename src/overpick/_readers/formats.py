"""Tells each file's format from its content."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from overpick._readers.files import archive, arrays, documents
from overpick._readers.files.source import Source
from overpick._readers.logs import registry
from overpick._readers.logs.registry import Log
from overpick._readers.options import ReadOptions
from overpick._readers.questions import NoExamplesError
from overpick._readers.sheet import Sheet

Arrays = Mapping[str, NDArray[Any]]
Content = Sheet | Arrays


@dataclass(frozen=True)
class Found:
    """A file that is no log. It is parsed once, however many readings are tried."""

    source: Source
    parse: Callable[[ReadOptions], Mapping[str, Content]]  # each table in it, by any title
    _parsed: dict[object, Mapping[str, Content]] = field(default_factory=dict)

    def contents(self, options: ReadOptions) -> Mapping[str, Content]:
        key = options.sheet, options.records, options.decimal, options.label is None
        if key not in self._parsed:
            self._parsed[key] = self.parse(options)
        return self._parsed[key]


def identify(source: Source) -> Found | Log:
    """Return what a file is. Each library is imported only when its format is met."""
    head, suffix = source.head(4096), source.path.suffix.lower()
    if suffix == ".eval" and not head.startswith(b"PK") and (log := registry.log_in_text(source)):
        return log
    if head.startswith(b"PK\3\4") or suffix in (".xlsx", ".npz", ".eval"):
        with archive.opened(source) as members:
            log = registry.log_in_archive(source, members)
        return log or Found(source, lambda options: _unpacked(source, options))
    is_delimited = suffix in (".csv", ".tsv")
    if suffix == ".parquet" or (head.startswith(b"PAR1") and not is_delimited):
        from overpick._readers.files.parquet import read_parquet

        return registry.log_in_parquet(source) or Found(
            source, lambda _: {"": read_parquet(source)}
        )
    if head.startswith(b"\x93NUMPY") or suffix == ".npy":
        return Found(source, lambda _: {"": {source.path.stem: arrays.read_npy(source)}})
    opens_as_json = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"["))
    if suffix in (".json", ".jsonl", ".ndjson") or (opens_as_json and not is_delimited):
        return _identify_json(source)
    from overpick._readers.files.delimited import read_delimited

    return registry.log_in_text(source) or Found(source, lambda x: {"": read_delimited(source, x)})


def _unpacked(source: Source, options: ReadOptions) -> Mapping[str, Content]:
    with archive.opened(source) as members:
        if "xl/workbook.xml" in members.members:
            from overpick._readers.files.workbook import read_workbook

            return read_workbook(members, options)
        if found := arrays.read_npz(members):
            return {"": found}
    raise NoExamplesError(f"{source.name} is no workbook, NumPy archive or log. Unpack it.", [])


def _identify_json(source: Source) -> Found | Log:
    from overpick._readers.files.records import read_document, read_lines

    if documents.is_lines(source):
        log = registry.log_in_lines(source, next(documents.lines(source))[1])
        return log or Found(source, lambda options: {"": read_lines(source, options)})
    log = registry.log_in_document(source, content := documents.document(source))
    held = [] if log else [content]  # let go at the first reading: it is many times a sheet's size

    def parse(options: ReadOptions) -> dict[str, Sheet]:
        return {"": read_document(source, (held or [documents.document(source)]).pop(), options)}

    return log or Found(source, parse)
