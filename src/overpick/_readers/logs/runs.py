"""What the logs of all tools come down to: runs, which become the candidates of a table."""

import math
import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._readers import cells, vocabulary
from overpick._readers.files.source import Source, short_names
from overpick._readers.naming import placed
from overpick._readers.options import ReadOptions, Role
from overpick._readers.phrases import detailed, listed, quoted, told_apart
from overpick._readers.repeats import Entries, pivot
from overpick._readers.sheet import Column, Sheet
from overpick._readers.table import Table, coverage, kind_of
from overpick._readers.tables.dates import times_of
from overpick._readers.tables.roles import REPOSITORY, matches
from overpick._util.errors import InputError


class Sample(NamedTuple):
    """What a log says about an example, apart from its score."""

    id: str
    content: tuple[object, ...] = ()  # logs disagree about the example if every part differs
    facts: Mapping[str, Any] = {}  # what --group and the like may name
    digest: str = ""  # of what the example says, whatever the run or prompt


@dataclass(eq=False)
class Run:
    """One candidate's scores. A sample may come several times, and NaN is a score not given."""

    name: str
    source: Source
    time: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # they name runs of one model
    tasks: set[str] = field(default_factory=set)
    rows: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    @property
    def place(self) -> str:
        return self.source.name

    @property
    def folder(self) -> Path:
        return self.source.path.absolute().parent

    def is_continued_by(self, other: "Run") -> bool:
        """Whether the two are one model under one given name, with no setting that differs."""
        shared = self.settings.keys() & other.settings.keys()
        given = {run.source.named and run.source.named.name for run in (self, other)}
        is_alike = all(self.settings[key] == other.settings[key] for key in shared)
        return self.name == other.name and len(given) == 1 and is_alike


class Collector:
    """Gathers runs, holding each example only once."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.runs: list[Run] = []
        self.notes: list[str] = []
        self.tasks: list[str] = []
        self._seen: dict[str, tuple[int, tuple[object, ...], str]] = {}
        self.asked = options.roles
        self._facts: dict[Role, list[Any]] = {}
        self._contents: set[str] = set()

    def choose_tasks(self, tasks: Iterable[str], place: str) -> None:
        """Take the tasks that --task asks for, or the only one. Several become strata."""
        found, patterns = list(dict.fromkeys(tasks)), self.options.task
        for pattern in patterns:
            if not any(_is_task(task, [pattern]) for task in found):
                choices = listed(found, 20)
                raise InputError(f"{place} has no task {quoted(pattern)}. Choose from {choices}.")
        if len(found) > 1 and not (patterns or self.options.tasks_as_candidates):
            raise InputError(
                f"The logs hold {len(found):,} tasks: {listed(found, 20)}. Choose one with --task, "
                "or pool several with a pattern such as --task '*'. If they are different prompts "
                "for the same examples, pass --tasks-as-candidates."
            )
        self.tasks = [task for task in found if not patterns or _is_task(task, patterns)]
        if self._pools_tasks and "task" not in self.asked.values():
            self.asked.setdefault("task", "task")

    @property
    def _pools_tasks(self) -> bool:
        return len(self.tasks) > 1 and not self.options.tasks_as_candidates

    @property
    def task_phrase(self) -> str:
        if len(self.tasks) == 1:
            return f"task {quoted(self.tasks[0])}"
        use = "pooled, each example counting the same" if self._pools_tasks else "as candidates"
        return f"{len(self.tasks):,} tasks {use}"

    def prefix(self, task: str) -> str:
        """What goes before a task's ids, to tell them from those of other tasks."""
        return f"{task}/" * self._pools_tasks

    def start(self, run: Run, tasks: Sequence[str] = ()) -> Run:
        """Return the run to add to: `run`, or the nearest that did other tasks the same way."""
        if self.options.tasks_as_candidates:
            run.name += f" / {tasks[0]}"
        pool = self.runs if self._pools_tasks else ()
        if alike := [
            one for one in pool if one.is_continued_by(run) and one.tasks.isdisjoint(tasks)
        ]:
            folder = run.folder.parts
            run = max(alike, key=lambda one: len(os.path.commonprefix([one.folder.parts, folder])))  # noqa: RUF071
        else:
            self.runs.append(run)
        run.tasks.update(tasks)
        return run

    def add(self, run: Run, sample: Sample, score: float) -> None:
        if sample.id not in self._seen:
            self._seen[sample.id] = len(self._seen), sample.content, run.place
            self._note_facts(run, sample)
            self._contents.add(sample.digest)
        row, content, place = self._seen[sample.id]
        is_comparable = content and sample.content and not self.options.trust_ids
        if is_comparable and all(map(operator.ne, content, sample.content)):
            raise InputError(
                f"{run.place} and {place} did not see the same examples: {quoted(sample.id)} has "
                "other content in each. Pass runs on the same data; or if only the wording "
                "differs, pass --trust-ids."
            )
        if math.isinf(score):
            raise InputError(f"{run.place}: the score of {quoted(sample.id)} is infinite. Mend it.")
        run.rows.append(row)
        run.scores.append(score)

    def _note_facts(self, run: Run, sample: Sample) -> None:
        for role, name in self.asked.items():
            fact = sample.facts.get(name)
            if fact is None and (role, name) == ("group", REPOSITORY):
                continue
            if fact is None or (role == "weights" and not isinstance(fact, int | float)):
                raise InputError(
                    f"{run.place}: example {quoted(sample.id)} has no usable {quoted(name)} for "
                    f"--{role}. It has {listed(sample.facts, 20) or 'nothing to choose from'}."
                )
            self._facts.setdefault(role, []).append(
                fact if role == "weights" else cells.spelled(fact)
            )

    def table(self, *, is_loss: bool = False) -> Table:
        """Return the candidates in order of time, with a row for each example, run and repeat."""
        runs = sorted(self.runs, key=lambda run: run.time)
        if not self._seen:
            raise InputError(f"{runs[0].place} has no results. Run the evaluation again.")
        covered = [np.array(run.rows, np.intp) for run in runs]
        placement = placed(_names(runs), [run.source.named for run in runs], covered)
        names = told_apart([placement.names[first] for first in placement.firsts])
        lengths = [len(run.rows) for run in runs]
        entries = Entries(
            np.concatenate([run.scores for run in runs]),
            np.concatenate(covered),
            np.repeat(placement.candidates, lengths),
            np.repeat(placement.runs, lengths) if any(placement.runs) else None,
        )
        rows = pivot(runs[0].place, entries, len(names), are_predictions=False)
        facts = {role: self._fact(role, runs[0].place)[rows.examples] for role in self._facts}
        table = Table(
            values=rows.values,
            names=names,
            examples=np.array(list(self._seen), object)[rows.examples].tolist(),
            facts={**facts, "runs": rows.runs},
            contents=self._contents - {""},
            kind=kind_of(entries.values, is_loss=is_loss),
        )
        notes = [f"Each example's {quoted(self.asked[r])} gives the {r}." for r in self._facts]
        if any(len(set(run.rows)) < len(run.rows) for run in runs):
            notes.append("Repeats of an example are averaged.")
        return table.noting(*self.notes, *notes, *coverage(table, rows.examples))

    def _fact(self, role: Role, place: str) -> NDArray[Any]:
        if role != "time":
            return np.array(self._facts[role], object)
        column, ids = Column.of(self.asked[role], self._facts[role]), list(self._seen)
        return times_of(
            Sheet(place, [column], lambda row: f"{place}, example {quoted(ids[row])}"), column
        )


