"""Standard streams whose loss cannot stop a command, or decide its exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Drop output that nobody reads. A full disk under standard output is still an error."""
    # In this order each takes its own descriptor, which a file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = _Guarded(sys.stdout, ConnectionError), _Guarded(sys.stderr, OSError)
    try:
        yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        sys.stdout, sys.stderr = streams


class _Guarded:
    """A stream that leads to the null device once a write has failed."""

    def __init__(self, stream: IO[Any], harmless: type[OSError]) -> None:
        self._stream, self._harmless = stream, harmless

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        return _Guarded(found, self._harmless) if name == "buffer" else found

    def write(self, data: str | bytes) -> int:
        with self._guard():
            self._stream.write(data)
        return len(data)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes again at exit, and a failure there would replace the status.
            null = os.open(os.devnull, os.O_WRONLY)
            os.dup2(null, self._stream.fileno())
            os.close(null)
            if not isinstance(error, self._harmless):
                raise OSError(error.errno, error.strerror, "standard output") from error
