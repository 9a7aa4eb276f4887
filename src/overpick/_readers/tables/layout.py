"""Decides whether a sheet is wide, long, on its side, or one candidate's own file."""

from collections.abc import Sequence
from dataclasses import replace

from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.sheet import Column, Sheet
from overpick._readers.table import Table, kind_of
from overpick._readers.tables import identity, labels, measures, predictions, rows, scales
from overpick._readers.tables.converted import is_converted, read_converted
from overpick._readers.tables.doubts import AVERAGES, refuse_averages
from overpick._readers.tables.identity import Key
from overpick._readers.tables.long import long
from overpick._readers.tables.roles import Roles, find_roles, require_filled, without_ignored
from overpick._readers.tables.wide import transposed, wide
from overpick._util.errors import InputError

_NEVER_RESULTS = names.EXAMPLE | names.PREDICTION


def understand(sheet: Sheet, options: ReadOptions, own_name: str, *, is_alone: bool) -> Table:
    """Return a sheet's table. If it holds one unnamed candidate, that is called `own_name`."""
    if not sheet.n_rows:
        raise InputError(f"{sheet.name} has no rows of results. It needs one for each example.")
    sheet = without_ignored(sheet, options)
    if is_converted(sheet):
        return read_converted(sheet, options)
    sheet, measure, options = rows.one_measure(rows.without_trimmings(sheet), options)
    roles = find_roles(sheet, options)
    named = _candidate_columns(sheet, options, is_alone)
    results = _result_columns(sheet, named, roles, options, is_alone)
    is_marked = options.states_direction or any(map(measures.is_mark, results[:100]))
    if options.label is None and options.metric is None and not is_marked:
        labels.refuse_unnamed_label(sheet.without([*named, *roles.values()]), results)
    if not results:
        raise measures.no_results(sheet)
    if options.candidates_in == "rows" or (named and _is_on_its_side(sheet, named, results)):
        scales.check_candidates(sheet, results, options)
        return transposed(sheet, results, options)
    if not (named or options.example_column or options.candidates_in or roles):
        refuse_averages(sheet, results, is_alone=is_alone)
    if not named and not _is_one_candidate(sheet, results, options, is_alone):
        if "label" not in roles:
            scales.check_candidates(sheet, results, options)
        return wide(sheet, measures.with_empty(sheet, results), roles, options)
    return _of_one_score(sheet, named, results, roles, options, measure, own_name)


def _of_one_score(
    sheet: Sheet,
    named: Sequence[Column],
    results: Sequence[Column],
    roles: Roles,
    options: ReadOptions,
    measure: str | None,
    own_name: str,
) -> Table:
    score = measures.the_score(sheet, results, options)
    measure = measure or score.name
    is_loss = "label" not in roles and scales.is_loss(sheet, measure, score, options)
    key = Key.of(named, sheet.n_rows)
    for column in named[:1]:
        require_filled(sheet, column)
    if key.size > 1:
        table = long(sheet, named, score, roles, options)
    else:
        sheet = sheet.without(named).noting(f"Results come from {quoted(score.name)}.")
        table = wide(sheet, [score], roles, options)
        table = replace(table, names=key.names if named else [own_name])
    notes = [f"{quoted(measure)} is taken to be better when lower."] * is_loss
    return replace(table, kind=kind_of(score.numbers, is_loss=is_loss)).noting(*notes)


def _candidate_columns(sheet: Sheet, options: ReadOptions, is_alone: bool) -> list[Column]:
    """Return the columns whose cells name candidates."""
    if options.candidate_column:
        return [sheet.named(name, "--candidate-column") for name in options.candidate_column]
    if options.candidates_in is not None:
        return []
    taken = {names.key(name) for name in options.named_columns}
    free = [
        c for c in sheet.columns if c.name in names.ANY_CANDIDATE and names.key(c.name) not in taken
    ]
    if not free:
        return []
    has_score = options.metric is not None or any(
        measures.is_score(column) or column.name in names.PREDICTION for column in sheet.columns
    )
    named = [c for c in free if c.name in names.CANDIDATE and (has_score or _has_names(sheet, c))]
    if not has_score or (named and len(named[0].levels[1]) > 1):
        return named[:1]
    # Runs of a named model, or in one file of several, are repeats.
    may_be_runs = is_alone and not named
    doubtful = [c for c in free if c not in named and (may_be_runs or c.name not in names.REPEAT)]
    return [c for c in doubtful if _varies_within_examples(sheet, c, options)][:1] or named[:1]