def _names(runs: Sequence[Run]) -> list[str]:
    """Tell runs of one model apart, among those that one NAME=PATH or no name was given to."""
    names: dict[Run, str] = {}
    for named, group in _grouped(runs, lambda run: run.source.named).items():
        own = [run.name for run in group]
        if named is None:
            times, places = [run.time[:19] for run in group], [run.place for run in group]
            own = told_apart(_by_folder(group), own, _settings(group), times, places)
            names.update(zip(group, own, strict=True))
            continue
        # Reruns keep one name, which makes them runs. Namesakes within a file are no reruns.
        names.update(zip(group, detailed(own, _settings(group, but=vocabulary.SEED)), strict=True))
        for same in _grouped(group, lambda run: run.place).values():
            names.update(zip(same, told_apart([names[run] for run in same]), strict=True))
    return [names[run] for run in runs]


def _grouped(runs: Sequence[Run], key: Callable[[Run], object]) -> dict[object, list[Run]]:
    groups: dict[object, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def _by_folder(runs: Sequence[Run]) -> list[str]:
    """Name the runs of one model after their folders, if these differ."""
    names = {run: run.name for run in runs}
    for same in _grouped(runs, lambda run: run.name).values():
        if len({run.folder for run in same}) > 1:
            folders = short_names([Path(f"{run.folder}.suffix") for run in same])
            names.update(zip(same, folders, strict=True))
    return list(names.values())


def _settings(runs: Sequence[Run], but: vocabulary.Names | tuple[()] = ()) -> list[str]:
    """Spell the settings in which each run differs from others of its model."""
    differing = {
        name: [key for key in _differing([run.settings for run in same]) if key not in but]
        for name, same in _grouped(runs, lambda run: run.name).items()
    }
    return [
        ", ".join(f"{key}={run.settings.get(key)}"[:60] for key in differing[run.name][:3])
        for run in runs
    ]


def _differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = dict.fromkeys(
        key for one in settings for key, value in one.items() if _is_public(key, value)
    )
    return [key for key in keys if len({str(one.get(key)) for one in settings}) > 1]


def _is_public(key: str, value: Any) -> bool:
    """Whether a setting can be shown. An object may hold a credential under any key."""
    return key not in vocabulary.SECRET and not isinstance(value, dict | list)


def _is_task(task: str, patterns: Sequence[str]) -> bool:
    return matches(task, patterns) or matches(task.rpartition("/")[2], patterns)


def choice_phrase(flag: str, taken: str, choices: Iterable[str]) -> str:
    """Name a choice, and the others that its flag could make."""
    others = [choice for choice in choices if choice != taken]
    return f"{flag} {quoted(taken)}" + (
        f" (--{flag} also takes {listed(others)})" if others else ""
    )
