"""A sheet of flat records as a table of examples x candidates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.notes import SamplingNote
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed
from overpick._readers.questions import NoExamplesError
from overpick._readers.repeats import Entries, pivot
from overpick._readers.sheet import Column, Sheet, compact
from overpick._readers.table import Table, coverage, kind_of
from overpick._readers.tables import direction, identity, measures, orientation, predictions, rows
from overpick._readers.tables.identity import Identity, is_id
from overpick._readers.tables.keys import Key
from overpick._readers.tables.measures import Measured
from overpick._readers.tables.roles import (
    Roles,
    facts_of,
    require_filled,
    role_notes,
    stated_roles,
    with_design,
)
from overpick._util.arrays import occurrences
from overpick._util.errors import InputError, option
from overpick._util.text import counted

_GLANCE = 20


def understand(sheet: Sheet, others: Sequence[Sheet], options: ReadOptions) -> Table:
    """Return a sheet's table. If it holds one unnamed candidate, its name is empty.

    Its `contents` are still the examples' texts, to be digested once for all files.
    `others` are files that may hold other candidates' results in the same columns.
    """
    sheet, measure, options = rows.one_measure(rows.without_totals(sheet), options)
    if not sheet.n_rows:
        raise NoExamplesError(f"{sheet.name} holds only totals. {rows.AVERAGES}", [])
    sheet = _in_one_case(sheet)
    roles = stated_roles(sheet, options)
    found = identity.identify(sheet, roles, others, options)
    used = [*found.candidates.columns, *found.examples.columns, *found.repeats, *roles.values()]
    free = sheet.without(used)
    free = free if options.metric or found.candidates.columns else measures.in_percent(free)
    numeric = [c for c in free.columns if c.holds_results and not is_id(c)]
    numeric = [column for column in numeric if column.name not in names.FACT]
    is_said = options.candidates_in or options.example_column
    if options.candidates_in == "rows" or (
        not is_said and orientation.is_on_its_side(sheet, found, [] if options.label else numeric)
    ):
        return _transposed(sheet, found.candidates, options)
    orientation.check_split(sheet, used)
    label = roles.get("label")
    results = _results(free, found, roles, numeric[:_GLANCE], others, options)
    columns, measure = results.columns, measure or results.measure
    ignored = [c for c in free.without(columns).columns if not (measure and measure in c.name)]
    is_loss = False
    if label is None:
        columns = measures.with_successes(sheet, columns, options)
        is_loss = direction.is_loss(free, columns, measure, options)
    is_one = options.runs_in_columns or (
        len(columns) == 1 and bool(measure or found.candidates.columns)
    )
    table = _laid_out(sheet, found, columns, ignored, roles, is_one, options)
    if is_one and not found.candidates.columns:
        table = replace(table, names=[""])
    if is_one:
        table = table.noting(f"Results come from {listed(c.name for c in columns)}.")
    if is_loss:
        table = table.noting(f"{listed([measure])} is taken to be better when lower.")
    kind = kind_of(table.values, is_loss=is_loss) if measure and label is None else "scores"
    if found.repeats and is_one and not is_loss and label is None and columns[0].is_binary:
        kind = "pass rates"  # though uneven repeats were padded with means
    return replace(table, kind=kind, measure=measure)


def _results(
    free: Sheet,
    found: Identity,
    roles: Roles,
    numeric: Sequence[Column],
    others: Sequence[Sheet],
    options: ReadOptions,
) -> Measured:
    """Choose among the columns that have no other role."""
    candidates, examples, repeats = found
    keys = [column for column in examples.columns if column.name != identity.POSITION]
    runs = [*filter(None, [roles.get("runs")]), *repeats, *free.called(names.SEED)]
    # Files with the same columns about the same examples and runs are a candidate each.
    is_by_row = candidates.size > 1 or any(
        all(identity.overlaps(key, other) for key in (*keys, *runs))
        and all(other.called([column.name]) for column in numeric)
        for other in others
    )
    if "label" in roles and not options.columns:
        columns = predictions.predicting(free, roles["label"], is_by_row, options)
        is_one = len(columns) == 1 and (is_by_row or columns[0].name in names.PREDICTION)
        return Measured(columns, columns[0].name if is_one else "")

    def is_fact(column: Column) -> bool:
        """What all examples share is a total, and what all candidates share is the examples'."""
        if not column.is_binary and candidates.determines(column):
            return True
        if column.name in names.GAIN | names.LOSS:
            return False
        if candidates.size > 1:
            return examples.determines(column)
        return bool(keys) and identity.agreement(others[0], column, keys[0]) == 1

    is_open = is_by_row and len(numeric) > 1 and not options.metric
    return measures.measured(
        free, [*filter(is_fact, numeric if is_open else ())], is_by_row, options
    )


