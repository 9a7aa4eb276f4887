"""The one error for bad input, and how a message names an option."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_NOTHING: Any = object()
_FLAG_OF: ContextVar[Callable[[str], str | None] | None] = ContextVar("flag_of", default=None)


class InputError(ValueError):
    """Input that overpick cannot use. The message says where, and what to do.

    Examples
    --------
    >>> from overpick import InputError, Results
    >>> try:
    ...     Results.from_correct([[1, 0], [1, 2]])
    ... except InputError as error:
    ...     print(error)
    Row 1 (counting from 0), candidate '1': 2 is neither 0 nor 1. ...
    """


@contextmanager
def naming_flags(flag_of: Callable[[str], str | None]) -> Iterator[None]:
    """Inside the block, messages name the flag that `flag_of` gives for a keyword, if any."""
    token = _FLAG_OF.set(flag_of)
    try:
        yield
    finally:
        _FLAG_OF.reset(token)


def argument_name(keyword: str) -> str:
    """An argument as the subject of a sentence: `n_splits`, or on the command line `--splits`."""
    flag_of = _FLAG_OF.get()
    return (flag_of and flag_of(keyword)) or keyword


def option(keyword: str, value: object = _NOTHING) -> str:
    """An option as its user would type it: `missing='drop'`, or `--missing drop`."""
    flag = argument_name(keyword)
    if flag == keyword:
        return f"{keyword}=" if value is _NOTHING else f"{keyword}={value!r}"
    if value is False:
        return f"--no-{flag.removeprefix('--')}"
    return flag if value is _NOTHING or value is True else f"{flag} {value}"
