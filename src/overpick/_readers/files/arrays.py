"""NumPy's .npy and .npz files. Nothing is unpickled."""

import math
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from overpick._readers import cells, limits
from overpick._readers.files.archive import Archive
from overpick._readers.files.source import Source
from overpick._readers.sheet import Column, compact
from overpick._util.errors import InputError


def read_npy(source: Source) -> NDArray[Any]:
    with source.open() as stream:
        return _array(stream, source.name, source.size)


def read_npz(archive: Archive) -> dict[str, NDArray[Any]]:
    unpacked = sum(member.file_size for member in archive.members.values())
    limits.check_packing(archive.source.name, archive.source.size, unpacked)
    arrays = {}
    for name, member in archive.members.items():
        if name.endswith(".npy"):
            with archive.open(name, limits.UNPACKED_BYTES) as stream:
                arrays[name[:-4]] = _array(stream, archive.place(name), member.file_size)
    return arrays


def _array(stream: IO[bytes], place: str, size: int) -> NDArray[Any]:
    damaged = InputError(f"{place} is damaged or cut off. Save it again with numpy.save.")
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
    except Exception as error:  # NumPy's parser of headers lets several kinds through
        raise damaged from error
    if dtype.kind not in "biufUS":
        kind = "pickled objects, which are never loaded" if dtype.hasobject else f"{dtype} values"
        raise InputError(
            f"{place} holds {kind}. Save results with .astype(float) and names with .astype(str)."
        )
    limits.check_size(place, math.prod(shape), limits.CELLS, "cells")
    if (
        min(shape, default=0) < 0
        or math.prod(shape) * max(1, dtype.itemsize) > size - stream.tell()
    ):
        raise damaged
    stream.seek(0)
    array: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
    return np.char.decode(array, errors="replace") if dtype.kind == "S" else array


def column_of(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind == "U":
        return Column.of(name, values.tolist())
    return Column(name, compact(values.view(np.uint8) if values.dtype == bool else values))


def names_of(values: NDArray[Any]) -> list[str]:
    return [cells.spelled(value) for value in values.tolist()]
