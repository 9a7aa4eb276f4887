"""promptfoo: the JSON of `promptfoo eval -o`, versions 1 to 3."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from overpick._readers.files import documents
from overpick._readers.files.source import Source
from overpick._readers.logs.runs import Collector, Run, Sample, choice_phrase
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import abridged, chosen, digest
from overpick._readers.table import Table
from overpick._util.errors import InputError
from overpick._util.text import counted

_PROVIDER_ERROR = 2  # a failureReason
_LONGEST_LABEL = 60


class _Row(NamedTuple):
    run: Run
    test: str  # what the test is made of: its index changes with --repeat and between files
    digest: str
    variables: dict[str, Any]
    scores: dict[str, Any]


@dataclass
class Log:
    runs: list[Run]
    rows: list[_Row]
    n_errors: int


def _body(content: Any) -> Any:
    is_wrapped = isinstance(content, dict) and isinstance(content.get("results"), dict)
    return content["results"] if is_wrapped else content


def is_log(content: Any) -> bool:
    body = _body(content)
    return isinstance(body, dict) and "version" in body and isinstance(body.get("results"), list)


def log_of(content: dict[str, Any], source: Source) -> Log:
    body, place = _body(content), source.name
    runs: dict[Any, Run] = {}
    rows = []
    with documents.laid_out_as("promptfoo output", place):
        for row in sorted(body["results"], key=lambda row: row.get("testIdx", 0)):
            labels = _labels(row)
            key = row.get("promptIdx", labels)
            if key not in runs:
                name = " / ".join(
                    " ".join(text.split())[:_LONGEST_LABEL] for text in labels if text
                )
                runs[key] = Run(name, source, str(body.get("timestamp", "")))
            rows.append(_row(runs[key], row))
        _check_whole(body, len(runs), place)
        n_errors = sum(row.get("failureReason") == _PROVIDER_ERROR for row in body["results"])
    order = sorted(runs) if all(isinstance(key, int) for key in runs) else list(runs)
    return Log([runs[key] for key in order], rows, n_errors)


def _labels(row: dict[str, Any]) -> tuple[str, str]:
    provider, prompt = row.get("provider") or {}, row.get("prompt") or {}
    return (
        str(provider.get("label") or provider.get("id") or ""),
        str(prompt.get("label") or prompt.get("display") or prompt.get("raw") or ""),
    )


def _check_whole(body: dict[str, Any], n_runs: int, place: str) -> None:
    stats = body.get("stats") or {}
    n_stated = sum(stats.get(outcome) or 0 for outcome in ("successes", "failures"))
    if len(body["results"]) < max(1, n_stated):
        raise InputError(
            f"{place} is cut off or empty: it has {counted(len(body['results']), 'result')}, and "
            f"its totals count {n_stated:,}. Run promptfoo eval again."
        )
    if n_runs < len(body.get("table", {}).get("head", {}).get("prompts", ())):
        raise InputError(
            f"{place} has providers or prompts that its rows do not tell apart. Give each a label "
            "of its own, and run promptfoo eval again."
        )


def _row(run: Run, row: dict[str, Any]) -> _Row:
    case = row.get("testCase") or {}
    # The test's own variables: those of the row may have gained a session id or a repeat number.
    variables = case.get("vars") or row.get("vars") or {}
    checks = [(check.get("type"), check.get("value")) for check in case.get("assert") or ()]
    test = json.dumps(
        [variables or case.get("description"), checks], sort_keys=True, ensure_ascii=False
    )
    scores = {"success": bool(row["success"]), "score": row.get("score")}
    facts = {**(case.get("metadata") or {}), **variables}
    content = digest(json.dumps(variables, sort_keys=True)) if variables else ""
    return _Row(run, test, content, facts, scores | (row.get("namedScores") or {}) | scores)


def read_promptfoo(logs: Sequence[Log], options: ReadOptions) -> Table:
    """Make a candidate of each pair of provider and prompt."""
    collector = Collector(options)
    rows = [row for log in logs for row in log.rows]
    for run in (run for log in logs for run in log.runs):
        collector.start(run)
    metrics = dict.fromkeys(k for row in rows for k, x in row.scores.items() if x is not None)
    place = collector.runs[0].place
    metric = chosen(options.metric or "success", metrics, "--metric", place)
    counts: Counter[tuple[Run, str]] = Counter()
    with documents.laid_out_as("promptfoo output", place):
        for row in rows:
            id_ = abridged(row.test)
            counts[row.run, id_] += 1
            score = row.scores.get(metric)
            sample = Sample(id_, (), row.variables, row.digest)
            collector.add(row.run, sample, math.nan if score is None else float(score))
    collector.notes.append(f"promptfoo output: {choice_phrase('metric', metric, metrics)}.")
    if n_errors := sum(log.n_errors for log in logs):
        is_counted = metric in ("success", "score")
        treatment = "count as failures, as in promptfoo" if is_counted else "have no score"
        collector.notes.append(f"Provider errors ({n_errors:,}) {treatment}.")
    if len({(run, count) for (run, _), count in counts.items()}) > len(collector.runs):
        collector.notes.append(
            "Some tests are copies of others. Here each counts once; promptfoo counts every copy."
        )
    return collector.table()
