"""Which candidate to keep, in sentences and as the rows of a table."""

from dataclasses import dataclass

from overpick._audit.diagnostics import LITTLE_EVIDENCE, NO_SPREAD, WINNER_DEPENDS_ON_GAPS
from overpick._audit.result import Audit
from overpick._render.scale import Scale, called, share


@dataclass(frozen=True)
class Leader:
    """One row of the table of leading candidates."""

    index: int
    name: str
    score: str
    win_share: str
    disagreements: str
    is_contender: bool
    is_winner: bool
    gaps: str  # empty if it has none


@dataclass(frozen=True)
class Choice:
    audit: Audit
    scale: Scale

    @property
    def contenders(self) -> str | None:
        audit, names = self.audit, self.audit.contenders
        if audit.results.n_candidates == 1:
            return None
        scope = " of those with enough results" * bool(audit.set_aside)
        if audit.fresh_examples or audit.at_most:
            scope += ", going by the search's examples"
        if len(names) > 1:
            finding = f"{len(names):,} candidates could be the best{scope}"
        else:
            finding = f"{called(names[0], 'Candidate')} {self.stands_out}{scope}"
        return f"{finding}; {self.keeping}." if self.keeping else f"{finding}."

    @property
    def stands_out(self) -> str:
        """What can be said of a lone contender, without contradicting another finding."""
        audit, gain = self.audit, self.audit.gain
        is_gain_open = gain and gain.interval[0] <= 0 <= gain.interval[1]
        is_doubted = audit.at_most or audit.fresh_examples or audit.confidence_level < 0.9
        codes = (LITTLE_EVIDENCE, NO_SPREAD, WINNER_DEPENDS_ON_GAPS)
        if is_gain_open or is_doubted or audit.was_diagnosed(*codes):
            return "looks the best"
        return "is clearly the best"

    @property
    def keeping(self) -> str | None:
        audit, name = self.audit, called(self.audit.winner)
        if audit.contenders == (audit.winner,):
            return None
        if audit.max_cost == 0:
            return "these examples cannot tell them apart"
        cost = self.scale.difference(audit.max_cost)
        aside = ", which is ruled out," * (audit.winner not in audit.contenders)
        return f"keeping {name}{aside} costs at most {cost}"

    @property
    def cheapest(self) -> str | None:
        name = self.audit.cheapest
        return None if name is None else f"The cheapest that could be the best is {called(name)}."

    def leaders(self, most: int) -> list[Leader]:
        """The best candidates, and the pick wherever it stands."""
        audit, contenders = self.audit, set(self.audit.contenders)
        indices = [int(index) for index in audit.ranking[:most]]
        if audit.winner_index not in indices:
            indices[-1] = audit.winner_index
        names, scores, set_aside = audit.results.names, audit.results.scores, set(audit.set_aside)
        return [
            Leader(
                index,
                names[index],
                self.scale.score(scores[index]),
                share(audit.win_shares[index]),
                "-" if index == audit.winner_index else f"{audit.disagreements[index]:,}",
                names[index] in contenders,
                index == audit.winner_index,
                f"lacks {audit.n_gaps[index]:,}" if audit.n_gaps[index] else "",
            )
            for index in indices
            if names[index] not in set_aside
        ]

    def short_list(self, fewest: int = 3, most: int = 8) -> tuple[list[Leader], int]:
        """A few leaders, and the number of contenders that are not among them."""
        n_contenders = len(self.audit.contenders)
        leaders = self.leaders(min(max(n_contenders, fewest), most))
        return leaders, n_contenders - sum(one.is_contender for one in leaders)
