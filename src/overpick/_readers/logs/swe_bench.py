"""SWE-bench: the harness's reports and the leaderboard's results files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overpick._readers import limits
from overpick._readers.files import documents
from overpick._readers.files.source import Source, short_names, sources
from overpick._readers.logs.runs import Collector, Run, Sample
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import quoted
from overpick._readers.table import Table
from overpick._util.errors import InputError
from overpick._util.text import counted

_SUCCESSES = ("resolved_ids", "resolved")
_NOT_IDS = ("unstopped_containers", "unremoved_images")
_EVERY_OUTCOME = {"generated", "no_generation"}
_PUBLISHED_SIZES = (300, 500, 2294)  # Lite, Verified and the full test set
_MOST_INSTANCES = 10**6


@dataclass
class Log:
    source: Source
    resolved: set[str]
    named: set[str]
    size: int | None
    names_failures: bool

    @property
    def path(self) -> Path:
        return self.source.path


def is_log(content: Any) -> bool:
    return isinstance(content, dict) and any(
        isinstance(ids := content.get(key), list) and all(isinstance(id_, str) for id_ in ids)
        for key in _SUCCESSES
    )


def log_of(content: dict[str, Any], source: Source) -> Log:
    lists = {k: ids for k, ids in content.items() if isinstance(ids, list) and k not in _NOT_IDS}
    with documents.laid_out_as("a SWE-bench report", source.name):
        size = content.get("total_instances")
        return Log(
            source=source,
            resolved=set(next(lists[key] for key in _SUCCESSES if key in lists)),
            named={id_ for ids in lists.values() for id_ in ids if isinstance(id_, str)},
            size=None if size is None else int(size),
            names_failures=lists.keys() >= _EVERY_OUTCOME,
        )


def read_swe_bench(logs: Sequence[Log], options: ReadOptions) -> Table:
    """Make a candidate of each file. Whatever it did not resolve counts as wrong."""
    collector = Collector(options)
    instances = _instances(logs, options)
    collector.notes.append(
        f"SWE-bench results: of {counted(len(instances), 'instance')}, any that a run did not "
        "resolve counts as wrong, submitted or not."
    )
    for log, name in zip(logs, _names(logs), strict=True):
        run = collector.start(Run(name, log.source))
        for instance in instances:
            collector.add(run, Sample(instance), float(instance in log.resolved))
    return collector.table()


def _names(logs: Sequence[Log]) -> list[str]:
    def telling(path: Path) -> Path:
        path = path.absolute().with_suffix("")
        while path.name in ("result", "results", "report") and path.parent.name:
            path = path.parent
        return path.with_name(f"{path.name}.json")

    return short_names([telling(log.path) for log in logs])


def _instances(logs: Sequence[Log], options: ReadOptions) -> list[str]:
    """Return every instance: those that nobody solved count too, though no file may name them."""
    named = sorted(set().union(*(log.named for log in logs)))
    if options.instances is not None and not options.instances.isdecimal():
        return _listed_instances(logs, options.instances, options)
    sizes = {log.size for log in logs if log.size is not None}
    if options.instances is not None:
        size = int(options.instances)
    elif len(sizes) > 1:
        raise InputError(
            f"The runs did not see the same instances: their sets have the sizes {sorted(sizes)}. "
            "Pass runs on one set, or give its size with --instances."
        )
    elif sizes:
        size = sizes.pop()
    elif len(named) in _PUBLISHED_SIZES and any(log.names_failures for log in logs):
        size = len(named)
    else:
        raise InputError(
            f"{logs[0].path} does not say how many instances there are, and the {len(named):,} "
            "that are named may leave out unsolved ones. Pass --instances with their number (300 "
            "for Lite, 500 for Verified) or with a file of their ids."
        )
    limits.check_size(str(logs[0].path), size, _MOST_INSTANCES, "instances")
    if size < len(named):
        raise InputError(
            f"The files name {len(named):,} instances, but the set should have {size:,}. Pass runs "
            "on one set, or give its true size with --instances."
        )
    return named + [f"unnamed {number + 1}" for number in range(size - len(named))]


def _listed_instances(logs: Sequence[Log], path: str, options: ReadOptions) -> list[str]:
    ids: dict[str, None] = {}
    for source in sources((path,), options.encoding):
        with source.text() as stream:
            ids.update(dict.fromkeys(filter(None, map(str.strip, source.lines(stream)))))
    ids.pop("instance_id", None)
    for log in logs:
        if log.named.isdisjoint(ids):
            raise InputError(
                f"{log.path} names none of the instances in {quoted(path)}. List one id a line."
            )
    return list(ids)
