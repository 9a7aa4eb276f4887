"""Text for a terminal, in which users' names stay text."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells

LONGEST_NAME = 160
_WIDEST_LINE = 100
_WIDEST_CELL = 48
# Controls, surrogates and line breaks; and the marks that reorder the text around them.
_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_DIRECTION_MARKS = {*range(0x202A, 0x202F), *range(0x2066, 0x206A)}


def printable(text: str) -> str:
    """Spell out the characters that a terminal would act on, newlines included."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in _UNSAFE_CATEGORIES
        or ord(character) in _DIRECTION_MARKS
        else character
        for character in text
    )


def shortened(text: str, width: int = _WIDEST_CELL) -> str:
    """Cut the middle out of long text: similar names tend to differ at their ends."""
    if cell_len(text) <= width:
        return text
    half = (width - 3) // 2
    return f"{chop_cells(text, half)[0]}...{chop_cells(text[::-1], half)[0][::-1]}"


def paragraph(text: str, indent: str = "") -> str:
    """Return safe text; wrapped for a terminal, and on one line for a pipe, so grep finds it."""
    text = printable(text)
    if not (sys.stdout and sys.stdout.isatty()):
        return indent + text
    return textwrap.fill(
        text,
        min(shutil.get_terminal_size().columns, _WIDEST_LINE),
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """Return aligned columns of safe text. `align` has a `<` or `>` for each column."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if side == "<" else padding + cell

    return "\n".join(("  " + "   ".join(map(padded, row, widths, align))).rstrip() for row in cells)


def show(text: str) -> None:
    """Print rendered text, whatever the terminal's encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def print_error(error: Exception) -> None:
    """Print an error as a message on standard error."""
    if isinstance(error, MemoryError):
        message = "There is not enough memory for this job. Try fewer candidates or splits."
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}."
    else:
        message = str(error)
    print(f"overpick: {printable(message)}", file=sys.stderr)


def called(name: str, noun: str = "candidate") -> str:
    """A name for use in a sentence, where a bare number would be misread."""
    return f"{noun} {name}" if name.isdigit() and len(name) < 10 else shortened(name, LONGEST_NAME)
