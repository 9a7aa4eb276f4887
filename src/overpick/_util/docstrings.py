"""Parameters that several public functions share, described once."""

import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_PLACE = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)


def docstring_parts(**parts: str) -> Callable[[Function], Function]:
    """Make a decorator that replaces each `{name}` in a docstring with that part."""

    def fill(function: Function) -> Function:
        function.__doc__ = _PLACE.sub(expand, function.__doc__ or "")
        return function

    def expand(place: re.Match[str]) -> str:
        if place[2] not in parts:
            return place[0]
        return textwrap.indent(textwrap.dedent(parts[place[2]]).strip("\n"), place[1])

    return fill
