"""Which candidate, and which run of it, each column of several files is."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from overpick._readers.files.source import Named
from overpick._util.arrays import Indices


class Placement(NamedTuple):
    """For each column, its candidate's name and number, and its run among that candidate's."""

    names: list[str]
    candidates: list[int]
    runs: list[int]

    @property
    def firsts(self) -> list[int]:
        """Each candidate's first column."""
        firsts: list[int] = np.unique(self.candidates, return_index=True)[1].tolist()
        return firsts


def placed(
    names: Sequence[str], given: Sequence[Named | None], covered: Sequence[Indices]
) -> Placement:
    """Match columns by name, given the rows that each covers.

    A column of other rows continues its namesake. One of the same rows is another run if the user
    gave the name, and else another candidate.
    """
    variety = Counter(named for named, _ in set(zip(given, names, strict=True)))
    found = Placement([], [], [])
    latest: dict[tuple[str, bool], tuple[int, int, Indices]] = {}
    n_candidates = 0
    for own, named, rows in zip(names, given, covered, strict=True):
        name = own if named is None else named.name + f" / {own}" * (variety[named] > 1)
        key = name, named is None
        candidate, run, before = latest.get(key, (0, 0, rows))
        if before is not rows and not np.isin(rows, before).any():
            latest[key] = candidate, run, np.concatenate([before, rows])
        elif named is not None and key in latest:
            latest[key] = candidate, run + 1, rows
        else:
            latest[key] = n_candidates, 0, rows
            n_candidates += 1
        found.names.append(name)
        found.candidates.append(latest[key][0])
        found.runs.append(latest[key][1])
    return found
