"""`read`: result files to `Results`."""

import inspect
import os
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.access import with_notes, with_provenance
from overpick._data.design import FoundDates
from overpick._data.notes import SamplingNote
from overpick._data.results import Results
from overpick._data.tasks import with_tasks
from overpick._readers import cells
from overpick._readers.collection import table_of
from overpick._readers.files.source import Source, parsed, sources
from overpick._readers.formats import Found, identify
from overpick._readers.logs.registry import Log
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import all_abridged, listed, quoted
from overpick._readers.questions import InapplicableError, settled
from overpick._readers.sheet import numbered
from overpick._readers.table import Table
from overpick._readers.tables.roles import REPOSITORY
from overpick._util.checks import one_of
from overpick._util.docstrings import docstring_parts
from overpick._util.errors import InputError, option

PathLike = str | os.PathLike[str]

_DISTINCT_CONTENTS = 0.9
_SWE_BENCH_ID = re.compile(r"([\w.-]+__[\w.-]+)-\d+|(unnamed \d+)")


# The options are documented once, for the flags and for `read`.
_OPTIONS = inspect.cleandoc(ReadOptions.__doc__ or "").partition("----------\n")[2]


@docstring_parts(options=_OPTIONS.replace("--label", "`label`"))
def read(*paths: PathLike, **options: Any) -> Results:
    r"""Read per-example results from tables, or from the logs of an evaluation tool.

    Tables may be CSV, TSV, xlsx, Parquet, JSON, JSON Lines, .npy or .npz: wide, long, one file
    for each candidate, or predictions beside a label. Logs may be those of lm-evaluation-harness,
    Inspect, promptfoo or SWE-bench. The result's `notes` say what was decided on the way.

    Parameters
    ----------
    *paths : str or path
        Files or folders; "-" is standard input. "NAME=PATH" names a candidate, and several paths
        under one name are runs of it.
    **options
        Those below, which are the command line's reading flags with underscores. Where a flag can
        be repeated, give a list. `n_jobs=1` parses a large CSV on one thread.

    Returns
    -------
    Results
        The candidates of all the files, joined by example.

    Raises
    ------
    InputError
        If a file is damaged, or could be read in more than one way. The message names the place
        and lists the keywords of each reading.

    Notes
    -----
    {options}

    Examples
    --------
    >>> _ = Path("runs.csv").write_text("id,small,large\nq1,1,1\nq2,0,1\n")
    >>> read("runs.csv").scores
    array([0.5, 1. ])
    """
    for name in options:
        one_of("An option's name", name, [field.name for field in fields(ReadOptions)])
    if len(paths) == 1 and isinstance(paths[0], list | tuple):
        paths = tuple(paths[0])
    return settled(Files(paths).results, ReadOptions(**options))


class Files:
    """The files behind some paths, which can be read in several ways and are opened once."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        if not paths:
            raise InputError(
                "Give at least one file or folder of results, or - for standard input."
            )
        self._paths, self._found = tuple(paths), list[Found | Log]()

    def results(self, options: ReadOptions) -> Results:
        return results_of(self.table(options), options)

    def table(self, options: ReadOptions) -> Table:
        """Return the files as one table, whose `kind` takes the direction into account."""
        paths = self._paths
        try:
            self._found = self._found or [*map(identify, sources(paths, options.encoding))]
            if not self._found:
                raise InputError(f"{paths[0]} holds no tables or logs. Check the path.")
            table = table_of(self._found, options)
        except OSError as error:
            name = error.filename or paths[0]
            raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
        found = [file.source for file in self._found]
        table = _with_numbered_runs(_accounted_for(table, paths, found), found[0].name)
        table = replace(table, origin=" ".join(Path(paths[0]).parts[-2:]))
        return _directed(_with_repositories(table, options), found[0].path, options)


def _accounted_for(table: Table, paths: Sequence[PathLike], found: Sequence[Source]) -> Table:
    """Let no path go without a word: it may be a run that crashed before it wrote anything."""
    folders = {folder for source in found if source.in_folder for folder in source.path.parents}
    empty = []
    for path, named in map(parsed, paths):
        if named and not any(f"{name} ".startswith(f"{named.name} ") for name in table.names):
            raise InputError(
                f"{path} holds no results for {quoted(named.name)}. Check the path, and that the "
                "run finished with the same task and tool as the others."
            )
        if path.is_dir() and path not in folders:
            empty.append(str(path))
    return table.noting(f"Found no tables or logs in {listed(empty)}.") if empty else table


def _with_numbered_runs(table: Table, place: str) -> Table:
    """Count the runs from 0. A single one says nothing of how runs differ, and is dropped."""
    facts = dict(table.facts)
    runs, labels = numbered(facts.pop("runs", np.empty(0)).tolist())
    if len(labels) > 1 and table.examples is None:
        raise InputError(f"{place} has runs, but no ids. Name them: {option('example_column')}.")
    return replace(table, facts={**facts, "runs": runs} if len(labels) > 1 else facts)


def _directed(table: Table, path: Path, options: ReadOptions) -> Table:
    """Settle what the cells are, from the flags and the file's own account."""
    if "label" in table.facts:
        return table
    if options.higher_is_better:
        return replace(table, kind="scores") if table.kind == "losses" else table
    if options.lower_is_better:
        return replace(table, kind="losses")
    if (options.errors or table.kind == "losses") and table.is_right_or_wrong:
        return replace(table, kind="errors")
    if options.errors:
        if ((table.values < 0) | (table.values > 1)).any():
            advice = f"Use {option('lower_is_better', True)}, not {option('errors', True)}."
            raise InputError(f"{path} has scores outside 0 to 1. {advice}")
        table = replace(table, values=1 - table.values, kind="pass rates")
        return table.noting("In the file 1 means wrong; scores here are the share that is right.")
    return table


