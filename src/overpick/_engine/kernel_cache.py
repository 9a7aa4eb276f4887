"""Numba's cache on disk, in which any fault costs only the time to compile again."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFile(self._cache_file)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # an empty index, to which the new code can be added
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be emptied
            super().save_overload(signature, compiled)


class _CheckedFile:
    """Stores each entry with its checksum and key: wrong machine code would load, and then run."""

    def __init__(self, file: Any) -> None:
        self._file, self.flush = file, file.flush

    def save(self, key: Any, data: Any) -> None:
        entry = dumps((key, data))
        self._file.save(key, (zlib.crc32(entry), entry))

    def load(self, key: Any) -> Any:
        checksum, entry = self._file.load(key) or (None, b"")
        if checksum != zlib.crc32(entry):
            return None
        saved_key, data = pickle.loads(entry)
        return data if saved_key == key else None