def _in_one_case(sheet: Sheet) -> Sheet:
    """Merge names that differ only in letter case, unless that would merge two results."""
    if not sheet.called(names.CANDIDATE):
        return sheet
    keys = sheet.called(names.CANDIDATE | names.EXAMPLE | names.REPEAT)
    merged = {column: column.caseless() for column in keys}
    if all(column is twin for column, twin in merged.items()):
        return sheet
    if Key.of(keys, sheet.n_rows).size > Key.of([*merged.values()], sheet.n_rows).size:
        return sheet
    sheet = replace(sheet, columns=[merged.get(column, column) for column in sheet.columns])
    return sheet.noting("Names that differ only in letter case are taken to be the same.")


def _laid_out(
    sheet: Sheet,
    found: Identity,
    columns: Sequence[Column],
    ignored: Sequence[Column],
    roles: Roles,
    is_one: bool,
    options: ReadOptions,
) -> Table:
    candidates, examples, repeats = found
    notes, has_ids = [], bool(examples.columns)
    runs = roles.get("runs") or next((c for c in ignored if c.name in names.SEED), None)
    if not has_ids:  # runs of one length list the same examples in one order
        lengths = np.bincount(runs.levels[0]) if runs else [sheet.n_rows]
        has_ids = not np.ptp(lengths) and 1 < len(lengths) <= lengths[0]
        positions = occurrences(runs.levels[0]) if runs and has_ids else np.arange(sheet.n_rows)
        examples = Key((Column("", positions),), positions, int(positions.max()) + 1)
    elif not all(is_id(column) for column in examples.columns) or candidates.size > 1:
        notes.append(f"Examples come from {listed(examples.headings)}.")
    if candidates.size > 1:
        notes.insert(0, f"Candidates come from {listed(candidates.headings)}.")
    for column in (*candidates.columns[:1], *examples.columns):
        require_filled(sheet, column)
    roles = with_design(roles, [*repeats, *ignored], candidates, examples, options)
    if repeats and "label" in roles:  # predictions cannot be averaged
        roles = {"runs": repeats[-1], **roles}
    values, runs = values_of(sheet, columns, roles.get("label"), options), roles.get("runs")
    if has_repeats := candidates.n_pairs(examples) < sheet.n_rows:
        notes.append("Rows of one candidate and example are repeats, and averaged.")
    numbers = Key.of(repeats if has_repeats else [], sheet.n_rows).codes
    order = numbers.argsort(kind="stable") if (numbers[1:] < numbers[:-1]).any() else None
    headings = [c.name or f"column {number}" for number, c in enumerate(columns, 1)]
    is_named = options.candidate_column and len(columns) > 1
    if candidates.size == 1 and not (options.runs_in_columns or is_named):
        headings = candidates.names() if is_one and candidates.columns else headings
        table = Table(values=values, names=headings, facts=facts_of(sheet, roles))
        table = replace(table, examples=_ids(examples, examples.codes) if has_ids else None)
        table = table if order is None else table.take(order)
    else:
        own = candidates.names(with_headings=True) if candidates.columns else [""]
        width = len(columns)
        codes = candidates.codes[:, np.newaxis]
        seeds = runs.levels[0][:, np.newaxis] if runs else None
        if options.runs_in_columns:
            seeds = np.arange(width)[np.newaxis]
        elif width > 1:
            codes = codes * width + np.arange(width)
            own = [f"{name} / {heading}" for name in own for heading in headings]
        parts = (values, examples.codes[:, np.newaxis], codes, *([] if seeds is None else [seeds]))
        picked = slice(None) if order is None else order
        entries = Entries(*(np.broadcast_to(part, values.shape)[picked].ravel() for part in parts))
        laid_out = pivot(sheet.name, entries, len(own), are_predictions="label" in roles)
        facts = facts_of(sheet, {role: c for role, c in roles.items() if role != "runs"}, examples)
        facts = {role: fact[laid_out.examples] for role, fact in facts.items()}
        if seeds is not None:  # under the file's own labels, which tell another file's runs apart
            facts["runs"] = np.array(runs.levels[1] if runs else headings, object)[laid_out.runs]
        gone = [] if "label" in roles else rows.derived(own, list(laid_out.values.T))
        table = Table(
            values=np.delete(laid_out.values, gone, axis=1) if gone else laid_out.values,
            names=np.delete(np.array(own, object), gone).tolist(),
            examples=_ids(examples, laid_out.examples),
            facts=facts,
        )
        notes += [f"Left out {listed(own[j] for j in gone)}, made from the others."] if gone else []
        notes += coverage(table, laid_out.examples)
    texts = [c for c in ignored if c.name in names.CONTENT and not c.holds_results]
    texts = [c for c in texts if examples.determines(c)]
    return replace(table, contents=texts[0].levels[1] if texts else ()).noting(
        *sheet.notes, *notes, *role_notes(roles, options), *ignored_notes(ignored, roles)
    )