def _with_repositories(table: Table, options: ReadOptions) -> Table:
    """SWE-bench ids name their repository, which --group repo makes the group."""
    if "group" in table.facts or (
        {"strata", "task"} & table.facts.keys() and options.group is None
    ):
        return table
    repositories = []
    for example in table.examples or ("",):
        if not (parts := _SWE_BENCH_ID.fullmatch(example)):
            if options.group is None:
                return table
            raise InapplicableError(f"There is no {option('group', REPOSITORY)} here.", "group")
        repositories.append(parts[1] or parts[2])
    if options.group is None:
        note = (
            "Tasks count as independent, so the answer is for new tasks from the same "
            f"repositories; for new repositories pass {option('group', REPOSITORY)}."
        )
        return table.noting(SamplingNote(note))
    table = replace(table, facts={**table.facts, "group": np.array(repositories, object)})
    return table.noting(
        SamplingNote(f"The {len(set(repositories)):,} repositories are resampled whole.")
    )


def results_of(table: Table, options: ReadOptions) -> Results:
    tasks, weighting = table.facts.get("task"), table.weighting(options)
    if tasks is None and options.macro is not None:
        raise InapplicableError(f"There are no tasks for {option('macro')}.", "macro")
    if tasks is not None and "strata" in table.facts and weighting == "macro":
        raise InputError(f"Tasks that count equally are the strata. Leave out {option('strata')}.")
    shared: dict[str, Any] = {
        "names": np.array(table.names, object),
        "examples": _ids(table.examples),
        "groups": _ids(table.facts.get("group")),
        "strata": _ids(table.facts.get("strata", tasks)),
        "weights": table.facts.get("weights"),
        "runs": table.facts.get("runs"),
        "time": _time(table, options),
        "missing": options.missing,
        "parents": table.parents,
    }
    if "label" in table.facts:
        results = _scored(table, options, shared)
    elif table.kind == "errors":
        results = Results.from_errors(table.values, **shared)
    elif table.kind != "losses" and table.is_right_or_wrong:
        results = Results.from_correct(table.values, **shared)
    else:
        metric = "pass rate" if table.kind == "pass rates" else None
        results = Results.from_scores(table.values, table.kind != "losses", metric=metric, **shared)
    if tasks is not None and "strata" not in table.facts and len(set(tasks.tolist())) > 1:
        results = with_tasks(results, weighting)  # last, since dropping gaps changes a task's size
    # Text that many examples share, such as "Describe the image", does not tell which they are.
    contents = set(table.contents)
    digests = contents if len(contents) >= _DISTINCT_CONTENTS * results.n_examples else ()
    return with_notes(with_provenance(results, digests, table.origin), *table.notes)


def _time(table: Table, options: ReadOptions) -> NDArray[Any] | FoundDates | bool | None:
    if options.no_time:
        return False
    return FoundDates(table.facts["dates"]) if "dates" in table.facts else table.facts.get("time")


def _scored(table: Table, options: ReadOptions, shared: dict[str, Any]) -> Results:
    try:
        return Results.from_predictions(
            table.values,
            table.facts["label"],
            options.metric or "accuracy",
            tolerance=options.tolerance,
            positive_label=_positive_label(table, options),
            **shared,
        )
    except InputError as error:
        raise InputError(f"Cannot score the predictions of {options.label!r}. {error}") from error


def _ids(texts: Sequence[str] | NDArray[Any] | None) -> NDArray[np.str_] | None:
    return None if texts is None else np.array(all_abridged(texts), str)


def _positive_label(table: Table, options: ReadOptions) -> str | float | None:
    """Return --positive-label in the form in which the labels are held."""
    if options.positive_label is None:
        return None
    number = cells.meaning(options.positive_label)
    is_text = table.facts["label"].dtype.kind == "O" or number is None
    return options.positive_label.strip().casefold() if is_text else number
