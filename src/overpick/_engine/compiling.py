"""The one way to define Numba kernels.

Importing this module is free, but applying `kernel` imports Numba. So kernels live in modules of
their own, imported only when a job is large or `is_loaded` says that the wait is over. A kernel
may call and read whatever is defined in its own folder or in the engine's. Every use of a kernel
goes through `compiled_or`, since the kernels rely on parts of Numba that may change.
"""

import os
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Answer = TypeVar("Answer")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NOTICE = "overpick: compiling its fast kernels, which takes a few seconds the first time."
_FAILURE = "overpick: Numba failed, so NumPy does the work, more slowly."

has_failed = threading.Event()


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` at its first call, to run without the GIL, and keep it on disk.

    The cache lies beside the source or, if that is read-only, in the user's cache folder. With
    neither, each process compiles for itself.
    """
    from overpick._engine.kernel_cache import KernelCache

    # Numba watches only the function's own file, and names its cache after the function.
    function.__qualname__ += _digest(Path(function.__code__.co_filename).parent)
    compiled = _numba().njit(**_OPTIONS | options)(function)
    with suppress(RuntimeError, OSError):  # nowhere to write
        compiled._cache = KernelCache(function)  # where cache=True puts Numba's own
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile `function` as a part of the kernels that call it. It may allocate nothing."""
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True, **_OPTIONS}
    return cast(Function, _numba().njit(**options)(function))


def compiled_or(compiled: Callable[[], Answer], in_numpy: Callable[[], Answer]) -> Answer:
    """The answer of `compiled`; or of `in_numpy`, from the first time that Numba fails."""
    if not has_failed.is_set():
        try:
            return compiled()
        except MemoryError:
            raise
        except Exception as error:  # importing and compiling can raise anything
            has_failed.set()
            reason = str(error).strip().partition("\n")[0]
            _announce(f"{_FAILURE} ({type(error).__name__}: {reason})")
    return in_numpy()


def is_loaded(module: str, name: str) -> bool:
    """Whether the kernel `name` of this module would run at once, with no import or compiling."""
    return bool(getattr(getattr(sys.modules.get(module), name, None), "signatures", None))


@cache
def _digest(folder: Path) -> str:
    paths = {*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}
    sources = b"".join(path.read_bytes() for path in sorted(paths))
    return f"_{zlib.crc32(sources):08x}"


@cache
def _numba() -> Any:
    """Import Numba, and have it announce compiling and finish it before any fork."""
    import numba
    from numba.core import event
    from numba.core.compiler_lock import global_compiler_lock as lock

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("overpick."):
                _announce(_NOTICE)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    if hasattr(os, "register_at_fork"):
        # A child would wait for ever for a lock that another thread of its parent held.
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return numba


@cache
def _announce(notice: str) -> None:
    with suppress(AttributeError, OSError, ValueError):  # standard error is absent or closed
        sys.stderr.write(f"{notice}\n")