def _ids(examples: Key, codes: NDArray[np.intp]) -> list[str]:
    ids: list[str] = np.array(examples.names(), object)[codes].tolist()
    return ids


def _transposed(sheet: Sheet, candidates: Key, options: ReadOptions) -> Table:
    if roles := [role for role in options.roles if role != "group" or options.group != "repo"]:
        raise InputError(
            f"{sheet.name} has a row for each candidate, so no column can be the {roles[0]} of "
            "the examples. Turn it with overpick convert, and add the column there."
        )
    first = sheet.columns[0]
    is_name = first.name in names.REPEAT | names.HOLDS_NAMES or not first.holds_results
    key = candidates if candidates.columns else Key.of([first] if is_name else [], sheet.n_rows)
    free = sheet.without(key.columns)
    columns = [
        c for c in free.columns if c.holds_results and (c.is_binary or c.name not in names.AMOUNT)
    ]
    if options.columns or options.success or not columns:
        columns = list(measures.measured(free, [], False, options).columns)
    totals = rows.derived([c.name for c in columns], [c.numbers for c in columns])
    columns = [column for j, column in enumerate(columns) if j not in totals]
    notes = ignored_notes(free.without(columns).columns, {})
    columns = measures.with_successes(sheet, columns, options)
    direction.is_loss(free, columns, "", options)
    return Table(
        values=values_of(sheet, columns, None, options).T,
        names=_ids(key, key.codes) if key.columns else list(map(str, range(sheet.n_rows))),
        examples=[column.name for column in columns],
    ).noting(*sheet.notes, "Each row is a candidate, and each column an example.", *notes)


def values_of(
    sheet: Sheet, columns: Sequence[Column], label: Column | None, options: ReadOptions
) -> NDArray[Any]:
    if label is not None:
        return np.stack([predictions.predictions(sheet, c, label, options) for c in columns]).T
    parts = [sheet.results(column) for column in columns]
    values = np.empty((sheet.n_rows, len(parts)), np.result_type(*{x.dtype for x in parts}), "F")
    np.concatenate(parts, out=values.ravel("F"))
    values.flags.writeable = False  # so that Results need not copy it
    return compact(values)


def ignored_notes(columns: Sequence[Column], roles: Roles) -> list[str]:
    ignored = [c for c in columns if c not in roles.values() and not c.name.startswith("(")]
    notes = [f"Ignored {counted(len(ignored), 'column')}: {listed(c.name for c in ignored)}."]
    for column in ignored[:20]:
        if names.key(column.name) in ("weight", "weights") and "weights" not in roles:
            notes.append(SamplingNote(f"To weight the examples: {option('weights', column.name)}."))
        elif is_id(column) and "group" not in roles and 2 * column.n_levels <= len(column.values):
            flag = option("group", column.name)
            notes.append(SamplingNote(f"If examples that share it are alike, pass {flag}."))
    return notes if ignored else []
