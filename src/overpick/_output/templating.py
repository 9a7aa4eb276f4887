"""HTML from templates, in which users' names stay text."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from overpick._output.terminal import LONGEST_NAME, called, printable, shortened
from overpick._util.text import capital

_FLAG = re.compile(r"(?<=[ (])--[a-z][a-z-]{1,20}\b")


def render(package: str, template: str, **values: Any) -> str:
    """Fill in a template from this package's `templates` folder."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        finalize=_spelled_out,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"called": called, "capital": capital, "with_flags": _with_flags}
    environment.filters["short"] = lambda name: shortened(name, LONGEST_NAME)
    return environment


def _with_flags(sentence: str) -> Markup:
    """Set the command line's flags as code, which a line break will not split."""
    return Markup(_FLAG.sub(r"<code>\g<0></code>", str(escape(printable(sentence)))))


def _spelled_out(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
