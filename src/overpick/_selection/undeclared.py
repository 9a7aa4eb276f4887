"""What the table itself shows of a search, and the order in which its candidates were tried."""

import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np

from overpick._inference.search_signs import climb_p_value, incumbent_p_value, sum_p_value
from overpick._selection.state import AuditState
from overpick._util.arrays import Indices

_FEWEST_CANDIDATES = 5
_NUMBER = re.compile(r"\d{1,18}")


class Signs(NamedTuple):
    order: Indices  # of the candidates that compete
    p_value: float  # of the strongest sign, allowing for the number of tests
    seen: str


def signs_of_search(state: AuditState) -> Signs:
    """The strongest sign, in the table's order or in that of the numbers in the names."""
    given = np.flatnonzero(np.isfinite(state.ranking_scores))
    if state.results._parents is not None and any(state.results._parents):
        return Signs(given, 0.0, "Candidates have parents")
    if len(given) < _FEWEST_CANDIDATES or not np.ptp(state.ranking_scores[given]):
        return Signs(given, 1.0, "")
    numbered = given[_order_by_number([state.results.names[j] for j in given])]
    orders = [given] if np.array_equal(given, numbered) else [given, numbered]
    rng, found = state.settings.generator("signs"), []
    for order in orders:
        scores, noise = state.ranking_scores[order], state.noise.rough_rows(order)
        where = "the candidates' order" if order is given else "the numbers in the names"
        tests = {
            f"Scores climb with {where}": climb_p_value(scores),
            "Candidates resemble the best before them": incumbent_p_value(noise, scores, rng),
            "The best is like a sum of earlier lucky ones": sum_p_value(
                noise, scores, min(state.influence.n_units, noise.shape[1] / 2)
            ),
        }
        found += [Signs(order, p * len(orders), seen) for seen, p in tests.items()]
    return min(found, key=lambda signs: signs.p_value)


def _order_by_number(names: list[str]) -> Indices:
    """By the one number in which names differ. A lone other name, like a baseline's, is first."""
    patterns = [_NUMBER.sub("0", name) for name in names]
    usual, count = Counter(patterns).most_common(1)[0]
    is_usual = np.array(patterns) == usual
    if count >= len(names) - 1:
        numbers = np.array([_NUMBER.findall(name) for name in compress(names, is_usual)], np.int64)
        varying = numbers[:, np.ptp(numbers, axis=0) > 0]
        if varying.shape[1] == 1:
            keys = np.full(len(names), -1)
            keys[is_usual] = varying[:, 0]
            return keys.argsort(kind="stable")
    return np.arange(len(names))