def _has_names(sheet: Sheet, column: Column) -> bool:
    """Tell a column of candidates from one candidate that is called "model" or "system"."""
    if len(column.levels[1]) == 1 < sheet.n_rows:
        return False
    if not column.holds_results:
        return True
    are_steps = sheet.n_rows > 2 and column.is_distinct
    return column.is_whole and (are_steps or _is_crossed_with_ids(sheet, column))


def _is_crossed_with_ids(sheet: Sheet, column: Column) -> bool:
    ids = Key.of([c for c in sheet.columns if c.name in names.EXAMPLE], sheet.n_rows)
    key = Key.of([column], sheet.n_rows)
    return ids.size > 2 and sheet.n_rows == ids.n_pairs(key) == ids.size * key.size


def _varies_within_examples(sheet: Sheet, column: Column, options: ReadOptions) -> bool:
    """A prompt or a run is a candidate only if each example has several."""
    pool = [c for c in sheet.columns if c is not column and identity.is_named_id(c)]
    examples = Key.of(identity.first_id(sheet, pool, options, is_shared=True), sheet.n_rows)
    n_pairs = examples.n_pairs(Key.of([column], sheet.n_rows))
    return bool(examples.columns) and not column.is_distinct and n_pairs >= 1.5 * examples.size


def _result_columns(
    sheet: Sheet, named: Sequence[Column], roles: Roles, options: ReadOptions, is_alone: bool
) -> list[Column]:
    if options.metric is not None and options.label is None:
        return [sheet.named(options.metric, "--metric, which without --label names a column")]
    ids = [sheet.named(name, "--example-column") for name in options.example_column]
    free = sheet.without([*named, *ids, *roles.values()]).columns
    if "label" in roles:
        free = predictions.could_predict(free, roles["label"], options)
        return [c for c in measures.without_details(sheet, free) if c.name not in names.VERDICT]
    numeric = [c for c in free if c.name not in _NEVER_RESULTS and c.holds_results]
    is_long = bool(named) and not all(column.is_distinct for column in named)
    results = measures.without_details(sheet, numeric)
    results = measures.without_total_columns(results, keep_scores=is_long or not is_alone)
    return results if named or options.candidates_in else measures.of_one_kind(sheet, results)


def _is_on_its_side(sheet: Sheet, named: Sequence[Column], results: Sequence[Column]) -> bool:
    """Whether each candidate has one row of 0/1 results. One row of other numbers is refused."""
    key = Key.of(named, sheet.n_rows)
    has_ids = any(c.name in names.EXAMPLE and not c.is_distinct for c in sheet.columns)
    if has_ids or key.size == 1 < sheet.n_rows:
        return False
    if key.size < sheet.n_rows and (len(results) < 3 or any(map(measures.is_score, results))):
        return False
    if key.size < sheet.n_rows and any(map(identity.is_named_id, sheet.without(named).columns)):
        return False
    if len(results) > 2 and all(c.is_binary and not measures.is_score(c) for c in results):
        return True
    raise InputError(
        f"{sheet.name} has a row for each {quoted(named[0].name)}, and seems to hold averages "
        f"({listed((column.name for column in results), 3)}). {AVERAGES} If each column is in "
        "fact one example, pass --candidates-in rows."
    )


def _is_one_candidate(
    sheet: Sheet, results: Sequence[Column], options: ReadOptions, is_alone: bool
) -> bool:
    """Whether the columns are named for what they measure, and the file for the candidate."""
    if options.label is not None:
        return len(results) == 1 and results[0].name in names.PREDICTION
    if options.metric is not None:
        return True
    scores = [column for column in results if measures.is_score(column)]
    if options.candidates_in == "columns" or not scores:
        return False
    if len(scores) == len(results) or (not is_alone and len(results) - len(scores) <= 3):
        return True
    if options.states_direction and scores[0].name in names.LOSS:
        return False
    name = quoted(scores[0].name)
    raise InputError(
        f"{sheet.name}: {name} is named like a score or a loss, and other columns like candidates. "
        f"Pass --metric {name} to read it alone, --ignore {name} to leave it out, or "
        "--candidates-in columns if it is a candidate too."
    )
