"""The columns that say something about each example: its group, task, weight, label and time."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from numpy.typing import NDArray

from overpick._data.notes import SamplingNote
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions, Role
from overpick._readers.phrases import quoted
from overpick._readers.questions import AmbiguousError, answer
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.dates import dates_of, times_of
from overpick._readers.tables.keys import Key
from overpick._readers.tables.predictions import classes
from overpick._util.errors import option
from overpick._util.text import counted

Roles = Mapping[Role, Column]

REPOSITORY = "repo"  # a group that SWE-bench ids hold, though no column names it
_MANY = 10  # groups to resample, or examples to a task
_USUAL_NAMES: dict[Role, names.Names] = {
    "group": names.GROUP,
    "strata": names.STRATUM,
    "weights": names.WEIGHT,
}


def matches(name: str, patterns: Collection[str]) -> bool:
    """Whether one of the patterns is the name, or fits it with * for any text."""
    name = name.casefold()
    return any(
        pattern.casefold() == name.strip("()")
        or fnmatchcase(name, pattern.casefold().replace("[", "[[]"))
        for pattern in patterns
    )


def stated_roles(sheet: Sheet, options: ReadOptions) -> dict[Role, Column]:
    """Take the columns that options name, then those whose own names leave no doubt."""
    asked = options.roles
    if options.group == REPOSITORY and not sheet.called(names.Names(REPOSITORY)):
        del asked["group"]
    keywords = {"task": "macro" if options.macro else "task_column"}
    roles = {role: sheet.named(x, keywords.get(role, role)) for role, x in asked.items()}
    for role, usual in _USUAL_NAMES.items():
        for column in sheet.called(usual) if getattr(options, role) is None else ():
            if column not in roles.values() and not column.is_blank.all():
                roles.setdefault(role, column)
    return roles


def with_design(
    roles: Roles, columns: Sequence[Column], candidates: Key, examples: Key, options: ReadOptions
) -> Roles:
    """Add the seeds, tasks, groups and dates among `columns`, where the cells bear them out."""
    found = dict(roles)
    for column in (*examples.columns, *columns):
        is_dated = dates_of(column) is not None
        if column.name in names.SEED and column not in (*found.values(), *examples.columns):
            runs = candidates.plus(column)  # a seed for each answer is no run
            if 2 * runs.n_pairs(examples) > runs.size * examples.size:
                found.setdefault("runs", column)
        is_part = column in examples.columns[:-1]
        is_named = is_dated or is_part or column.name in names.TASK | names.CLUSTER
        if not is_named or column in found.values() or column.is_blank.any():
            continue
        # The date of an evaluation, unlike an example's own, differs among the example's rows.
        if not examples.determines(column) or (column.holds_results and column.is_binary):
            continue
        n_levels = column.n_levels
        are_large = n_levels * min(n_levels, _MANY) <= examples.size
        if is_dated and n_levels > 1 and not options.no_time and "time" not in found:
            found.setdefault("dates", column)
        elif column.name in (names.SECTION if is_part else names.TASK) and are_large:
            found.setdefault("task", column)
        elif _MANY <= n_levels < examples.size and "strata" not in roles and not is_dated:
            found.setdefault("group", column)
    return found


def facts_of(sheet: Sheet, roles: Roles, examples: Key | None = None) -> dict[Role, NDArray[Any]]:
    """Return each role's value in every row; or for every example, whose rows must agree."""
    facts: dict[Role, NDArray[Any]] = {}
    for role, column in roles.items():
        if role != "runs":  # a candidate that is not random has no seed
            require_filled(sheet, column)
        if role == "weights":
            fact = sheet.results(column).astype(float)
            if (bad := ~(fact >= 0)).any():
                raise sheet.bad_cell(column, int(bad.argmax()), "is no weight. Write 0 or more.")
        elif role in ("time", "dates"):
            fact = times_of(sheet, column)
        else:
            fact = classes(column, column) if role == "label" else column.texts
        if examples is not None and role != "runs":
            first = fact[examples.first]
            if (differs := fact != first[examples.codes]).any():
                complaint = f"differs from the {role} in an earlier row of the same example."
                advice = f"Check {option('example_column')}, or use {option('ignore')}."
                raise sheet.bad_cell(column, int(differs.argmax()), f"{complaint} {advice}")
            fact = first
        facts[role] = fact
    return facts


def require_filled(sheet: Sheet, column: Column) -> None:
    if (blank := column.is_blank).any():
        fault = sheet.bad_cell(column, int(blank.argmax()), "is empty. Fill it in.")
        raise AmbiguousError(str(fault), [answer("such rows left out", where=[f"{column.name}!="])])


def role_notes(roles: Roles, options: ReadOptions) -> list[str]:
    notes: list[str] = []
    for role, column in roles.items():
        name = quoted(column.name)
        if role == "group":
            note = f"The {counted(column.n_levels, 'group')} of {name} are resampled whole."
            other = f" If they are classes or fixed shares, pass {option('strata', column.name)}."
            notes.append(SamplingNote(note if options.group else note + other))
        elif role == "strata":
            values = counted(column.n_levels, "value")
            notes.append(SamplingNote(f"The strata are the {values} of {name}."))
        elif role == "weights":
            notes.append(f"Examples are weighted by {name}.")
        elif role in ("runs", "task") and column.n_levels > 1:
            notes.append(f"{'Runs' if role == 'runs' else 'Tasks'} come from {name}.")
        elif role == "label":
            metric = options.metric or "accuracy"
            notes.append(f"Cells are predictions of {name}, scored by {metric}.")
    return notes
