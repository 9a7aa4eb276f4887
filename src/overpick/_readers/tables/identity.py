"""Which columns say what candidate and example a row is about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.questions import AmbiguousError, answer
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.dates import dates_of
from overpick._readers.tables.keys import Key
from overpick._readers.tables.roles import Roles
from overpick._util.arrays import occurrences

POSITION = "(row)"  # among the rows of one candidate and run
_GLANCE, _NARROW = 200, 50
_NEVER_KEY = names.LABEL | names.PREDICTION | names.METRIC
_KEY = names.Names(r"key(_\d+)?")  # of a JSON object, which may be keyed by anything
_NEVER_ID = _NEVER_KEY | names.FACT | names.AMOUNT


class Identity(NamedTuple):
    candidates: Key
    examples: Key  # of no columns, if there are no ids
    repeats: Sequence[Column]  # they number the rows of one candidate and example


def is_id(column: Column) -> bool:
    """Whether the name, and for a doubtful name the cells too, make this a column of ids."""
    if column.name not in names.MAYBE_EXAMPLE or column.is_blank.all():
        return False
    if column.name in names.EXAMPLE or not column.holds_results:
        return True
    return column.is_whole and (not column.is_binary or column.is_distinct)


def identify(sheet: Sheet, roles: Roles, others: Sequence[Sheet], options: ReadOptions) -> Identity:
    """`others` are the other files' sheets, which should have the same ids."""
    taken = [roles[role] for role in ("runs", "label", "weights") if role in roles]
    is_narrow = len(sheet.columns) <= _NARROW
    pool = [c for c in sheet.without(taken).columns if _may_be_key(c, is_narrow, options)]
    named = [sheet.named(name, "candidate_column") for name in options.candidate_column]
    if not named and options.candidates_in != "columns":
        named = [c for c in pool if _names_candidates(sheet, c, options)]
        # The column that differs from file to file comes before one that varies within each.
        own = [c for c in named if c.n_levels == 1 and others and not overlaps(c, others[0])]
        named = (own or [column for column in named if column.n_levels > 1] or named)[:1]
    candidates, pool = Key.of(named, sheet.n_rows), [c for c in pool if c not in named]
    runs = [roles["runs"]] if "runs" in roles else []
    if options.example_column == (POSITION,):
        codes = Key.of([*named, *runs], sheet.n_rows).codes
        ids = [Column(POSITION, occurrences(codes))]
    else:
        ids = [sheet.named(name, "example_column") for name in options.example_column]
    if not ids and options.candidates_in != "rows":
        ids = _likeliest_ids(sheet, candidates, pool, roles, others)
    if not options.example_column and not (options.trust_ids or "task" in roles):
        _check_contents(sheet, ids, others)
    for task in [roles["task"]] if "task" in roles else sheet.called(names.TASK)[:1]:
        # Files of different tasks may each number their examples from 0.
        is_apart = any(x.called([task.name]) and not overlaps(task, x) for x in others)
        if task not in ids and (is_apart or task.name.startswith("(")):
            ids = [task, *(ids or [Column(POSITION, occurrences(candidates.codes))])]
    found = Identity(candidates, Key.of(ids, sheet.n_rows), runs)
    return _completed(sheet, found, [c for c in pool if c not in ids], options) if ids else found


