"""One sample file of lm-evaluation-harness, with what the results file beside it says."""

import json
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from overpick._readers.files import documents
from overpick._readers.files.source import Source
from overpick._readers.logs.runs import Sample
from overpick._util.errors import InputError

_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+).*")
_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
_SUMMARY_KEYS = (
    *("results", "configs", "config", "n-shot", "n-samples", "higher_is_better", "model_name"),
    *("chat_template_sha", "system_instruction_sha"),
)


def is_sample(record: Any) -> bool:
    has_id = isinstance(record, dict) and "doc_id" in record
    return has_id and ("resps" in record or "filtered_resps" in record)


def is_summary(content: Any) -> bool:
    return isinstance(content, dict) and {"results", "configs"} <= content.keys()


@dataclass
class Rows:
    """One filter's rows, without the text that makes up nearly all of a file."""

    samples: list[Sample] = field(default_factory=list)
    scores: dict[str, "array[float]"] = field(default_factory=dict)

    def of(self, metric: str) -> list[float]:
        scores = list(self.scores.get(metric, ()))
        return scores + [math.nan] * (len(self.samples) - len(scores))


@dataclass
class SampleFile:
    source: Source
    task: str
    time: str
    summary: dict[str, Any]
    filters: dict[str, Rows] = field(default_factory=dict)
    lists: set[str] = field(default_factory=set)  # metrics that have no score for each example

    def stated(self, *keys: str) -> Any:
        """Return what the results file has under these keys, or None."""
        value: Any = self.summary
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def load(self, known: dict[str, Sample], prefix: str, wanted: Collection[str]) -> None:
        """Read the rows. Files share the samples in `known`, which keep the `wanted` doc fields."""
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        facts = {"task": self.task}
        for place, row in documents.rows(self.source):
            with documents.laid_out_as("an lm-evaluation-harness sample", place):
                content = (hash(row["doc_hash"]),) if row.get("doc_hash") else ()
                sample = Sample(f"{prefix}{row['doc_id']}", content, facts, _digest(row))
                if wanted and isinstance(doc := row.get("doc"), dict):
                    asked = {name: doc[name] if name in wanted else None for name in doc}
                    sample = sample._replace(facts=asked | facts)
                if known.setdefault(sample.id, sample) == sample:
                    sample = known[sample.id]
                name = str(row.get("filter", ""))
                seen[name][sample.id] += 1
                if name and seen[name][sample.id] > 1:
                    raise InputError(f"{place}: doc {sample.id} comes twice. Give each run a file.")
                self._store(name or self._filter_at(seen[name][sample.id]), sample, row)

    def _filter_at(self, position: int) -> str:
        """Before 0.4.7 rows did not name their filter, but came in the order of the task's list."""
        listed = self.stated("configs", self.task, "filter_list") or []
        if position <= len(listed):
            return str(listed[position - 1]["name"])
        return "none" if position == 1 else str(position)

    def _store(self, filter_: str, sample: Sample, row: dict[str, Any]) -> None:
        rows = self.filters.get(filter_) or self.filters.setdefault(filter_, Rows())
        for metric in row.get("metrics") or [key for key in row if key not in _NOT_METRICS]:
            value = row.get(metric)
            if isinstance(value, int | float):
                scores = rows.scores.setdefault(metric, array("d"))
                scores.extend([math.nan] * (len(rows.samples) - len(scores)) + [value])
            elif isinstance(value, list):
                self.lists.add(metric)
        rows.samples.append(sample)

    @property
    def n_docs(self) -> int:
        """How many docs the run had, however many rows are left."""
        stated = self.stated("n-samples", self.task, "effective")
        counts = [len(rows.samples) for rows in self.filters.values()]
        return max([stated if isinstance(stated, int) else 0, *counts])

    @property
    def lost_filters(self) -> set[str]:
        """The filters that have a total but no rows."""
        totals = self.stated("results", self.task)
        names = {key.partition(",")[2] for key in totals} if isinstance(totals, dict) else set()
        return names - {"", *self.filters}


def _digest(row: dict[str, Any]) -> str:
    """The harness's hash of the doc, which its older versions did not log."""
    if row.get("doc_hash") or not row.get("doc"):
        return str(row.get("doc_hash") or "")
    text = json.dumps(row["doc"], indent=2, ensure_ascii=False)
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def sample_files(sources: Sequence[Source]) -> Iterator[SampleFile]:
    """Pair each file with the results file that has its time stamp."""
    summaries: dict[tuple[Path, str], dict[str, Any]] = {}
    for source in sources:
        named = _FILE_NAME.fullmatch(source.path.stem)
        if named is None:
            yield SampleFile(source, "unnamed", "", {})
            continue
        key = (source.path.parent, named["time"])
        if key not in summaries:
            summaries[key] = _summary(*key)
        yield SampleFile(source, named["task"], named["time"], summaries[key])


def _summary(folder: Path, time: str) -> dict[str, Any]:
    # With --output_path x.json the results file is called x_<time>.json.
    for path in folder.glob(f"*_{time}.json"):
        if is_summary(content := documents.document(Source(path))):
            return {key: content.get(key) for key in _SUMMARY_KEYS}
    return {}
