"""What a table says about its rows without a flag: seeds, dates and the examples' content."""

from collections.abc import Sequence

from overpick._readers import vocabulary
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import digest
from overpick._readers.sheet import Column
from overpick._readers.tables.dates import dates_of
from overpick._readers.tables.identity import Key
from overpick._readers.tables.roles import Roles


def with_seeds(roles: Roles, columns: Sequence[Column], candidates: Key, examples: Key) -> Roles:
    """Take seeds for runs if they cover most examples, as a seed for each answer does not."""
    for column in columns if "runs" not in roles else ():
        is_free = column not in (*roles.values(), *candidates.columns, *examples.columns)
        if column.name in vocabulary.SEED and is_free:
            runs = candidates.plus(column)
            if 2 * runs.n_pairs(examples) > runs.size * examples.size:
                return {**roles, "runs": column}
    return roles


def with_dates(
    roles: Roles, columns: Sequence[Column], examples: Key | None, options: ReadOptions
) -> Roles:
    """Take the examples' dates. When they were evaluated differs among one example's rows."""
    if options.no_time or "time" in roles or "dates" in roles:
        return roles
    for column in (*(examples.columns if examples else ()), *columns):
        if column.words is not None and dates_of(column) is not None:
            key = Key.of([column], len(column.values))
            if key.size > 1 and (examples is None or examples.n_pairs(key) == examples.size):
                return {**roles, "dates": column}
    return roles


def contents_of(columns: Sequence[Column], examples: Key | None) -> list[str]:
    """Return a digest of each example's text. Text that is the id needs none."""
    for column in columns:
        is_id = examples is not None and column in examples.columns
        if column.name in vocabulary.CONTENT and not is_id and not column.holds_results:
            key = Key.of([column], len(column.values))
            if examples is None or examples.n_pairs(key) == examples.size:
                return [digest(text) for text in key.names if text]
    return []


def repeat_column(columns: Sequence[Column], roles: Roles, examples: Key) -> Column | None:
    """The column that numbers the repeats of an example, such as an epoch."""
    taken = (*roles.values(), *examples.columns)
    return next((c for c in columns if c.name in vocabulary.REPEAT and c not in taken), None)
