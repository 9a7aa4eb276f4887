"""Parquet."""

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from overpick._readers import limits
from overpick._readers.files.arrow import column_of
from overpick._readers.files.source import Source
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError


def read_parquet(source: Source) -> Sheet:
    """Read the columns of single values. The fields of a struct become columns of their own."""
    try:
        with source.open() as stream:
            columns = _columns(source, stream)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise InputError(
            f"{source.name} is damaged or cut off ({str(error).strip()}). Write it again."
        ) from error
    return Sheet(source.name, columns, lambda row: f"{source.name}, row {row + 1}")


def _columns(source: Source, stream: object) -> list[Column]:
    layout = ParquetFile(stream).metadata
    limits.check_size(source.name, layout.num_rows * layout.num_columns, limits.CELLS, "cells")
    groups = map(layout.row_group, range(layout.num_row_groups))
    unpacked = max(sum(group.total_byte_size for group in groups), layout.num_rows)
    limits.check_packing(source.name, source.size, unpacked)
    leaves = [leaf for leaf in layout.schema if not leaf.max_repetition_level]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    file = ParquetFile(stream, metadata=layout, read_dictionary=texts)
    paths = list(dict.fromkeys(leaf.path for leaf in leaves))
    step = max(1, 2**22 // max(1, layout.num_rows))  # a few columns at a time, to bound memory
    columns: list[Column] = []
    held = 0
    for start in range(0, len(paths), step):
        table = file.read(paths[start : start + step], use_threads=False)
        table.validate(full=True)  # a damaged page can decode to indices that lead nowhere
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        fresh = [*map(column_of, map(str.strip, table.column_names), table.columns)]
        columns += fresh
        # Runs of one value take no room in the file, whatever its own account of their size.
        held += sum(column.values.nbytes for column in fresh)
        limits.check_packing(source.name, source.size, held)
    # pandas keeps an index of evenly spaced numbers only in its own metadata.
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict):
            ids = index["start"] + index["step"] * np.arange(layout.num_rows)
            if index["name"] is not None or (index["start"], index["step"]) != (0, 1):
                columns.insert(0, Column(str(index["name"] or ""), ids))
    return columns
