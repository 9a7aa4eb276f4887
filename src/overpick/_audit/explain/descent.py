"""The line of descent of a search's pick, with what each step gained."""

from dataclasses import dataclass
from typing import Any

from overpick._audit.estimate import score_from
from overpick._output.displayable import Displayable
from overpick._selection.protocol import Selection
from overpick._selection.state import AuditState
from overpick._util.arrays import Floats


@dataclass(frozen=True, eq=False)
class Descent(Displayable):
    """The pick's ancestors, oldest first: its parents if they were given, else its nearest kin.

    Attributes
    ----------
    candidates : tuple of str
        Their names, ending with the pick's.
    apparent : ndarray
        The score of each.
    expected : ndarray
        What each should score on new examples.

    Examples
    --------
    >>> from overpick import Results, audit
    >>> table = {"seed": [1, 0, 0, 0], "child": [1, 1, 0, 0], "grandchild": [1, 1, 1, 0]}
    >>> audit(Results.from_correct(table), adaptive="scores", rng=0).descent.candidates
    ('seed', 'child', 'grandchild')
    """

    candidates: tuple[str, ...]
    apparent: Floats
    expected: Floats

    def _columns(self) -> dict[str, Any]:
        return vars(self) | {"candidates": list(self.candidates)}


def descent_of(state: AuditState, selection: Selection, pick: int) -> Descent | None:
    """None unless the search was adaptive."""
    if (lineage := selection.lineage(state)) is None:
        return None
    line = [pick]
    while (parent := int(lineage.parents[line[0]])) >= 0:
        line.insert(0, parent)
    results = state.results
    apparent = results.oriented_scores[line]
    expected = (apparent - lineage.luck.expected[line]).clip(
        state.influence.worst, state.influence.best
    )
    expected[-1] = score_from(state, selection, pick).estimate
    names = tuple(results.names[j] for j in line)
    return Descent(names, results.scoring.report(apparent), results.scoring.report(expected))
