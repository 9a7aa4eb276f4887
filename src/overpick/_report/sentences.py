"""An audit's findings as sentences: the one wording that every output shows."""

from dataclasses import dataclass
from functools import cached_property

from overpick._audit.diagnostics import NO_SPREAD
from overpick._audit.findings import Findings
from overpick._data.results import examples_of, reading_of
from overpick._output.terminal import called
from overpick._report.contenders_text import ContendersText
from overpick._report.number_format import Scale, share
from overpick._util.text import capital, counted

_GAIN_VERDICTS = {
    "real": "{whose} gain over {baseline} is real",
    "unconfirmed": "{whose} gain over {baseline} is unconfirmed",
    "could be luck": "{whose} gain over {baseline} could be luck",
    "none": "{subject} shows no gain over {baseline}",
    "worse": "{subject} is worse than {baseline}",
}
_CAUSES = {
    "negligible": ("Luck is small here", "each rival is either well behind or much like the pick"),
    "similarity": (
        "Luck is held down mainly by similarity",
        "your candidates err on the same examples",
    ),
    "splitting": ("Luck is held down mainly by spread", "few candidates are close enough to win"),
    "both": (
        "Luck is held down by both similarity and spread",
        "your candidates err on the same examples, and not all are close enough to win",
    ),
    "neither": (
        "Little holds the luck down",
        "your candidates are about equally good, and err on different examples",
    ),
}


