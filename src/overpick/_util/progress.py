"""A progress bar that appears only when a run on a terminal turns out to be long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


@contextmanager
def progress(total: int, label: str = "Splitting") -> Iterator[Callable[[int], None]]:
    """Give a function to call with each amount of work done, out of `total`.

    The bar goes to standard error, from the main thread only, and is erased at the end.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    done, due = 0, time.monotonic() + _QUIET_SECONDS
    draw: Callable[[int], None] | None = None

    def advance(amount: int) -> None:
        nonlocal done, due, draw
        done += amount
        if done < total and time.monotonic() >= due:
            draw = draw or stack.enter_context(_bar(total, label))
            draw(done)
            due = time.monotonic() + _REFRESH_SECONDS

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(total: int, label: str) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)
