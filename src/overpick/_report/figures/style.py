"""One look for every figure, and the ways a figure leaves the program."""

import csv
import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from overpick._output.files import replacing
from overpick._util.checks import one_of

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY, INK = "#E69F00", "#56B4E9", "#8C8C8C", "#222222"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

_LOOK: dict[str, Any] = {
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "savefig.dpi": 130,
    "svg.fonttype": "none",  # text stays text: small, searchable files
    "svg.hashsalt": "overpick",  # the same element ids on every run
    "text.color": INK,
    "text.parse_math": False,  # a candidate may be called "$5 model$"
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
_UNDATED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}
_settings_lock = threading.RLock()  # matplotlib's settings are shared by all threads


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the project's look, whatever the user's settings. Also a decorator: `@styled()`."""
    with _settings_lock, matplotlib.style.context(["default", _LOOK]):
        yield


def new_figure(
    n_columns: int = 1,
    n_rows: int = 1,
    *,
    title: str | None = None,
    size: tuple[float, float] | None = None,
    **sharing: Any,
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels in reading order. Call it within `styled`."""
    figure = Figure(figsize=size or (2.6 + 3.8 * n_columns, 0.6 + 3.2 * n_rows), layout="tight")
    if title:
        figure.suptitle(title, x=0.015, horizontalalignment="left")
    return figure, list(figure.subplots(n_rows, n_columns, squeeze=False, **sharing).flat)


def log_scale(axes: Axes, side: str) -> None:
    """Make the "x" or "y" axis logarithmic, with plain numbers for labels."""
    axes.set(**{f"{side}scale": "log"})
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_formatter("")


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a PNG or SVG file, as the name says. One figure always gives the same bytes."""
    kind = one_of("A figure's file type", Path(path).suffix.lower().lstrip("."), _UNDATED)
    with replacing(path) as stream:
        _write(figure, stream, kind)


def inline_svg(figure: Figure) -> str:
    """Return the figure as an `<svg>` element for a page."""
    stream = io.BytesIO()
    _write(figure, stream, "svg")
    text = stream.getvalue().decode()
    return text[text.index("<svg") :]


def save_data(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the points of every labelled line and scatter as CSV: panel, series, x, y.

    A label that starts with an underscore stays out of a legend, but `gid=` can still name it here.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("panel", "series", "x", "y"))
    for axes in figure.axes:
        panel = axes.get_title("left") or axes.get_ylabel()
        for name, points in _series(axes):
            writer.writerows((panel, name, f"{x:.10g}", f"{y:.10g}") for x, y in points)
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())


def _series(axes: Axes) -> Iterator[tuple[str, Any]]:
    drawn: list[tuple[Any, Any]] = [(line, line.get_xydata()) for line in axes.lines]
    drawn += [(c, c.get_offsets()) for c in axes.collections if isinstance(c, PathCollection)]
    for artist, points in drawn:
        name = artist.get_gid() or str(artist.get_label())
        if not name.startswith("_"):
            yield name, np.asarray(points).tolist()


@styled()
def _write(figure: Figure, stream: BinaryIO, kind: str) -> None:
    figure.savefig(stream, format=kind, metadata=_UNDATED[kind])
    # Laying out again would start from this layout and move it slightly.
    figure.set_layout_engine("none")