@dataclass(frozen=True)
class Summary:
    """Sentences hold users' names as they are: each output escapes them in its own way."""

    audit: Findings

    @cached_property
    def scale(self) -> Scale:
        low, high = self.audit.interval
        # Scores that vary far less than their bounds allow must still print apart.
        noise = (
            20 * self.audit.split_margin if not self.audit.was_diagnosed(NO_SPREAD) else high - low
        )
        return Scale.of(self.audit.results.metric, min(high - low, noise))

    @property
    def level(self) -> str:
        return f"{self.audit.confidence_level * 100:g}%"

    @property
    def size(self) -> str:
        results = self.audit.results
        return f"{counted(results.n_candidates, 'candidate')} on {examples_of(results)}"

    @property
    def reading(self) -> str:
        return reading_of(self.audit.results)

    @property
    def headline(self) -> str:
        name = called(self.audit.winner, "Candidate")
        return f"{name} {self.seen}. {self.forecast} ({self.interval})."

    @property
    def seen(self) -> str:
        ties = self.audit.ties
        tie = f", tied with {counted(len(ties), 'other')}" if ties else ""
        return f"scored {self.scale.score(self.audit.score)}{tie}"

    @property
    def expected(self) -> str:
        limit = "at most" if self.audit.results.greater_is_better else "at least"
        return f"{limit if self.audit.at_most else 'about'} {self.scale.score(self.audit.estimate)}"

    @property
    def forecast(self) -> str:
        return f"Expect {self.expected} on new examples"

    @property
    def interval(self) -> str:
        audit = self.audit
        fresh = counted(audit.fresh_examples or 0, "fresh example")
        basis = audit.fresh_examples and f", {'with' if audit.is_adaptive else 'from'} {fresh}"
        condition = ", which may be far too hopeful" if audit.at_most else ""
        return f"{self.level} interval {self.scale.span(audit.interval)}{basis or condition}"

    @property
    def proved_limit(self) -> str | None:
        if (limit := self.audit.guaranteed) is None:
            return None
        side = "at least" if self.audit.results.greater_is_better else "at most"
        return f"{side} {self.scale.score(limit)}"

    @property
    def guarantee(self) -> str | None:
        return self.proved_limit and (
            f"One limit has a finite-sample proof: with {self.level} confidence, the "
            f"true score is {self.proved_limit}."
        )

    @property
    def alerts(self) -> list[str]:
        """Diagnostics that change what the headline means, and so stand beside it."""
        return [one.message for one in self.audit.alerts]

    @property
    def cautions(self) -> list[str]:
        return [one.message for one in self.audit.diagnostics if one not in self.audit.alerts]

    @property
    def has_no_luck(self) -> bool:
        return self.scale.rounds_to_zero(self.audit.gross_luck)

    @property
    def made_up(self) -> str | None:
        """How much of the luck a refit makes up for, if enough to show."""
        if self.has_no_luck or self.scale.rounds_to_zero(self.audit.refit_gain):
            return None
        if self.scale.rounds_to_zero(self.audit.luck):
            return "all of it"
        if self.audit.luck < 0:
            return f"all of it, and {self.scale.difference(-self.audit.luck)} more"
        return f"{self.scale.number(self.audit.refit_gain)} of it"

    @property
    def luck(self) -> str:
        if self.scale.rounds_to_zero(self.audit.refit_gain):
            return self._luck
        gain = self.scale.difference(self.audit.refit_gain)
        effect = f"make up for {self.made_up}" if self.made_up else f"improve it by {gain}"
        return f"{self._luck} Refitting on all the examples should {effect}."

    @property
    def _luck(self) -> str:
        audit, n_candidates = self.audit, self.audit.results.n_candidates
        amount = self.scale.difference(abs(self.audit.gross_luck))
        if audit.rests_on_fresh:
            change = f"{amount} {'worse' if audit.luck > 0 else 'better'}"
            return f"On the fresh examples it did {'as well' if self.has_no_luck else change}."
        if n_candidates == 1:
            return "With one candidate nothing was selected, so there is no luck to take off."
        if self.has_no_luck:
            ending = "." if audit.is_adaptive else self._luck_ending
            return f"Next to none of its score is luck{ending}"
        about = "at least" if audit.at_most else "about"
        if self.scale.is_rate:
            return f"{capital(about)} {amount} of its score are luck{self._luck_ending}"
        return f"Luck flatters its score by {about} {amount}{self._luck_ending}"

    @property
    def _luck_ending(self) -> str:
        if self.audit.winner_is_best:
            return f": {self.tries}."
        return ". It did not score best, so its interval allows for any way of picking."

    @property
    def tries(self) -> str:
        if (descent := self.audit.descent) is not None:
            if self.audit.blocker or len(descent.candidates) < 3:
                return "the pick may have inherited some from earlier candidates"
            steps = counted(len(descent.candidates) - 1, "step")
            return f"it built up over {steps} of the search"
        worth = self.audit.effective_candidates
        tries = counted(round(worth), "independent try", "independent tries")
        if worth < 1.5 and not self.has_no_luck:
            tries = "little more than 1 independent try"
        return f"your {self.audit.results.n_candidates:,} candidates act like {tries}"

    @property
    def gain(self) -> str | None:
        gain = self.audit.gain
        if gain is None:
            return None
        if gain.verdict == "unknown":
            return f"{self.unfinished}, so its gain over {called(gain.baseline)} is unknown."
        verdict = self.gain_verdict(called(gain.baseline), called(gain.candidate, "Candidate"))
        return f"{verdict}: {self.gain_figures}."

    @property
    def unfinished(self) -> str:
        assert self.audit.gain is not None
        return f"{called(self.audit.gain.candidate, 'Candidate')} has too few results"

    @property
    def gain_figures(self) -> str:
        gain, scale = self.audit.gain, self.scale
        assert gain is not None
        limit = "at most " if self.audit.at_most else ""
        sense = "" if self.audit.results.greater_is_better else "; positive is better"
        seen, expected = scale.difference(gain.observed, "+"), scale.number(gain.estimate, "+")
        interval = f"{self.level} interval {scale.span(gain.interval, '+')}"
        return f"{seen} seen, {limit}{expected} expected ({interval}{sense})"

    def gain_verdict(self, baseline: str, challenger: str = "The best challenger") -> str:
        assert self.audit.gain is not None
        is_winner = self.audit.gain.candidate == self.audit.winner
        subject, whose = ("It", "Its") if is_winner else (challenger, f"{challenger}'s")
        sentence = _GAIN_VERDICTS[self.audit.gain.verdict]
        return sentence.format(subject=subject, whose=whose, baseline=baseline)

    @property
    def choice(self) -> ContendersText:
        return ContendersText(self.audit, self.scale)

    @property
    def units(self) -> str:
        return "examples" if self.audit.results.n_groups is None else "groups"

    @property
    def halves(self) -> str | None:
        if self.audit.was_diagnosed(NO_SPREAD) or self.audit.is_adaptive:
            return None
        margin = self.scale.round_difference(self.audit.split_margin)
        return (
            f"Picked on half of the {self.units}, the winner looks at least {margin} better than "
            f"on the other half in {share(self.audit.overfit_share)} of splits."
        )

    @property
    def cause(self) -> tuple[str, str]:
        """What holds the luck down, and what that means."""
        return _CAUSES[self.audit.why.verdict]

    @property
    def why(self) -> str | None:
        if self.audit.is_adaptive:
            return None
        why, scale = self.audit.why, self.scale
        cause = "{}: {}.".format(*self.cause)
        if why.verdict == "negligible":
            return cause
        subject = "It"
        if (
            scale.number(why.as_is) != scale.number(self.audit.gross_luck)
            or self.audit.fresh_examples
        ):
            subject = f"In the best score of the table it is {scale.difference(why.as_is)}. That"
        return (
            f"{cause} {subject} would be {scale.difference(why.without_similarity)} "
            f"without similarity, {scale.number(why.without_splitting)} if all were equally "
            f"good, and {scale.number(why.without_both)} with both changes."
        )

    @property
    def search(self) -> str | None:
        """Whether the second half of the search paid."""
        total = self.audit.results.n_candidates
        if total < 4 or total // 2 not in self.audit.progress:
            return None
        last = f"The last {total - total // 2:,} candidates"
        progress = self.progress_since(total // 2)
        if progress is None:
            return f"{last} did not beat the best of the first {total // 2:,}."
        return f"{last} improved the best score by {progress} on new examples."

    def progress_since(self, n_candidates: int) -> str | None:
        """How far the best score has come since so many were tried, and what will hold."""
        seen, kept = self.audit.progress[n_candidates]
        if seen <= 0:
            return None
        limit = "at most" if self.audit.at_most or self.audit.rests_on_fresh else "about"
        holds = f"{limit} {self.scale.number(kept)}"
        if self.scale.rounds_to_zero(kept):
            holds = "next to none"
        elif limit == "about" and self.scale.number(kept) == self.scale.number(seen):
            holds = "nearly all"
        return f"{self.scale.difference(seen)}, of which {holds} should hold"

    def check(self, held_out: Findings) -> str:
        """How the forecast compares with the winner's score on examples held out of the audit."""
        audit, scale, (low, high) = self.audit, self.scale, self.audit.interval
        return (
            f"The check: on {held_out.fresh_examples:,} examples held out of the search, "
            f"{called(audit.winner)} really scored {scale.score(held_out.estimate)}. That is "
            f"{'inside' if low <= held_out.estimate <= high else 'outside'} the interval, "
            f"{scale.difference(abs(held_out.estimate - audit.estimate))} from the estimate and "
            f"{scale.number(abs(held_out.luck))} from its score in the search."
        )

    def shortfall(self, interval: tuple[float, float]) -> str:
        """Why a required score or gain with this interval is not shown."""
        if self.audit.blocker:
            return self.audit.blocker
        gain = self.audit.gain
        if gain and gain.verdict == "unknown":
            return f"{self.unfinished}. Finish its run."
        whose = f" of {called(gain.candidate)}" if gain else ""
        return f"the {self.level} interval{whose} is {interval[0]:.4g} to {interval[1]:.4g}."

    @property
    def assumption(self) -> str:
        return self.audit.assumption
