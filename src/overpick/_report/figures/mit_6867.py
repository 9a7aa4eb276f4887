"""The pictures of the 6.867 notes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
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
from overpick._theory.experiments.mit_6867 import ErrorCurve, Labelled, Notes, Separated
from overpick._theory.vc.axis_aligned import Stump
from overpick._theory.vc.linear import HalfSpace

_EDGE = 1.35


@styled()
def notes_figures(notes: Notes) -> dict[str, Figure]:
    """Return each picture by the stem of its file name."""
    return {
        "gap": _gap(notes),
        "growth": _growth(notes),
        "shattering": _shattering("Lines", notes.three_points, notes.four_points),
        "stumps": _shattering("Stumps", notes.three_for_stumps, notes.four_for_stumps),
        "margin": _margin(notes),
    }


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


def _shattering(name: str, three: list[Labelled], four: list[Labelled]) -> Figure:
    title = f"{name} give three points every labeling, but never four"
    figure, panels = new_figure(5, 2, title=title, size=(8.4, 4.1))
    for axes, case in zip(panels, [*three[:4], four[0], *three[4:], four[1]], strict=True):
        _labelled(axes, case)
    return figure


def _labelled(axes: Axes, case: Labelled) -> None:
    ones = np.array(case.labels, bool)
    _points(axes, case.points, ones, size=70)
    labels = "".join(map(str, case.labels))
    axes.set_title(labels if case.line else f"{labels}: impossible")
    if case.line:
        edges, heights = [-_EDGE, _EDGE], _heights(case.line)
        axes.contourf(edges, edges, heights, [-99, 0, 99], colors=[VERMILION, BLUE], alpha=0.12)
        if ones.any() and not ones.all():
            axes.contour(edges, edges, heights, [0], colors=INK, linewidths=1.2)
    axes.spines[:].set_visible(True)


def _heights(line: HalfSpace | Stump) -> Any:
    """A linear function at the corners of a panel, positive where the label is 1."""
    corners = np.stack(np.meshgrid([-_EDGE, _EDGE], [-_EDGE, _EDGE]), axis=-1)
    if isinstance(line, HalfSpace):
        return corners @ np.array(line.weights, float) + float(line.offset)
    heights = corners[..., line.feature] - np.clip(line.threshold, -2 * _EDGE, 2 * _EDGE)
    return heights if line.above else -heights


def _points(axes: Axes, points: Any, ones: Any, size: float) -> None:
    for chosen, colour, marker, name in ((ones, BLUE, "o", "1"), (~ones, VERMILION, "X", "0")):
        x, y = points[chosen].T
        axes.scatter(x, y, s=size, color=colour, marker=marker, gid=name, zorder=3)
    axes.set(xlim=(-_EDGE, _EDGE), ylim=(-_EDGE, _EDGE), xticks=[], yticks=[], aspect="equal")


def _margin(notes: Notes) -> Figure:
    title = "A margin limits capacity, however many dimensions there are"
    figure, (plane, limit, error) = new_figure(3, title=title, size=(9.6, 3.6))
    _separated(plane, notes.separated)
    n_examples, widths, limits, errors = notes.radial
    limit.plot(widths, limits, ".-", color=BLUE, label="limit")
    limit.set_title("RBF machines: ⌈radius² / margin²⌉ + 1")
    log_scale(limit, "y")
    limit.set_ylim(10 ** np.floor(np.log10(min(limits))), None)
    error.plot(widths, errors, ".-", color=VERMILION, label="test error")
    error.set_title(f"Their test error, from {n_examples} examples")
    error.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    error.locator_params(axis="y", steps=[1, 2, 5, 10])
    for axes in (limit, error):
        log_scale(axes, "x")
        axes.set(xlabel="width of the kernel", xticks=[0.03, 0.1, 0.3, 1])
    return figure


def _separated(axes: Axes, case: Separated) -> None:
    _points(axes, case.points, case.labels, size=16)
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor=GREY))
    along = np.outer([-2, 2], [-case.normal[1], case.normal[0]])
    for height, dashes in ((0, "-"), (case.fit.margin, "--"), (-case.fit.margin, "--")):
        x, y = (along + (height - case.offset) * case.normal).T
        axes.plot(x, y, dashes, color=INK, linewidth=1)
    axes.set_title(f"Radius {case.fit.radius:.2f}, margin {case.fit.margin:.2f}")
    axes.spines[:].set_visible(False)
