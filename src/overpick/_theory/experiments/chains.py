"""Chains and nonchains: Figures 3 to 5, and the conclusions of section 4, of Vorontsov (2009)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._data.access import packed_errors
from overpick._data.results import Results
from overpick._theory import families
from overpick._theory.exact.closed import one_classifier
from overpick._theory.experiments.conclusion import Conclusion, formatted, judge
from overpick._theory.experiments.pairs import EPSILON, N_EXAMPLES
from overpick._theory.problem import OverfittingProblem
from overpick._theory.sampling import prefix_probabilities, splits_for
from overpick._util.seeds import Rng, generator

EASY, HARD = 10, 50  # errors of the first classifier
_CHAINS = {"split": families.split_chain, "nonsplit": families.nonsplit_chain}
_PATH_LENGTH = 400
_NOISE = 0.02  # of an average over families
_NEARLY_ALWAYS, _WELL_BELOW_ONE, _CONSIDERABLE = 0.95, 0.8, 0.75


class _Stage(NamedTuple):
    """Families differ mostly in their first classifiers, so many are short and few are long."""

    n_candidates: int
    n_families: int
    n_splits: int


_STAGES = (_Stage(100, 200, 400), _Stage(1000, 24, 500), _Stage(10_000, 4, 800))


@dataclass(frozen=True, eq=False)
class Growth:
    """Q of the first 1, 2, ... classifiers, averaged over random families of each kind."""

    probability: dict[str, NDArray[np.float64]]  # "split chain", "nonsplit nonchain" and so on
    coefficient: dict[str, NDArray[np.float64]]  # the same, over Q of the first classifier alone

    def at(self, kind: str, n_candidates: int = 0) -> float:
        """Q of so many classifiers; of all by default."""
        return float(self.probability[kind][n_candidates - 1])


@dataclass(frozen=True, eq=False)
class Chains:
    error_rates: dict[str, NDArray[np.float64]]  # along one chain of each kind
    growth: dict[int, Growth]  # by the errors of the first classifier
    conclusions: tuple[Conclusion, ...]


def run(rng: Rng = None) -> Chains:
    """Measure the four kinds of family on an easy and a hard problem."""
    random = generator(rng)
    error_rates: dict[str, NDArray[Any]] = {
        f"{kind} chain": 1 - chain(N_EXAMPLES, EASY, _PATH_LENGTH, rng=random).scores
        for kind, chain in _CHAINS.items()
    }
    growth = {m: _growth(m, random) for m in (EASY, HARD)}
    findings = (_levelling, _similarity, _splitting, _difficulty, _both)
    conclusions = (
        judge(f"Section 4, conclusion {number}", *finding(growth))
        for number, finding in enumerate(findings, 1)
    )
    return Chains(error_rates, growth, tuple(conclusions))


def _growth(n_errors: int, random: np.random.Generator) -> Growth:
    probability = {}
    for kind, chain in _CHAINS.items():
        stages = [_stage(chain, n_errors, stage, random) for stage in _STAGES]
        for name, curves in zip(("chain", "nonchain"), zip(*stages, strict=True), strict=True):
            probability[f"{kind} {name}"] = reduce(_continued, curves)
    single = float(one_classifier(N_EXAMPLES, n_errors, EPSILON))
    return Growth(probability, {kind: q / single for kind, q in probability.items()})


def _stage(
    make: Callable[..., Results], n_errors: int, stage: _Stage, random: np.random.Generator
) -> NDArray[np.float64]:
    """The mean curves of chains, and of their nonchains."""
    total = np.zeros((2, stage.n_candidates))
    for _ in range(stage.n_families):
        chain = make(N_EXAMPLES, n_errors, stage.n_candidates, rng=random)
        for curve, family in zip(total, (chain, families.nonchain(chain, rng=random)), strict=True):
            problem = OverfittingProblem.of(packed_errors(family), EPSILON)
            curve += prefix_probabilities(problem, splits_for(problem, stage.n_splits, random))[0]
    return total / stage.n_families


def _continued(curve: NDArray[np.float64], longer: NDArray[np.float64]) -> NDArray[np.float64]:
    """Extend a curve by the rate at which a longer, noisier one loses its good splits."""
    good = 1 - longer[len(curve) - 1 :]
    kept = good[1:] / good[0] if good[0] else np.zeros(len(good) - 1)
    return np.append(curve, 1 - (1 - curve[-1]) * kept)


_Findings = tuple[str, *tuple[tuple[bool, str], ...]]


def _levelling(growth: dict[int, Growth]) -> _Findings:
    def last_attained(m: int, name: str) -> int:
        lines = np.array([growth[m].coefficient[f"{kind} {name}"] for kind in _CHAINS])
        sizes = np.arange(1, lines.shape[1] + 1)
        return int(sizes.max(where=(lines >= 0.95 * sizes).any(axis=0), initial=1))

    rises = [
        each.at(kind) - each.at(kind, 1000) for each in growth.values() for kind in each.probability
    ]
    levels = [
        formatted((line[-1] for line in growth[m].coefficient.values()), ".1f") for m in growth
    ]
    chains, nonchains = ([last_attained(m, name) for m in growth] for name in ("chain", "nonchain"))
    return (
        "The effective number of classifiers levels off. Only in nonchains of fewer than 8 "
        "does it reach the actual number.",
        (
            max(rises) < _NOISE,
            f"The split chain, its nonchain, the nonsplit chain and its nonchain end at "
            f"{levels[0]} on the easy problem, and at {levels[1]} on the hard one.",
        ),
        (
            max(chains) == 1 and max(nonchains) < 8,
            f"On the two problems, nonchains count in full up to {formatted(nonchains, 'd')} "
            f"classifiers, and chains up to {formatted(chains, 'd')}.",
        ),
    )


def _similarity(growth: dict[int, Growth]) -> _Findings:
    pairs = [
        (each, f"{kind} chain", f"{kind} nonchain") for each in growth.values() for kind in _CHAINS
    ]
    chains = [each.at(chain, 30) for each, chain, _ in pairs]
    nonchains = [each.at(nonchain, 30) for each, _, nonchain in pairs]
    return (
        "In chains, the probability of overfitting grows much more slowly.",
        (
            max(np.divide(chains, nonchains)) < _CONSIDERABLE,
            f"With 30 classifiers it is {formatted(chains, '.2f')} in the split and nonsplit "
            "chains of the two problems, against "
            f"{formatted(nonchains, '.2f')} in their nonchains.",
        ),
    )


def _splitting(growth: dict[int, Growth]) -> _Findings:
    chains, nonchains = (
        [each.at(f"split {name}") for each in growth.values()] for name in ("chain", "nonchain")
    )
    nonsplit = [each.at("nonsplit chain", 500) for each in growth.values()]
    return (
        "Splitting keeps the probability well below 1, while nonsplit chains reach 1 within "
        "hundreds of classifiers.",
        (
            max(chains) < _WELL_BELOW_ONE,
            f"On the easy and the hard problem, split chains end at {formatted(chains, '.2f')}.",
        ),
        (
            max(nonchains) < _WELL_BELOW_ONE,
            f"Split nonchains end at {formatted(nonchains, '.2f')}.",
        ),
        (
            min(nonsplit) > _NEARLY_ALWAYS,
            f"Nonsplit chains are at {formatted(nonsplit, '.2f')} after 500 classifiers.",
        ),
    )


def _difficulty(growth: dict[int, Growth]) -> _Findings:
    easy, hard = (
        each.at("nonsplit chain", 1000) / each.at("split chain", 1000) for each in growth.values()
    )
    return (
        "Splitting helps less on a hard problem than on an easy one.",
        (
            hard < easy,
            f"In a chain of 1,000 it divides the probability by {easy:.1f} on the easy problem, "
            f"and by {hard:.1f} on the hard one.",
        ),
    )


def _both(growth: dict[int, Growth]) -> _Findings:
    def finding(problem: str, each: Growth) -> tuple[bool, str]:
        kinds = ("nonsplit nonchain", "nonsplit chain", "split nonchain", "split chain")
        neither, chain, split, both = map(each.at, kinds)
        return (
            both < _CONSIDERABLE * neither < min(chain, split),
            f"On the {problem} problem it ends at {neither:.2f} with neither, {chain:.2f} with "
            f"similarity alone, {split:.2f} with splitting alone and {both:.2f} with both.",
        )

    return (
        "In a large set, only splitting and similarity together lower the probability much.",
        finding("hard", growth[HARD]),
        finding("easy", growth[EASY]),
    )
