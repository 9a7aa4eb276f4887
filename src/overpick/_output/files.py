"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from overpick._util.errors import InputError

_TERMINATING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only once it is completely written."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # /dev/stdout, say: nothing to replace
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        with _temporary(target.with_name(f".overpick-{secrets.token_hex(6)}.tmp")) as draft:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


@contextmanager
def _temporary(path: Path) -> Iterator[Path]:
    """Remove the file after the block, or before a signal ends the process inside it."""

    def terminate(number: int, _: object) -> None:
        with suppress(OSError):
            path.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # a container's first process outlives its own signal

    # A signal that the program handles or ignores, as under nohup, is left alone.
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [n for n in _TERMINATING if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, terminate)
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
