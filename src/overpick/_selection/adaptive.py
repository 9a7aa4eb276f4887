"""Later candidates were built from the results of earlier ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from overpick._selection.fixed import FixedCandidates
from overpick._selection.holdout.selection import Holdout
from overpick._selection.lineage import lineage_of, only_improves
from overpick._selection.protocol import Lineage, Selection
from overpick._selection.state import AuditState
from overpick._selection.undeclared import signs_of_search
from overpick._util.constants import Thresholds
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import option

READ_EXAMPLES = "examples-were-read"


@dataclass(frozen=True, eq=False)
class AdaptiveSearch(FixedCandidates):
    """They were built from scores alone, so the luck that piled up can be estimated.

    `suspicion` is what was seen, where nobody declared the search. No check passes then, since no
    table shows whether somebody read the examples.
    """

    holdout: Holdout | None = None
    suspicion: str | None = None

    def lineage(self, state: AuditState) -> Lineage:
        return lineage_of(state, is_declared=self.suspicion is None)

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        if self.holdout is not None:
            yield from self.holdout.diagnose(state)
        if self.suspicion is not None:
            yield Diagnostic(
                "scores-climb",
                f"{self.suspicion}, as in a search that learns from its scores. The answer allows "
                "for that, and assumes that nobody tuned on the examples themselves.",
            )
        elif only_improves(state):
            yield Diagnostic(
                "only-improvements",
                "No candidate scores less than the one before, so the rejected tries seem to be "
                "missing, or the table sorted. Small steps are taken for luck. Give every try, in "
                "order, for a better answer.",
            )

    @property
    def sources(self) -> tuple[Selection, ...]:
        return (self,) if self.holdout is None else (self, self.holdout)

    @property
    def n_fresh(self) -> int | None:
        return None if self.holdout is None else self.holdout.n_fresh

    @property
    def blocker(self) -> str | None:
        return self.suspicion and (
            f"the table shows signs of a search. Say how its candidates were made, with "
            f"{option('adaptive')} or {option('fixed_candidates', True)}, or give "
            f"{option('fresh')}."
        )

    @property
    def assumption(self) -> str:
        return (
            "This assumes that candidates were built from scores alone, never by reading the "
            "examples, and that every candidate tried is in the table, in order."
        )


@dataclass(frozen=True)
class UncorrectedSearch(FixedCandidates):
    """The examples themselves were seen. The corrected score is then only a ceiling."""

    reason: Diagnostic

    @classmethod
    def declared(cls) -> Self:
        message = (
            "Candidates were written after reading the examples, which no table can correct for, "
            "so the truth can be far worse."
        )
        return cls(Diagnostic(READ_EXAMPLES, message))

    def lineage(self, state: AuditState) -> Lineage:
        return lineage_of(state, is_declared=False)

    def diagnose(self, state: AuditState) -> Iterable[Diagnostic]:
        return [self.reason]

    @property
    def is_optimistic(self) -> bool:
        return True

    @property
    def blocker(self) -> str:
        return f"the search has seen these examples. Give {option('fresh')}."

    @property
    def assumption(self) -> str:
        return "Only examples that the search never saw can tell what the pick really scores."


def undeclared_selection(state: AuditState) -> Selection:
    signs = signs_of_search(state)
    is_search = signs.p_value < Thresholds.FALSE_ALARMS
    return AdaptiveSearch(suspicion=signs.seen) if is_search else FixedCandidates()
