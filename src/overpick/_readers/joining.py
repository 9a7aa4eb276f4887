"""The tables of several files as one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._readers import limits
from overpick._readers.files.source import Named, Source
from overpick._readers.naming import Placement, placed
from overpick._readers.options import Role
from overpick._readers.phrases import quoted, told_apart
from overpick._readers.repeats import Entries, Rows, pivot
from overpick._readers.sheet import numbered
from overpick._readers.table import Table, coverage, gaps
from overpick._util.arrays import Indices
from overpick._util.errors import InputError, option
from overpick._util.text import counted

_OPTIONAL = ("runs", "dates", "group", "task")  # a file may lack these


def joined(tables: Sequence[Table], short_names: Sequence[str], sources: Sequence[Source]) -> Table:
    """Put the candidates of several files side by side, matching examples by id."""
    if len(tables) == 1:
        return _renamed(tables[0], sources[0].named)
    files = [source.name for source in sources]
    _check_alike(tables, files)
    note = f"Joined {len(tables):,} files by example id."
    if not (has_ids := all(table.examples is not None for table in tables)):
        note = f"Matched the rows of {len(tables):,} files by position, for want of an id column."
        tables = _by_position(tables, files)
    examples, rows = _rows(tables)
    seeds = _seeds(tables)
    owners = [number for number, table in enumerate(tables) for _ in table.names]
    covered = [
        its if seed is None else its + len(examples) * seed
        for its, seed in zip(rows, seeds, strict=True)
    ]
    placement = placed(
        [name for table in tables for name in table.names],
        [sources[owner].named for owner in owners],
        [covered[owner] for owner in owners],
    )
    names = told_apart(
        [placement.names[column] for column in placement.firsts],
        [short_names[owners[column]] for column in placement.firsts],
    )
    laid_out = _laid_out(files[0], tables, rows, seeds, placement, (len(examples), len(names)))
    facts: dict[Role, NDArray[Any]] = {
        role: fact[laid_out.examples]
        for role in dict.fromkeys(role for table in tables for role in table.facts)
        if role != "runs" and (fact := _fact(role, tables, files, rows, examples)) is not None
    }
    has_runs = bool(laid_out.runs.any())
    table = Table(
        values=laid_out.values,
        names=names,
        examples=np.array(examples, object)[laid_out.examples].tolist()
        if has_ids or has_runs
        else None,
        facts={**facts, "runs": laid_out.runs} if has_runs else facts,
        contents=set().union(*(part.contents for part in tables)),
        measure=tables[0].measure,
        kind=tables[0].kind if len({table.kind for table in tables}) == 1 else "scores",
    )
    # One account for all files: of notes that start alike, the first stands for the rest.
    notes = {x[:12]: x for part in tables[::-1] for x in part.notes}.values()
    return table.noting(note, *notes, *coverage(table, laid_out.examples))


def _renamed(table: Table, named: Named | None) -> Table:
    if named is None:
        return table
    n_columns, rows = len(table.names), np.zeros(1, np.intp)
    return replace(table, names=placed(table.names, [named] * n_columns, [rows] * n_columns).names)


def _laid_out(
    place: str,
    tables: Sequence[Table],
    rows: Sequence[Indices],
    seeds: Sequence[Indices | None],
    placement: Placement,
    shape: tuple[int, int],
) -> Rows:
    starts = np.cumsum([len(table.names) for table in tables])[:-1]
    columns, runs = (np.split(np.array(x), starts) for x in (placement.candidates, placement.runs))
    has_runs = any(placement.runs) or any(seed is not None for seed in seeds)
    if not has_runs and all(np.bincount(its_rows).max() == 1 for its_rows in rows):
        # Whole blocks take a small part of the time and memory of single entries.
        n_results = sum(table.values.size for table in tables)
        limits.check_fill(place, shape[0] * shape[1], n_results)
        dtype = np.result_type(*{table.values.dtype for table in tables})
        is_full = n_results == shape[0] * shape[1]
        values = np.empty(shape, dtype, "F") if is_full else gaps(shape, dtype)
        for table, its_rows, its_columns in zip(tables, rows, columns, strict=True):
            values[np.ix_(its_rows, its_columns)] = table.values
        return Rows(values, np.arange(shape[0]), np.zeros(shape[0], np.intp))
    n_files = max(placement.runs) + 1
    parts = [
        np.broadcast_arrays(
            table.values,
            its_rows[:, np.newaxis],
            its_columns,
            its_runs if seed is None else its_runs + n_files * seed[:, np.newaxis],
        )
        for table, its_rows, its_columns, its_runs, seed in zip(
            tables, rows, columns, runs, seeds, strict=True
        )
    ]
    entries = Entries(*(np.concatenate(arrays, axis=None) for arrays in zip(*parts, strict=True)))
    entries = entries if has_runs else entries._replace(runs=None)
    return pivot(place, entries, shape[1], are_predictions="label" in tables[0].facts)


def _seeds(tables: Sequence[Table]) -> list[Indices | None]:
    """Number the runs that the files name, alike in all of them."""
    labels = [table.facts.get("runs", np.empty(0)) for table in tables]
    codes = numbered(np.concatenate(labels).tolist())[0].astype(np.intp)
    parts = np.split(codes, np.cumsum([len(part) for part in labels])[:-1])
    return [part if len(part) else None for part in parts]


def _rows(tables: Sequence[Table]) -> tuple[list[str], list[NDArray[np.intp]]]:
    """Return all the examples, and where each table's rows stand among them."""
    index: dict[str, int] = {}
    rows: list[NDArray[np.intp]] = []
    previous = None
    for table in tables:
        if table.examples == previous:
            rows.append(rows[-1])
        else:
            previous = table.examples
            rows.append(np.array([index.setdefault(id_, len(index)) for id_ in previous or ()]))
    return list(index), rows


