"""Refusals that say how to go on: each plausible reading, as the options that choose it."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from overpick._util.errors import InputError, option


class _Options(Protocol):
    def plus(self, more: Mapping[str, Any]) -> Self: ...
    def beyond(self, fewer: Any) -> dict[str, Any]: ...


Options = TypeVar("Options", bound=_Options)
Outcome = TypeVar("Outcome")

_MOST_SHOWN, _MOST_TRIED = 16, 80


class Answer(NamedTuple):
    meaning: str
    options: Mapping[str, Any]


def answer(meaning: str, **options: Any) -> Answer:
    return Answer(meaning, options)


class AmbiguousError(InputError):
    """The files can be read in several ways, of which `answers` has the likeliest first."""

    def __init__(self, question: str, answers: Iterable[Answer]) -> None:
        self.question, self.answers = question, list(answers)
        super().__init__(question, self.answers)

    def __str__(self) -> str:
        lines = (
            f"\n  {', '.join(option(*pair) for pair in one.options.items())}  # {one.meaning}"
            for one in self.answers
        )
        return self.question + (" Add one of these:" if self.answers else "") + "".join(lines)


class NoExamplesError(AmbiguousError):
    """A table seems to hold no result for each example. In a folder it may be a summary."""


class InapplicableError(InputError):
    """An option names something that these files lack."""

    def __init__(self, message: str, keyword: str = "") -> None:
        super().__init__(message)
        self.keyword = keyword


def settled(attempt: Callable[[Options], Outcome], options: Options) -> Outcome:
    """Return what `attempt` does; or offer the readings that it was seen to accept.

    An answer that leads to another question is extended, so that each reading settles everything.
    """
    try:
        return attempt(options)
    except AmbiguousError as error:
        first = error
    order, failures = count(), list[str]()
    waiting = [(rank, next(order), options, "", one) for rank, one in enumerate(first.answers)]
    readings: dict[Options, Answer] = {}
    for _ in range(_MOST_TRIED):
        if not waiting or len(readings) == _MOST_SHOWN:
            break
        cost, _, before, said, one = heapq.heappop(waiting)
        try:
            attempt(after := before.plus(one.options))
            readings.setdefault(after, Answer(said + one.meaning, after.beyond(options)))
        except AmbiguousError as error:
            failures.append(error.question)
            for rank, more in enumerate(error.answers if after != before else (), cost):
                heapq.heappush(waiting, (rank, next(order), after, f"{said}{one.meaning}; ", more))
        except InputError as error:
            failures.append(str(error))
    obstacle = [] if readings else [text for text in failures if text != first.question][:1]
    raise AmbiguousError(" ".join([first.question, *obstacle]), readings.values())