def _may_be_key(column: Column, is_narrow: bool, options: ReadOptions) -> bool:
    """Leave out results, and measurements whose many values are slow to list."""
    if column.name in names.HOLDS_NAMES or not column.holds_results:
        return column.name != options.metric and not column.is_blank.all()
    if not is_narrow:
        return False
    sample = column.numbers[:: max(1, len(column.values) // _GLANCE)]
    is_coarse = column.is_whole or 4 * len(np.unique(sample)) <= len(sample) + 8
    return is_coarse and column.name != options.metric and column.name not in names.METRIC


def _names_candidates(sheet: Sheet, column: Column, options: ReadOptions) -> bool:
    """Tell a column of candidates from one candidate that is called "model" or "system"."""
    if column.name not in names.CANDIDATE or column.name in options.named_columns:
        return False
    if not column.holds_results or (column.is_whole and column.is_distinct and sheet.n_rows > 2):
        return not column.is_blank.all()
    ids = Key.of(sheet.called(names.EXAMPLE), sheet.n_rows)
    return bool(ids.columns) and _is_crossed(ids, column) and ids.plus(column).size == sheet.n_rows


def _is_crossed(key: Key, column: Column, share: float = 0.8) -> bool:
    """Whether most of the key's values come with each of the column's."""
    n_pairs = key.n_pairs(Key.of([column], len(key.codes)))
    return n_pairs > key.size and n_pairs >= share * key.size * column.n_levels


def _likeliest_ids(
    sheet: Sheet, candidates: Key, pool: Sequence[Column], roles: Roles, others: Sequence[Sheet]
) -> list[Column]:
    def is_shared(column: Column) -> bool:
        if candidates.size > 1:
            return (
                not column.is_distinct
                and candidates.n_pairs(Key.of([column], sheet.n_rows)) > column.n_levels
            )
        return any(overlaps(column, other) for other in others[:2])

    def rank(column: Column) -> tuple[bool | int, ...]:
        is_doubtful = column.name in names.ROW_NUMBER | names.SETTING
        is_doubtful |= column.name in names.REPEAT and column.n_levels < max(
            c.n_levels for c in ids
        )
        is_named = column.name in names.EXAMPLE
        is_text = column.name in names.CONTENT  # which may be spelled in several ways
        return (
            is_shared(column),
            not is_doubtful,
            is_named,
            is_named and not is_text,
            column.n_levels,
        )

    facts = [column for role, column in roles.items() if role != "time"]
    pool = [c for c in pool if c not in facts or c.is_distinct]
    pool = [c for c in pool if is_shared(c)] if candidates.size > 1 else pool
    ids = list(filter(is_id, pool))
    if not ids or (others and not any(map(is_shared, ids))):
        unnamed = [c for c in pool if _could_be_id(sheet, c, candidates, roles)]
        is_part = not any(other.n_rows == sheet.n_rows for other in others)  # of one table
        ids += [c for c in unnamed if not others or is_shared(c) or (is_part and c is pool[0])]
    best = max(ids, key=rank) if len(ids) > 1 else next(iter(ids), None)
    may_count = best is None or (best.is_distinct and (best.holds_results or "_" not in best.name))
    if candidates.size == 1 and may_count:
        # A number for each row must not hide that the same examples come several times.
        keys = [c for c in pool[:_NARROW] if not c.is_distinct and c.name not in _NEVER_KEY]
        keys = [c for c in keys if not c.holds_results or is_id(c) or c.name in names.REPEAT]
        for column in sorted(keys, key=lambda c: (not is_id(c), -c.n_levels)):
            key = Key.of([column], sheet.n_rows)
            for other in keys:
                is_part = best is not None and (other.name in names.SECTION or is_id(other))
                is_factor = not is_part and other is not column and column.n_levels > 1
                if (
                    is_factor
                    and _is_crossed(key, other, 0.5)
                    and key.plus(other).size == sheet.n_rows
                ):
                    return [column]
    return [best] if best else []


def _could_be_id(sheet: Sheet, column: Column, candidates: Key, roles: Roles) -> bool:
    """Whether a column of another name tells each candidate's rows apart, as ids or dates do."""
    is_time = column is roles.get("time") or dates_of(column) is not None
    if column.name in _NEVER_ID and not is_time:
        return False
    if column.holds_results and not is_time:
        if column.is_share or column.n_unreadable or not column.is_whole:
            return False
        steps = np.diff(column.numbers.astype(float))
        is_first = column is sheet.columns[0] and len(steps) >= 4 and (steps > 0).all()
        counts = column.n_levels >= 10 and np.ptp(column.numbers) == column.n_levels - 1
        if not (is_first or counts):
            return False
    keys = [*candidates.columns, *sheet.called(names.REPEAT), *filter(None, [roles.get("runs")])]
    return Key.of([*keys, column], sheet.n_rows).size >= 0.95 * sheet.n_rows


def overlaps(column: Column, other: Sheet) -> bool:
    """Whether another file's column of this name has some of the same values."""
    twins = other.called([column.name])
    return bool(twins) and not twins[0].first_rows.keys().isdisjoint(column.levels[1][:_GLANCE])


def agreement(other: Sheet, column: Column, ids: Column) -> float | None:
    """The share of the ids in common under which another file has the same cell."""
    twins = other.called([ids.name])[:1] + other.called([column.name])[:1]
    if len(twins) < 2:
        return None
    their_ids, theirs = twins
    rows = range(0, len(ids.values), max(1, len(ids.values) // _NARROW))
    pairs = ((row, their_ids.first_rows.get(ids.cell(row))) for row in rows)
    agree = [column.cell(row) == theirs.cell(twin) for row, twin in pairs if twin is not None]
    return sum(agree) / len(agree) if agree else None


def _check_contents(sheet: Sheet, ids: Sequence[Column], others: Sequence[Sheet]) -> None:
    """Refuse to join files in which the same ids stand for other questions."""
    for text in sheet.called(names.CONTENT)[:1] if ids and others else ():
        is_one_task = all(overlaps(task, others[0]) for task in sheet.called(names.TASK))
        if not is_one_task or not ids[0].is_distinct or text.holds_results:
            continue
        if (share := agreement(others[0], text, ids[0])) is not None and share < 0.5:
            name, paths = quoted(text.name), ["(folder)", "(file)"]
            answers = [
                answer(f"joined by {name}", example_column=[text.name]),
                answer("only the wording differs", trust_ids=True),
            ]
            for own, task in (paths, paths[::-1]):
                answers.append(
                    answer(f"each {task} a task", candidate_column=[own], task_column=task)
                )
            files = f"{sheet.name} and {others[0].name}"
            raise AmbiguousError(f"{files} have another {name} under the same id.", answers)


def _completed(
    sheet: Sheet, found: Identity, pool: Sequence[Column], options: ReadOptions
) -> Identity:
    """Where rows seem to repeat, place each column that shows them to be different things."""
    candidates, examples, repeats = found
    kinds = (names.SECTION, names.SETTING, names.REPEAT, names.MAYBE_EXAMPLE)
    for column in sorted(pool, key=lambda c: [c.name not in kind for kind in kinds]):
        rest = Key.of([*examples.columns, *repeats], sheet.n_rows)
        if candidates.n_pairs(rest) == sheet.n_rows:
            break
        if column.name in _NEVER_KEY or not _is_factor(candidates, rest, column):
            continue
        is_open = not candidates.columns and len(sheet.columns) <= 3 and not options.candidates_in
        if column.name in names.SECTION or column.name == options.roles.get("task"):
            examples = Key.of([column, *examples.columns], sheet.n_rows)
        elif column.name in names.SETTING and not column.holds_results:
            candidates = candidates.plus(column)
        elif column.name in names.REPEAT and (not is_open or "trial" not in names.key(column.name)):
            repeats = [*repeats, column]
        elif is_id(column) and column.name not in names.REPEAT | names.SETTING | _KEY:
            examples = examples if options.example_column else examples.plus(column)
        else:
            raise _what_is(sheet, column, candidates, examples, options)
    (last, *several), counts = examples.columns[::-1], np.bincount(examples.codes)
    is_plain = last.name in names.EXAMPLE or (last.name in names.CONTENT and not np.ptp(counts))
    if not (is_plain or several or repeats or options.example_column or candidates.size > 1):
        # Under a doubtful name, rows that share an id may be different examples. A group is safe.
        rows = [] if last.is_distinct else [Column(POSITION, occurrences(examples.codes))]
        examples = Key.of([] if last.is_blank.any() else [last, *rows], sheet.n_rows)
    return Identity(candidates, examples, repeats)


def _is_factor(candidates: Key, examples: Key, column: Column) -> bool:
    """Whether the column parts repeated rows by design, and not as an answer does by chance."""
    pairs = candidates.crossed(examples)
    finer = pairs.plus(column)
    if finer.size == pairs.size:
        return False
    if column.name in names.SECTION or (column.name in names.CONTENT and candidates.size == 1):
        return True
    is_complete = finer.size == len(pairs.codes)
    n_sizes = len(np.unique(np.bincount(finer.codes)))  # a design has few, and results have many
    if column.holds_results and n_sizes > (1 if column.is_binary else column.n_levels):
        return column.name in names.REPEAT
    # Each candidate may have values of its own, or each example.
    share = 0.5 if is_complete and (column.name in names.REPEAT or not column.is_binary) else 0.9
    if finer.size > share * candidates.plus(column).size * examples.size:
        return True
    is_shared = finer.size >= 0.9 * examples.plus(column).size * candidates.size
    return is_shared and (candidates.size > 1 or (is_id(column) and not column.is_distinct))


def _what_is(
    sheet: Sheet, column: Column, candidates: Key, examples: Key, options: ReadOptions
) -> AmbiguousError:
    name, levels = quoted(column.name), column.levels[1]
    ids, own = examples.headings, [column.name]
    answers = [
        answer(f"{name} tells candidates apart", candidate_column=[*candidates.headings, *own]),
        answer(f"{name} tells runs of a candidate apart", runs=column.name),
        answer(f"{name} tells examples apart", example_column=[*ids, *own]),
        answer(f"{name} numbers repeats, which are averaged", ignore=own),
        *(answer(f"only {name} {quoted(x)}", where=[f"{column.name}={x}"]) for x in levels[:4]),
    ]
    if not candidates.columns and not options.example_column:
        meaning = f"{listed(ids)} names the candidates, and {name} the examples"
        answers.append(answer(meaning, candidate_column=ids, example_column=own))
    if column.name in names.MEASURE | names.LABEL | names.Names("split|block"):
        answers.sort(key=lambda one: "where" not in one.options)
    return AmbiguousError(
        f"{sheet.name} has a row for each example and each {name} ({listed(levels, 3)}).", answers
    )