def _check_alike(tables: Sequence[Table], files: Sequence[str]) -> None:
    for table, file in zip(tables, files, strict=True):
        if (table.kind == "losses") != (tables[0].kind == "losses"):
            raise InputError(
                f"Of {files[0]} and {file}, one holds losses and the other scores. Pass files of "
                f"one kind, or choose a column that both have with {option('metric')}."
            )
        for role in (table.facts.keys() ^ tables[0].facts.keys()).difference(_OPTIONAL):
            raise InputError(
                f"Only one of {files[0]} and {file} has a {role} column. Add it to the other, or "
                f"leave it out with {option('ignore')}."
            )


def _by_position(tables: Sequence[Table], files: Sequence[str]) -> list[Table]:
    n_rows = len(tables[0].values)
    for table, file in zip(tables, files, strict=True):
        if len(table.values) != n_rows:
            raise InputError(
                f"{files[0]} has {counted(n_rows, 'row')} and {file} has {len(table.values):,}, "
                f"with no ids to match them by. Name their column with {option('example_column')}."
            )
    positions = list(map(str, range(n_rows)))
    return [replace(table, examples=positions) for table in tables]


def _fact(
    role: Role,
    tables: Sequence[Table],
    files: Sequence[str],
    rows: Sequence[NDArray[np.intp]],
    examples: Sequence[str],
) -> NDArray[Any] | None:
    """Return each example's fact; None for dates that the files do not share, as of evaluation."""
    having = [
        (t.facts[role], x, file)
        for t, x, file in zip(tables, rows, files, strict=True)
        if role in t.facts
    ]
    if len(np.unique(np.concatenate([its_rows for _, its_rows, _ in having]))) < len(examples):
        return None
    fact = np.empty(len(examples), np.result_type(*(part for part, _, _ in having)))
    for part, its_rows, _ in having[::-1]:
        fact[its_rows] = part
    for part, its_rows, file in having if role != "group" else ():  # its wording may differ
        if (differs := fact[its_rows] != part).any():
            if role == "dates":
                return None
            raise InputError(
                f"{file}: example {quoted(examples[its_rows[differs.argmax()]])} has another "
                f"{role} than in an earlier file. Check that the files hold the same examples."
            )
    return fact
