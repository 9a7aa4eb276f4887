"""Axes, rows and legends that the audit's charts share."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator

from overpick._output.terminal import printable, shortened
from overpick._report.figures.style import INK
from overpick._report.number_format import Scale
from overpick._report.sentences import Summary
from overpick._util.text import capital

MUTED = "#5F6670"
PALE = "#C4C9CF"

Side = Literal["x", "y"]

# matplotlib's own font lacks the scripts of Asia; these come with Linux, macOS or Windows.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)
_BROAD = "MWmw@%"
_LABEL_RISE = 0.3  # rows


def label(name: str, width: int) -> str:
    """A user's text, made harmless and about as wide as `width` small letters at most."""
    text = shortened(printable(name), width)
    extra = sum(0.3 * one.isupper() + 0.6 * (one in _BROAD) for one in text)
    return shortened(text, round(width / (1 + extra / max(len(text), 1))))


def as_text() -> dict[str, Any]:
    """Properties of text that may hold a name: any script, and never mathematics."""
    return {"fontfamily": _families(), "parse_math": False, "usetex": False}


def score_axis(ax: Axes, side: Side, summary: Summary) -> None:
    results = summary.audit.results
    direction = "" if results.greater_is_better else " (lower is better)"
    metric = label(results.scoring.reported_title, 30)
    title = f"{capital(metric)}{direction}"
    number_axis(ax, side, title, "%" if summary.scale.is_rate else None)


def difference_axis(ax: Axes, side: Side, title: str, scale: Scale) -> None:
    number_axis(ax, side, title + scale.unit(" (points)"), "" if scale.is_rate else None)


def number_axis(ax: Axes, side: Side, title: str, hundredths: str | None = None) -> None:
    """Label an axis. If `hundredths` is a suffix, values are shown in hundredths with it."""
    axis, factor = ax.xaxis if side == "x" else ax.yaxis, 1 if hundredths is None else 100
    axis.set_label_text(title, **as_text())
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value * factor:z,.12g}{hundredths or ''}")


def rows(ax: Axes, labels: Sequence[tuple[str, str]], strong: int | None = None) -> None:
    """Lay out rows 0, 1, ... downwards. Each has its name and figure above it, to leave it room."""
    ax.set(ylim=(len(labels) - 0.55, -0.8), yticks=[])
    ax.spines[["left", "right", "top"]].set_visible(False)
    ax.grid(visible=False)
    shared = as_text() | {"transform": ax.get_yaxis_transform(), "in_layout": False}
    for row, (name, figure) in enumerate(labels):
        style: dict[str, Any] = shared | {
            "color": INK,
            "weight": "bold" if row == strong else "normal",
        }
        ax.text(0, row - _LABEL_RISE, name, **style)
        ax.text(1, row - _LABEL_RISE, figure, horizontalalignment="right", **style)


def legend_above(ax: Axes, n_columns: int = 2) -> None:
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=n_columns,
        borderaxespad=0.5,
        borderpad=0,
        handlelength=1.6,
        handletextpad=0.5,
        columnspacing=1.3,
    )


@cache
def _families() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(family for family in _WIDER_FONTS if family in installed)]
