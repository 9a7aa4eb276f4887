"""Other libraries' failures, as messages that say what to do."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from overpick._util.errors import InputError


def is_own_bug(error: Exception) -> bool:
    """Whether overpick's own code raised this, and not on purpose."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    is_ours = frame.f_globals.get("__name__", "").startswith("overpick.")
    return is_ours and not isinstance(error, InputError)


@contextmanager
def as_input_error() -> Iterator[None]:
    """Turn another library's refusal of an argument into ours."""
    try:
        yield
    except (AttributeError, TypeError, ValueError) as error:
        if isinstance(error, InputError) or is_own_bug(error):
            raise
        raise InputError(str(error)) from error


def require_extra(module: str, extra: str) -> None:
    """Say how to install `extra` if its `module` is missing."""
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs overpick's {extra} extra. In your clone of overpick, run: "
            f'pip install ".[{extra}]"',
            name=module,
        ) from error
