"""Lays the runs of one tool out as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._readers.logs import choices
from overpick._readers.logs.candidates import candidates_of, names_of
from overpick._readers.logs.examples import Examples, complete
from overpick._readers.logs.runs import Run, Tool, by_task
from overpick._readers.logs.totals import tool_weights
from overpick._readers.naming import placed
from overpick._readers.options import ReadOptions, Role
from overpick._readers.phrases import quoted, told_apart
from overpick._readers.questions import AmbiguousError
from overpick._readers.repeats import Entries, pivot
from overpick._readers.table import Table, coverage, kind_of
from overpick._readers.tables.roles import REPOSITORY


def table_of_runs(tool: Tool, runs: Sequence[Run], options: ReadOptions) -> Table:
    """Return the candidates in order of time, with a row for each example, run and repeat."""
    keyword = "scorer" if "scorer" in tool.options else "metric"
    metric, tasks = choices.metric_of(runs, options, keyword), by_task(runs)
    scope = f"{len(tasks):,} tasks" if len(tasks) > 1 else f"task {quoted(runs[0].task)}"
    choice = choices.choice_phrase(keyword, metric, choices.metrics_of(runs))
    notes = [f"{tool.name} logs: {', '.join([scope, choice] if runs[0].task else [choice])}."]
    if len(tasks) > 1 and not (options.task or options.tasks_as_candidates):
        choices.check_tasks_differ(runs)
    for same in tasks:
        complete(same, metric)
    candidates = candidates_of(runs, tasks_apart=options.tasks_as_candidates)
    runs = [run for own in candidates.values() for run in own]
    examples = Examples(runs, options)
    facts = _facts(tool, examples, metric, options, notes)
    covered = [np.concatenate([examples.numbers[r] for r in own]) for own in candidates.values()]
    placement = placed(names_of([*candidates]), [run.source.named for run in candidates], covered)
    names = told_apart([placement.names[first] for first in placement.firsts])
    entries = Entries(
        np.concatenate([run.rows.of(metric) for run in runs]),
        np.concatenate(covered),
        np.repeat(placement.candidates, lengths := [*map(len, covered)]),
        np.repeat(placement.runs, lengths) if any(placement.runs) else None,
    )
    rows = pivot(runs[0].place, entries, len(names), are_predictions=False)
    ways = {"unstated" if run.parts and examples.pools_tasks else run.weighting for run in runs}
    table = Table(
        values=rows.values,
        names=names,
        examples=np.array(list(examples.seen), object)[rows.examples].tolist(),
        facts={role: fact[rows.examples] for role, fact in facts.items()} | {"runs": rows.runs},
        contents={sample.digest for _, sample, _ in examples.seen.values()} - {""},
        kind=kind_of(entries.values, is_loss=choices.is_loss(runs, metric, options)),
        task_weighting=runs[0].weighting if ways == {runs[0].weighting} else "unstated",
        parents=_lineage(
            {r: names[i] for r, i in zip(candidates, placement.candidates, strict=True)}
        ),
    )
    if (
        "task" in facts
        and table.task_weighting == "macro"
        and not (options.macro or options.pooled)
    ):
        notes.append(f"Each {runs[0].parts or 'task'} counts equally, as in {tool.name}.")
    notes += (note for run in runs for note in run.notes)
    if any(len(np.unique(numbers)) < len(numbers) for numbers in covered):
        notes.append("Repeats of an example are averaged.")
    return table.noting(*notes, *coverage(table, rows.examples))


def _lineage(names: Mapping[Run, str]) -> dict[str, list[str]] | None:
    known = {(run.source, run.name): name for run, name in names.items()}
    return {names[r]: [known[r.source, p] for p in r.parents] for r in names if r.parents} or None


def _facts(
    tool: Tool, examples: Examples, metric: str, options: ReadOptions, notes: list[str]
) -> dict[Role, NDArray[Any]]:
    """What the logs declare about each example, unless an option says otherwise."""
    facts: dict[Role, NDArray[Any]] = {}
    _, sample, run = next(iter(examples.seen.values()))
    if (part := "task" if examples.pools_tasks else run.parts) and part != options.group:
        facts["task"] = examples.fact("task", part)
    try:
        weights = tool_weights(tool, examples, metric)
    except AmbiguousError:
        if not options.pooled:
            raise
        weights = None
        notes.append(f"As asked, scores are plain means. They are not what {tool.name} reports.")
    if weights is not None and options.weights is None and not options.pooled:
        facts["weights"] = weights
        notes.append(f"Examples are weighted as in {tool.name}.")
    if options.group is None and (declared := [r.cluster for r in examples.numbers if r.cluster]):
        facts["group"] = examples.clusters()
        notes.append(f"Each example's {quoted(declared[0])} gives the group, as the log declares.")
    for role, name in options.roles.items():
        if (role, name) != ("group", REPOSITORY) or name in sample.facts:  # or else its id has it
            facts[role] = examples.fact(role, name)
            notes.append(f"Each example's {quoted(name)} gives the {role}.")
    return facts
