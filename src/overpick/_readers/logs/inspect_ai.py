"""Inspect: `.eval` archives and `.json` logs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from overpick._readers import cells, vocabulary
from overpick._readers.files import documents
from overpick._readers.files.archive import Archive
from overpick._readers.files.source import Source
from overpick._readers.logs.runs import (
    Collector,
    Run,
    Sample,
    choice_phrase,
)
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, digest, listed, quoted
from overpick._readers.table import Table
from overpick._util.errors import InputError
from overpick._util.text import counted

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_HEADERS = ("header.json", "_journal/start.json")  # the second is all that an unfinished log has
_KIND = "an Inspect log"
_SUMMARISED = 800  # characters of an input that are sure to be in its summary too

Scored = tuple[Sample, dict[str, Any]]  # with each scorer's value


@dataclass
class Log:
    run: Run
    task: str
    status: str
    n_planned: int
    samples: list[Scored]
    reduced: dict[str, dict[str, Any]]  # scorer, then id: where epochs are not reduced by the mean

    @property
    def is_scored(self) -> bool:
        return any(values for _, values in self.samples)


def is_log(content: Any) -> bool:
    return (
        isinstance(content, dict) and isinstance(content.get("eval"), dict) and "version" in content
    )


def is_archive(archive: Archive) -> bool:
    return any(name in archive.members for name in _HEADERS)


def log_of_archive(archive: Archive) -> Log:
    def member(name: str) -> Any:
        return documents.parsed(archive.read(name), archive.place(name))

    header = member(next(name for name in _HEADERS if name in archive.members))
    with documents.laid_out_as(_KIND, archive.source.name):
        # Summaries are far quicker to read, but older ones and those of large scores lack values.
        samples = member("summaries.json") if "summaries.json" in archive.members else []
        files = [
            name for name in archive.members if name.startswith("samples/") and name[-1] != "/"
        ]
        if len(samples) < len(files) or not all(map(_is_complete, samples)):
            samples = map(member, files) if files else samples
        if _reducer(header) != "mean" and "reductions.json" in archive.members:
            header["reductions"] = member("reductions.json")
        return log_of({**header, "samples": samples}, archive.source)


def _is_complete(summary: dict[str, Any]) -> bool:
    scores = summary.get("scores") or {}
    return bool(summary.get("error")) or (
        bool(scores) and not any("removed" in str(s.get("value")) for s in scores.values())
    )


def log_of(content: dict[str, Any], source: Source) -> Log:
    """Keep what an audit needs, and let go of the transcripts."""
    with documents.laid_out_as(_KIND, source.name):
        spec = content["eval"]
        task = str(spec["task"])
        latest = {
            (str(s["id"]), s.get("epoch")): _scored(s, task) for s in content.get("samples") or ()
        }
        arguments = {**(spec.get("task_args") or {}), **(spec.get("model_args") or {})}
        settings = {
            "solver": spec.get("solver"),
            **(spec.get("model_generate_config") or {}),
            **(spec.get("solver_args") or {}),
            **arguments,
        }
        return Log(
            run=Run(str(spec["model"]), source, str(spec.get("created", "")), settings),
            task=task,
            status=str(content.get("status", "started")),
            n_planned=int((content.get("results") or {}).get("total_samples") or 0),
            samples=[latest[key] for key in sorted(latest, key=lambda key: key[1] or 0)],
            reduced=_reduced(content),
        )


def _reduced(content: dict[str, Any]) -> dict[str, dict[str, Any]]:
    reduced: dict[str, dict[str, Any]] = {}
    for reduction in (content.get("reductions") or ()) if _reducer(content) != "mean" else ():
        for sample in reduction["samples"]:
            for scorer, value in _parts(reduction["scorer"], sample["value"]):
                reduced.setdefault(scorer, {}).setdefault(str(sample["sample_id"]), value)
    return reduced


def _reducer(header: dict[str, Any]) -> str:
    return str(((header["eval"].get("config") or {}).get("epochs_reducer") or ["mean"])[0])


def _scored(sample: dict[str, Any], task: str) -> Scored:
    question = sample.get("input")
    if isinstance(question, list):
        question = question[-1].get("content") if question else ""
    content = (hash(str(question)[:200]), hash(str(sample.get("target"))[:200]))
    metadata = (sample.get("metadata") or {}).items()
    facts = {key: value for key, value in metadata if isinstance(value, str | int | float)}
    values: dict[str, Any] = {}
    for scorer, score in (sample.get("scores") or {}).items():
        values.update(_parts(scorer, score.get("value")))
    text = " ".join(str(question or "").split())[:_SUMMARISED]
    return Sample(
        str(sample["id"]), content, {**facts, "task": task}, text and digest(text)
    ), values


def _parts(scorer: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from ((f"{scorer}.{key}", part) for key, part in value.items())
    else:
        yield scorer, value


def read_inspect(logs: Sequence[Log], options: ReadOptions) -> Table:
    """Make a candidate of each log."""
    collector = Collector(options)
    collector.choose_tasks((log.task for log in logs), logs[0].run.place)
    logs, left_out = _without_false_starts([log for log in logs if log.task in collector.tasks])
    scorers = _common_scorers([log for log in logs if log.is_scored])
    wanted = options.scorer or options.metric or scorers[0]
    scorer = chosen(wanted, scorers, "--scorer", logs[0].run.place)
    choice = choice_phrase("scorer", scorer, scorers)
    collector.notes += [f"Inspect logs: {collector.task_phrase}, {choice}.", *left_out]
    for log in sorted(logs, key=lambda log: (log.run.folder, log.run.time)):
        _add(log, collector.start(log.run, [log.task]), collector, scorer)
    if scorer in vocabulary.LIKE_LOSS and not options.states_direction:
        raise InputError(
            f"The scorer {quoted(scorer)} may be better when lower. Pass --lower-is-better or "
            "--higher-is-better."
        )
    return collector.table()


def _common_scorers(logs: Sequence[Log]) -> list[str]:
    offers = [dict.fromkeys(name for _, values in log.samples for name in values) for log in logs]
    if common := [name for name in offers[0] if all(name in offer for offer in offers)]:
        return common
    scorers = listed(dict.fromkeys(name for offer in offers for name in offer))
    raise InputError(f"The logs have no scorer in common: {scorers}. Pass logs scored alike.")


def _without_false_starts(logs: Sequence[Log]) -> tuple[list[Log], list[str]]:
    """Leave out a log without scores only if it was run again: a crash must not go unseen."""

    def attempt(log: Log) -> tuple[object, ...]:
        return log.task, log.run.name, log.run.folder, log.run.source.named

    scored = {attempt(log) for log in logs if log.is_scored}
    if not scored:
        log = logs[0]
        fix = (
            "Score it with `inspect score`" if log.samples else "Run it again, with samples logged"
        )
        state = "" if log.status == "success" else f" (the run {_ending(log)})"
        raise InputError(f"{log.run.place} has no scored samples{state}. {fix}.")
    kept, notes = [], []
    for log in logs:
        if log.is_scored or attempt(log) not in scored:
            kept.append(log)
        else:
            notes.append(f"Left out {log.run.place}, which has no scored samples.")
    return kept, notes


def _ending(log: Log) -> str:
    return {"cancelled": "was cancelled", "error": "ended in an error"}.get(
        log.status, "is unfinished"
    )


def _add(log: Log, run: Run, collector: Collector, scorer: str) -> None:
    name, n_unscored = quoted(run.name), 0
    prefix, reduced = collector.prefix(log.task), log.reduced.get(scorer, {})
    for sample, values in log.samples:
        score = _number(reduced.get(sample.id, values.get(scorer)), sample, log)
        n_unscored += math.isnan(score)
        collector.add(run, sample._replace(id=prefix + sample.id), score)
    n_samples = counted(len(log.samples), "sample")
    if not log.is_scored:
        collector.notes.append(f"{name} comes from {log.run.place}, which has no scored samples.")
    elif log.status != "success":
        collector.notes.append(f"The run of {name} {_ending(log)}: its log has {n_samples}.")
    elif len(log.samples) < log.n_planned:
        collector.notes.append(f"The log of {name} has only {n_samples} of {log.n_planned:,}.")
    if reduced:
        collector.notes.append(
            f"The epochs of {name} are reduced as its log says, not by the mean."
        )
    if n_unscored:
        collector.notes.append(
            f"{name} has no score for {n_unscored:,} of {n_samples}; like Inspect, its score "
            "leaves them out."
        )


def _number(value: Any, sample: Sample, log: Log) -> float:
    if value is None:
        return math.nan
    number = _GRADES.get(value) if isinstance(value, str) else None
    if number is None and not isinstance(value, list | dict):
        number = cells.meaning(str(value), ".")
    if number is None:
        raise InputError(
            f"{log.run.place}, sample {quoted(sample.id)}: the score {quoted(str(value))} is not "
            "a number or one of C, P, I and N. Choose another scorer with --scorer."
        )
    return number
