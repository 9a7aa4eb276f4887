"""A plan's findings as sentences: the one wording that every output shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from overpick._audit.planning import PlanFigures
from overpick._report.number_format import Scale
from overpick._util.errors import option
from overpick._util.text import counted

_BASES = {
    "pilot": "This scales the pilot's noise, so it is rough far from the pilot's size. It assumes "
    "that no candidate was built from the pilot's results.",
    "spread": "This assumes equally noisy candidates whose true scores are normally spread.",
    "worst case": "These are worst cases. Give the spread of true scores ({spread}), or a pilot "
    "table, to learn whether examples or trials buy more.",
}


@dataclass(frozen=True)
class PlanText:
    HEADER: ClassVar = ("examples", "luck", "cost of a wrong pick")

    plan: PlanFigures

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.plan.metric, max(self.plan.luck, self.plan.cost))

    def title(self, scale: Scale) -> str:
        """Luck that is too small to show on this scale counts as none."""
        plan = self.plan
        if scale.rounds_to_zero(plan.luck / 2):
            return "There is next to no luck for more examples to remove"
        later = plan.luck_at_sizes[plan.sizes.searchsorted(4 * plan.n_examples)]
        return (
            f"Four times the examples would cut the typical luck from {scale.number(plan.luck)} "
            f"to {scale.difference(later)}"
        )

    @property
    def now(self) -> str:
        plan, scale = self.plan, self.scale
        limit = "up to" if plan.basis == "worst case" else "about"
        return (
            f"Picking the best of {counted(plan.n_candidates, 'candidate')} on {plan.n_examples:,} "
            f"examples brings {limit} {scale.difference(plan.luck)} of luck, and a pick that "
            f"trails the true best by {limit} {scale.difference(plan.cost)} on average."
        )

    @property
    def needs(self) -> list[str]:
        plan = self.plan
        goals = [
            ("luck", plan.target_luck, plan.examples_for_luck),
            ("the cost of a wrong pick", plan.target_cost, plan.examples_for_cost),
        ]
        return [
            _need(f"{what} under {self.scale.round_difference(target)}", examples, plan.n_examples)
            for what, target, examples in goals
            if target is not None
        ]

    @property
    def better_buy(self) -> str | None:
        plan = self.plan
        if plan.gain_from_examples is None or plan.gain_from_trials is None:
            is_short = plan.basis == "pilot"
            return (
                "With so few candidates, it is unknown whether more trials pay."
                if is_short
                else None
            )
        if plan.better_buy == "neither":
            return (
                "Neither more examples nor more trials of this kind would find a better candidate."
            )
        gains = [(plan.gain_from_examples, "examples"), (plan.gain_from_trials, "trials")]
        (most, better), (least, worse) = gains if plan.better_buy == "examples" else gains[::-1]
        finer = Scale.of(plan.metric, most)
        return (
            f"More {better} are the better buy: the pick's true score gains about "
            f"{finer.difference(most)} from twice the {better}, and {finer.number(least)} from "
            f"twice the {worse}."
        )

    @property
    def rows(self) -> list[list[str]]:
        plan, number = self.plan, self.scale.number
        doublings = slice(plan.sizes.searchsorted(plan.n_examples) % 2, None, 2)
        lines = (plan.sizes, plan.luck_at_sizes, plan.cost_at_sizes)
        curve = zip(*(line[doublings] for line in lines), strict=True)
        return [[f"{size:,}", number(luck), number(cost)] for size, luck, cost in curve]

    @property
    def basis(self) -> str:
        return _BASES[self.plan.basis].format(spread=option("spread"))


def _need(goal: str, examples: int | None, present: int) -> str:
    if examples is None:
        return f"Not even a billion examples would bring {goal}."
    if examples <= 2:
        return f"Any number of examples keeps {goal}."
    enough = "You have enough: " if examples <= present else ""
    return f"{enough}{examples:,} examples bring {goal}."
