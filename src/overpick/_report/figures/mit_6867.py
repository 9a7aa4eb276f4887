"""The pictures of the 6.867 notes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from overpick._report.figures.style import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    VERMILION,
    log_scale,
    new_figure,
    styled,
)
from overpick._theory.experiments.mit_6867 import ErrorCurve, Labelled, Notes

_EDGE = 1.35


@styled()
def notes_figures(notes: Notes) -> dict[str, Figure]:
    """Return each picture by the stem of its file name."""
    return {"gap": _gap(notes), "growth": _growth(notes), "shattering": _shattering(notes)}


def _gap(notes: Notes) -> Figure:
    title = "The gap grows with complexity and shrinks with examples"
    figure, panels = new_figure(3, 2, title=title, size=(9.6, 5.8), sharey=True)
    for axes, (setting, curve) in zip(panels[:3], notes.by_features.items(), strict=True):
        _errors(axes, curve)
        axes.set_title(f"{setting}: {notes.n_examples} examples")
        axes.set_xlabel("features of the linear classifier")
    for axes, (setting, curve) in zip(panels[3:], notes.by_examples.items(), strict=True):
        _errors(axes, curve)
        log_scale(axes, "x")
        axes.set_xticks([30, 100, 300, 1000])
        axes.set_title(f"{setting}: {notes.n_features} features")
        axes.set_xlabel("training examples")
    for axes in panels[::3]:
        axes.set_ylabel("mean error")
    panels[0].legend(loc="upper left")
    return figure


def _errors(axes: Axes, curve: ErrorCurve) -> None:
    axes.plot(curve.at, curve.true, color=VERMILION, label="true error")
    axes.plot(curve.at, curve.train, color=BLUE, label="training error")
    axes.fill_between(curve.at, curve.train, curve.true, color=GREY, alpha=0.2, lw=0, label="gap")
    axes.set_ylim(0, 0.55)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _growth(notes: Notes) -> Figure:
    figure, (axes,) = new_figure(title="The growth function leaves 2ⁿ after the VC dimension")
    sizes = range(1, len(next(iter(notes.growth.values())).counted) + 1)
    axes.plot(sizes, np.exp2(sizes), "--", color=INK, lw=1.2, label="2ⁿ: Gaussian RBF machines")
    for colour, (name, curve) in zip(PALETTE, notes.growth.items(), strict=False):
        axes.plot(sizes, curve.closed_form, color=colour, label=f"{name} (VC {curve.dimension})")
        axes.scatter(sizes, curve.counted, s=12, color=colour, gid=f"{name}, counted")
        last = curve.dimension, curve.closed_form[curve.dimension - 1]
        axes.scatter(*last, s=110, facecolor="none", edgecolor=colour, zorder=3)
    log_scale(axes, "y")
    axes.set(xlabel="points, n", ylabel="most labelings", xticks=sizes)
    axes.set_title("Lines: closed forms. Dots: counts on random points. Rings: VC dimension")
    axes.legend(loc="upper left")
    return figure


def _shattering(notes: Notes) -> Figure:
    title = "Lines give three points every labeling, but never four"
    figure, panels = new_figure(5, 2, title=title, size=(8.4, 4.1))
    three, four = notes.three_points, notes.four_points
    for axes, case in zip(panels, [*three[:4], four[0], *three[4:], four[1]], strict=True):
        _labelled(axes, case)
    return figure


def _labelled(axes: Axes, case: Labelled) -> None:
    ones = np.array(case.labels, bool)
    for chosen, colour, marker, name in ((ones, BLUE, "o", "1"), (~ones, VERMILION, "X", "0")):
        x, y = case.points[chosen].T
        axes.scatter(x, y, s=70, color=colour, marker=marker, gid=name, zorder=3)
    labels = "".join(map(str, case.labels))
    axes.set_title(labels if case.line else f"{labels}: impossible")
    if case.line:
        (across, up), edges = map(float, case.line.weights), np.array([-_EDGE, _EDGE])
        heights = across * edges + up * edges[:, None] + float(case.line.offset)
        axes.contourf(edges, edges, heights, [-99, 0, 99], colors=[VERMILION, BLUE], alpha=0.12)
        if ones.any() and not ones.all():
            axes.contour(edges, edges, heights, [0], colors=INK, linewidths=1.2)
    axes.set(xlim=(-_EDGE, _EDGE), ylim=(-_EDGE, _EDGE), xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set_visible(True)
