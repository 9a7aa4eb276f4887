"""Tables with a row for each candidate and example."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from overpick._readers import vocabulary
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.repeats import Entries, pivot
from overpick._readers.sheet import Column, Sheet
from overpick._readers.table import Table, coverage
from overpick._readers.tables import identity, unasked
from overpick._readers.tables.doubts import AVERAGES, refuse_benchmarks
from overpick._readers.tables.identity import Key
from overpick._readers.tables.roles import Roles, per_example, require_filled, role_notes
from overpick._readers.tables.wide import ignored_notes, values_of
from overpick._util.errors import InputError


def long(
    sheet: Sheet, named: Sequence[Column], score: Column, roles: Roles, options: ReadOptions
) -> Table:
    """Read `score` as the result of the candidate that the `named` columns give."""
    sheet, named = _in_one_case(sheet, named, roles, options)
    candidates, examples = _keys(sheet, named, score, roles, options)
    for column in examples.columns:
        require_filled(sheet, column)
    others = sheet.without([*candidates.columns, score]).columns
    roles = unasked.with_seeds(roles, others, candidates, examples)
    roles = unasked.with_dates(roles, others, examples, options)
    notes = [
        f"Candidates come from {listed(column.name for column in candidates.columns)}, examples "
        f"from {listed(c.name for c in examples.columns)} and results from {quoted(score.name)}."
    ]
    values = values_of(sheet, [score], roles.get("label"), options)[:, 0]
    runs = roles.get("runs")
    entries = Entries(values, examples.codes, candidates.codes, runs.levels[0] if runs else None)
    if candidates.n_pairs(examples) < sheet.n_rows:
        notes.append("Rows with the same candidate and example are repeats, and averaged.")
        if repeats := unasked.repeat_column(others, roles, examples):
            entries = entries.take(repeats.levels[0].argsort(kind="stable"))
    rows = pivot(sheet.name, entries, candidates.size, are_predictions="label" in roles)
    facts = per_example(sheet, roles, examples.codes, examples.first)
    facts = {role: fact[rows.examples] for role, fact in facts.items()}
    if runs:  # under the file's own labels, by which another file's runs are told from these
        facts["runs"] = np.array(runs.levels[1], object)[rows.runs]
    table = Table(
        values=rows.values,
        names=candidates.names,
        examples=np.array(examples.names, object)[rows.examples].tolist(),
        facts=facts,
        contents=unasked.contents_of(others, examples),
    )
    ignored = ignored_notes(
        [c for c in others if c not in (*examples.columns, *roles.values())], roles
    )
    return table.noting(
        *sheet.notes, *notes, *role_notes(roles, options), *ignored, *coverage(table, rows.examples)
    )


def _in_one_case(
    sheet: Sheet, named: Sequence[Column], roles: Roles, options: ReadOptions
) -> tuple[Sheet, Sequence[Column]]:
    """Merge names that differ only in letter case, unless that would merge two results."""
    ids = [c for c in sheet.columns if c.name in vocabulary.EXAMPLE and c not in roles.values()]
    ids = ids or identity.date_ids(sheet, named, options)
    merged = {column: column.caseless() for column in (*named, *ids)}
    if not ids or all(column is twin for column, twin in merged.items()):
        return sheet, named
    repeats = [c for c in sheet.columns if c.name in vocabulary.REPEAT and c not in merged]
    before, after = (Key.of([*keys, *repeats], sheet.n_rows) for keys in (merged, merged.values()))
    if before.size > after.size:
        return sheet, named
    sheet = replace(sheet, columns=[merged.get(column, column) for column in sheet.columns])
    note = "Names that differ only in letter case are taken to be the same."
    return sheet.noting(note), [merged[column] for column in named]


def _keys(
    sheet: Sheet, named: Sequence[Column], score: Column, roles: Roles, options: ReadOptions
) -> tuple[Key, Key]:
    candidates = Key.of(named, sheet.n_rows)
    free = sheet.without([*named, score]).columns
    pool = [column for column in free if column is not roles.get("runs") and _is_discrete(column)]
    ids = identity.first_id(sheet, pool, options, is_shared=candidates.size > 1)
    ids = ids or identity.date_ids(sheet, named, options)
    if not ids:
        raise InputError(
            f"{sheet.name} has several rows for each {quoted(named[0].name)}, but no ids that the "
            "candidates share. Name the column of example ids with --example-column. " + AVERAGES
        )
    examples = Key.of(ids, sheet.n_rows)
    if options.example_column and options.candidate_column:
        return candidates, examples
    candidates, examples = identity.completed(sheet, candidates, examples, pool)
    if candidates.n_pairs(examples) < sheet.n_rows:
        identity.refuse_factors(sheet, candidates.crossed(examples), pool)
    if len(examples.columns) == 1 and not options.example_column and options.label is None:
        refuse_benchmarks(sheet, [score], ids[0])
    return candidates, examples


def _is_discrete(column: Column) -> bool:
    """Leave out measurements, whose many values are slow to list and never name anything."""
    if column.words is not None or column.values.dtype.kind != "f" or column.is_whole:
        return True
    return len(np.unique(column.values[:: max(1, len(column.values) // 5000)])) <= 1000
