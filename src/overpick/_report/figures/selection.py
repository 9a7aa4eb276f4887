"""What structural risk minimisation chooses on real data."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from overpick._report.figures.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    new_figure,
    styled,
)
from overpick._theory.experiments.selection import METHODS, Selection

_MARKS = ((VERMILION, "X"), (ORANGE, "s"), (BLUE, "o"), (GREEN, "^"))


@styled()
def selection_figures(selection: Selection) -> dict[str, Figure]:
    """Draw each class's errors, and where each method's choices lie on average."""
    title = "Which class does each method choose, and how well does its pick do?"
    figure, (*panels, spare) = new_figure(3, 2, title=title, size=(9.6, 5.8))
    for axes, (name, choices) in zip(panels, selection.choices.items(), strict=True):
        sizes = np.arange(choices.test_errors.shape[1]) + 1
        test, train = choices.test_errors.mean(axis=0), choices.train_errors.mean(axis=0)
        axes.plot(sizes, test, color=INK, linewidth=1.2, label="test error of each class")
        axes.plot(sizes, train, ":", color=GREY, linewidth=1.2, label="training error")
        for method, (colour, marker) in zip(METHODS, _MARKS, strict=True):
            mean = choices.n_components(method), choices.errors(method).mean()
            label = f"mean choice by {method}"
            axes.scatter(*mean, s=60, color=colour, marker=marker, alpha=0.8, label=label, zorder=3)
        axes.set_title(f"{name.capitalize()}\n{choices.n_train} training examples")
        axes.set(xlabel="principal components", xticks=sizes)
        axes.set_ylim(0, 1.15 * max(test.max(), train.max()))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=5)
    spare.axis("off")
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center left")
    return {"selection": figure}
