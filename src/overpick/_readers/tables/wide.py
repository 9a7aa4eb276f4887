"""Tables with a row for each example, or a row for each candidate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.notes import SamplingNote
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.sheet import Column, Sheet, compact
from overpick._readers.table import Table
from overpick._readers.tables import doubts, identity, unasked
from overpick._readers.tables.identity import Key
from overpick._readers.tables.predictions import predictions
from overpick._readers.tables.roles import REPOSITORY, Roles, facts_of, require_filled, role_notes
from overpick._util.arrays import occurrences
from overpick._util.errors import InputError
from overpick._util.text import counted

_FEWEST_GROUPS = 10


def wide(sheet: Sheet, results: Sequence[Column], roles: Roles, options: ReadOptions) -> Table:
    """Read each of `results` as a candidate."""
    others = [c for c in sheet.without(results).columns if c is not roles.get("runs")]
    examples, roles, notes = _repeats(
        sheet, _examples(sheet, others, roles, options), others, roles, options
    )
    if examples is None and (examples := _positions_in_runs(sheet, others, roles)):
        notes.append("Matched the rows of the runs by position, for want of an id column.")
    if examples:
        roles = unasked.with_seeds(roles, others, Key.of([], sheet.n_rows), examples)
    roles = unasked.with_dates(roles, others, examples, options)
    ids = examples.columns if examples else ()
    if options.candidates_in is None and not options.example_column:
        rest = sheet.without(roles[role] for role in options.roles if role in roles)
        doubts.refuse_other_layouts(rest, results, ids[-1] if ids else None)
        if len(ids) == 1 and "label" not in roles:
            doubts.refuse_benchmarks(sheet, results, ids[0])
    if ids and ids[-1].name and not options.example_column and not identity.is_named_id(ids[-1]):
        notes.append(f"Example ids come from {quoted(ids[-1].name)}.")
    ignored = [column for column in others if column not in (*ids, *roles.values())]
    table = Table(
        values=values_of(sheet, results, roles.get("label"), options),
        names=[column.name or f"column {sheet.columns.index(column) + 1}" for column in results],
        examples=np.array(examples.names, object)[examples.codes].tolist() if examples else None,
        facts=facts_of(sheet, roles),
        contents=unasked.contents_of(others, examples),
    )
    has_repeats = examples is not None and examples.size < sheet.n_rows
    if examples and has_repeats and (repeats := unasked.repeat_column(others, roles, examples)):
        table = table.take(np.lexsort((repeats.levels[0], examples.codes)))
    return table.noting(
        *sheet.notes, *notes, *role_notes(roles, options), *ignored_notes(ignored, roles)
    )


def transposed(sheet: Sheet, results: Sequence[Column], options: ReadOptions) -> Table:
    """Read each of `results` as an example, and each row as a candidate."""
    for flag, name in options.roles.items():
        if name != REPOSITORY:
            raise InputError(
                f"{sheet.name} has a row for each candidate, so no column can be the --{flag} of "
                "the examples. Turn it with overpick convert, and add the column there."
            )
    others = sheet.without(results).columns
    named = [sheet.named(name, "--candidate-column") for name in options.candidate_column]
    named = named or [column for column in others if column.name in names.CANDIDATE]
    named = named or identity.first_id(sheet, others, ReadOptions())
    key = Key.of(named, sheet.n_rows)
    rows = np.array(key.names, object)[key.codes] if named else np.arange(sheet.n_rows)
    return Table(
        values=values_of(sheet, results, None, options).T,
        names=list(map(str, rows)),
        examples=[column.name for column in results],
    ).noting(
        *sheet.notes,
        "Each row is a candidate, and each column an example.",
        *ignored_notes([column for column in others if column not in named], {}, hints=False),
    )


def values_of(
    sheet: Sheet, results: Sequence[Column], label: Column | None, options: ReadOptions
) -> NDArray[Any]:
    if label is not None:
        return np.stack([predictions(sheet, column, label, options) for column in results]).T
    parts = [sheet.results(column) for column in results]
    values = np.empty((sheet.n_rows, len(parts)), np.result_type(*{x.dtype for x in parts}), "F")
    np.concatenate(parts, out=values.ravel("F"))
    values.flags.writeable = False  # so that Results need not copy it
    return compact(values)


def ignored_notes(ignored: Sequence[Column], roles: Roles, *, hints: bool = True) -> list[str]:
    if not ignored:
        return []
    notes = [f"Ignored {counted(len(ignored), 'column')}: {listed(c.name for c in ignored)}."]
    for column in ignored[:20] if hints else ():
        name = quoted(column.name)
        if names.key(column.name) in ("weight", "weights") and "weights" not in roles:
            notes.append(SamplingNote(f"To weight the examples, pass --weights {name}."))
        elif column.name in names.CLUSTER and "group" not in roles and not column.is_distinct:
            hint = f"If examples with the same {name} are alike, pass --group {name}."
            notes.append(SamplingNote(hint))
    return notes


def _examples(
    sheet: Sheet, others: Sequence[Column], roles: Roles, options: ReadOptions
) -> Key | None:
    free = [c for c in others if c not in roles.values() or c is roles.get("time") or c.is_distinct]
    ids = identity.first_id(sheet, [c for c in free if c is not roles.get("label")], options)
    ids = ids or identity.date_ids(sheet, [], options)
    if not ids:
        return None
    examples = Key.of(ids, sheet.n_rows)
    if options.example_column:
        return examples
    return identity.completed(sheet, Key.of([], sheet.n_rows), examples, others)[1]


def _positions_in_runs(sheet: Sheet, others: Sequence[Column], roles: Roles) -> Key | None:
    """For want of ids, take a few runs of one length to list the same examples in one order."""
    runs = roles.get("runs") or next((c for c in others if c.name in names.SEED), None)
    if runs is None:
        return None
    lengths = np.bincount(runs.levels[0])
    if np.ptp(lengths) or not 1 < len(lengths) <= lengths[0]:
        return None
    return Key.of([Column("", occurrences(runs.levels[0]))], sheet.n_rows)


def _repeats(
    sheet: Sheet, ids: Key | None, others: Sequence[Column], roles: Roles, options: ReadOptions
) -> tuple[Key | None, Roles, list[str]]:
    """Settle what rows that share an id are: repeats of an example, or examples in a group."""
    if ids is None or ids.size == sheet.n_rows:
        return ids, roles, []
    are_repeats = (
        options.example_column
        or "runs" in roles
        or any(column.name in names.EXAMPLE for column in ids.columns)
        or any(column.name in names.REPEAT and column not in ids.columns for column in others)
    )
    if not are_repeats:
        # Under a doubtful name they may be either, and a group is safe for both.
        is_group = ids.size >= _FEWEST_GROUPS and not ids.columns[-1].is_blank.any()
        return None, {"group": ids.columns[-1], **roles} if is_group else roles, []
    for column in ids.columns:
        require_filled(sheet, column)
    if not options.example_column:
        identity.refuse_factors(sheet, ids, others)
    which = listed(column.name for column in ids.columns)
    return ids, roles, [f"Rows with the same {which} are repeats of one example, and averaged."]
