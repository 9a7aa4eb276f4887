"""Refusals of predictions that were given without --label, and would pass for scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._readers import vocabulary as names
from overpick._readers.phrases import listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._util.errors import InputError

_ROWS, _COLUMNS = 2000, 20  # enough to judge by
_FEWEST_ROWS = 20  # below which cells agree by chance
_FROM_RESULTS = names.TOTAL | names.EXTREME | names.VERDICT | names.Names(".*(easy|hard|diffic).*")


def refuse_unnamed_label(sheet: Sheet, results: Sequence[Column]) -> None:
    """Refuse to score predictions as if they said whether each answer was right."""
    for label in sheet.without(results).columns:
        is_named = label.name in names.LABEL and label.n_filled and _could_be_of(results, label)
        if is_named or _follow(results[:_COLUMNS], label):
            name = quoted(label.name)
            raise InputError(
                f"{sheet.name} has a column {name}, and the others may be predictions of it. If "
                f"they are, pass --label {name}, and --metric if it is not accuracy. If they are "
                f"results, pass --ignore {name}."
            )
    shown = results[:_COLUMNS]
    like = [column.name for column in shown if column.name in names.LIKE_PREDICTION]
    if 2 * len(like) > len(shown) or _are_classes(shown):
        raise InputError(
            f"{sheet.name} seems to hold predictions ({listed(like or (c.name for c in shown), 3)}"
            "). Name the column of true labels with --label; or if they are results, pass "
            "--higher-is-better."
        )


def _could_be_of(results: Sequence[Column], label: Column) -> bool:
    if not results:
        return True
    if not all(column.is_binary for column in results):
        if not label.holds_results:
            return len(label.levels[1]) == 2  # probabilities of one of two classes
        are_shares = all(column.is_share for column in results)
        return label.is_share or not are_shares
    is_spelled_alike = any((label.words is None) == (column.words is None) for column in results)
    return label.is_binary and is_spelled_alike


def _follow(results: Sequence[Column], label: Column) -> bool:
    """Whether most results come close to a column that was left out, whatever its name."""
    if len(label.values) < _FEWEST_ROWS or label.name in _FROM_RESULTS:
        return False
    if any(column.name in names.ANY_SCORE for column in results):
        return False
    if label.holds_results:
        codings = [label.numbers[:_ROWS]]
    elif label.name in names.LABEL and len(label.levels[1]) == 2:
        codings = [label.levels[0][:_ROWS], 1 - label.levels[0][:_ROWS]]
    else:
        return False
    return any(
        2 * sum(_concordance(c.numbers[:_ROWS], truth) > 0.5 for c in results) > len(results)
        for truth in codings
    )


def _concordance(one: NDArray[Any], other: NDArray[Any]) -> float:
    """1 for equal numbers and 0 for unrelated ones (Lin, 1989)."""
    known = np.isfinite(one) & np.isfinite(other)
    if known.sum() < _FEWEST_ROWS:
        return 0
    one, other = one[known].astype(float), other[known].astype(float)
    with np.errstate(all="ignore"):
        by_chance = one.var() + other.var() + (one.mean() - other.mean()) ** 2
        return float(1 - np.mean((one - other) ** 2) / by_chance)


def _are_classes(results: Sequence[Column]) -> bool:
    """Whether whole numbers mostly agree, yet miss by as much as chance would when they differ.

    Two marks for one example differ by a little. Two class numbers may differ by anything.
    """
    if len(results) < 2 or any(c.is_share or c.n_unreadable or not c.is_whole for c in results):
        return False
    first, *rest = (column.numbers[:_ROWS].astype(float) for column in results)
    if len(first) < _FEWEST_ROWS or len(np.unique(first)) < 4:
        return False
    misses = np.abs(np.array(rest) - first)
    by_chance = np.abs(np.array(rest) - np.roll(first, len(first) // 2))
    misses, by_chance = misses[misses > 0], by_chance[by_chance > 0]
    return 0 < 2 * len(misses) < len(by_chance) and bool(misses.mean() > 0.8 * by_chance.mean())
