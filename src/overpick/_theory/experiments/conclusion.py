"""A published claim, judged by computed evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Conclusion:
    """What a source concludes, what we measured, and whether the two agree."""

    source: str
    claim: str
    verdict: Literal["holds", "holds in part", "fails"]
    evidence: str


def judge(source: str, claim: str, *findings: tuple[bool, str]) -> Conclusion:
    """Judge a claim by its findings: whether each part of it is true, and a sentence of figures."""
    true = [is_true for is_true, _ in findings]
    evidence = " ".join(sentence for _, sentence in findings)
    if all(true):
        return Conclusion(source, claim, "holds", evidence)
    return Conclusion(source, claim, "holds in part" if any(true) else "fails", evidence)


def formatted(numbers: Iterable[float], form: str) -> str:
    """Write numbers for a sentence: "1, 2 and 3"."""
    *others, last = (format(number, form) for number in numbers)
    return f"{', '.join(others)} and {last}" if others else last
