"""Figures 1 to 5 of Vorontsov (2009)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from overpick._report.figures.style import (
    BLUE,
    GREY,
    PALETTE,
    VERMILION,
    log_scale,
    new_figure,
    styled,
)
from overpick._theory.experiments.chains import Chains
from overpick._theory.experiments.pairs import N_SPLITS, Curve, Pairs
from overpick._theory.experiments.setting import Setting

_COEFFICIENT = "Effective number of classifiers"
_SIZES = np.unique([*np.geomspace(1, 10_000, 81).round().astype(int), 30, 300, 500])


@styled()
def pair_figures(pairs: Pairs) -> dict[str, Figure]:
    """Draw how two classifiers count as more than one as they diverge."""
    equal = {f"{m} errors each": curve for m, curve in pairs.equal.items()}
    unequal = {f"{more} more errors": curve for more, curve in pairs.unequal.items()}
    lags = f"Figure 2. A second classifier that lags, with {pairs.setting.n_errors} shared errors"
    return {
        "figure-1": _pairs("Figure 1. Two equally good classifiers", pairs.setting, equal),
        "figure-2": _pairs(lags, pairs.setting, unequal),
    }


@styled()
def chain_figures(chains: Chains) -> dict[str, Figure]:
    """Draw the two kinds of chain, and how overfitting grows in them and in their nonchains."""
    easy, hard = chains.growth
    return {
        "figure-3": _paths(chains.error_rates),
        "figure-4": _growth("Figure 4. An easy problem", chains, easy),
        "figure-5": _growth("Figure 5. A hard problem", chains, hard),
    }


def _sizes(setting: Setting) -> str:
    return f"{setting.n_examples:,} examples, ε = {setting.epsilon:g}"


def _pairs(title: str, setting: Setting, curves: dict[str, Curve]) -> Figure:
    figure, (axes,) = new_figure(title=f"{title} ({_sizes(setting)})", size=(8.2, 3.8))
    for colour, (name, curve) in zip(PALETTE, curves.items(), strict=False):
        series = f"{name}, sampled"
        axes.plot(curve.distances, curve.sampled, color=colour, lw=0.7, alpha=0.55, gid=series)
        axes.plot(curve.distances, curve.exact, color=colour, label=name, zorder=3)
    axes.plot([], [], color=GREY, linewidth=0.7, label=f"from {N_SPLITS:,} splits")
    axes.axhline(2, color=GREY, linestyle=":", linewidth=1.2)
    axes.set(xlabel="Examples on which the two differ", ylabel=_COEFFICIENT, xlim=(0, None))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _paths(error_rates: dict[str, NDArray[np.float64]]) -> Figure:
    title = "Figure 3. Chains with and without splitting"
    figure, panels = new_figure(2, title=title, size=(8.6, 3.2), sharey=True)
    top = max(0.6, *map(np.max, error_rates.values()))
    for axes, (name, rates) in zip(panels, error_rates.items(), strict=True):
        axes.plot(
            np.arange(1, len(rates) + 1), rates, color=_colour(name), linewidth=0.8, label=name
        )
        axes.set(title=name.capitalize(), xlabel="Position in the chain", ylim=(0, top))
    panels[0].set_ylabel("Error rate on all examples")
    return figure


def _growth(title: str, chains: Chains, n_errors: int) -> Figure:
    growth, rate = chains.growth[n_errors], n_errors / chains.setting.n_examples
    title += f": the first classifier errs on {100 * rate:.3g}% ({_sizes(chains.setting)})"
    figure, (left, right) = new_figure(2, title=title, size=(9.2, 3.9))
    _lines(left, "Probability of overfitting", growth.probability)
    _lines(right, _COEFFICIENT, growth.coefficient)
    right.set_ylim(right.get_ylim())
    right.plot(
        _SIZES[:30],
        _SIZES[:30],
        color=GREY,
        linestyle=":",
        linewidth=1.2,
        label="counting all in full",
    )
    figure.legend(handles=list(right.lines), loc="lower center", ncols=5)
    figure.set_layout_engine("tight", rect=(0, 0.06, 1, 1))
    return figure


def _lines(axes: Axes, title: str, curves: dict[str, NDArray[np.float64]]) -> None:
    for name, values in curves.items():
        dashes = "--" if name.endswith("nonchain") else "-"
        axes.plot(_SIZES, values[_SIZES - 1], dashes, color=_colour(name), label=name)
    log_scale(axes, "x")
    axes.set(title=title, xlabel="Number of classifiers", ylim=(0, None))


def _colour(kind: str) -> str:
    return BLUE if kind.startswith("split") else VERMILION
