"""The columns that say something about each example: its group, stratum, weight and label."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.notes import SamplingNote
from overpick._readers import vocabulary
from overpick._readers.options import ReadOptions, Role
from overpick._readers.phrases import quoted
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.dates import times_of
from overpick._readers.tables.predictions import classes
from overpick._util.text import counted

Roles = Mapping[Role, Column]

REPOSITORY = "repo"  # a group that SWE-bench ids hold, though no column names it
_FEW_GROUPS = 30
_USUAL_NAMES: dict[Role, vocabulary.Names] = {
    "group": vocabulary.GROUP,
    "strata": vocabulary.STRATUM,
    "weights": vocabulary.WEIGHT,
}


def matches(name: str, patterns: Collection[str]) -> bool:
    """Whether one of the patterns is the name, or fits it with * for any text."""
    name = name.casefold()
    return any(
        pattern.casefold() == name.strip("()")
        or fnmatchcase(name, pattern.casefold().replace("[", "[[]"))
        for pattern in patterns
    )


def without_ignored(sheet: Sheet, options: ReadOptions) -> Sheet:
    """Drop the columns of --ignore, and those with neither a name nor a cell."""
    names = [column.name for column in sheet.columns]
    unmatched = [p for p in options.ignore if not any(matches(name, [p]) for name in names)]
    unwanted = [
        column
        for column in sheet.columns
        if (options.ignore and matches(column.name, options.ignore))
        or (not column.name and column.is_blank.all())
    ]
    notes = (f"No column matches --ignore {quoted(pattern)}." for pattern in unmatched)
    return sheet.without(unwanted).noting(*notes)


def asked_roles(sheet: Sheet, options: ReadOptions) -> dict[Role, Column]:
    """Return the columns that options name."""
    asked = options.roles
    if options.group == REPOSITORY and not any(
        matches(c.name, [REPOSITORY]) for c in sheet.columns
    ):
        del asked["group"]
    return {role: sheet.named(name, f"--{role}") for role, name in asked.items()}


def find_roles(sheet: Sheet, options: ReadOptions) -> dict[Role, Column]:
    """Take the columns that options name, then those whose own names leave no doubt."""
    roles = asked_roles(sheet, options)
    for role, usual in _USUAL_NAMES.items():
        if getattr(options, role) is None:
            found = [c for c in sheet.columns if c.name in usual and c not in roles.values()]
            if found and not found[0].is_blank.all():
                roles[role] = found[0]
    return roles


def facts_of(sheet: Sheet, roles: Roles) -> dict[Role, NDArray[Any]]:
    """Return each role's value in every row."""
    facts: dict[Role, NDArray[Any]] = {}
    for role, column in roles.items():
        if role != "runs":  # a candidate that is not random has no seed
            require_filled(sheet, column)
        if role == "weights":
            facts[role] = weights = sheet.results(column).astype(float)
            if (bad := ~(weights >= 0)).any():
                raise sheet.bad_cell(column, int(bad.argmax()), "is no weight. Write 0 or more.")
        elif role in ("time", "dates"):
            facts[role] = times_of(sheet, column)
        else:
            facts[role] = classes(column, column) if role == "label" else column.texts
    return facts


def require_filled(sheet: Sheet, column: Column) -> None:
    if (blank := column.is_blank).any():
        raise sheet.bad_cell(
            column, int(blank.argmax()), "is empty. Fill it in, or delete the row."
        )


def role_notes(roles: Roles, options: ReadOptions) -> list[str]:
    notes: list[str] = []
    for role, column in roles.items():
        name = quoted(column.name)
        if role == "group":
            notes += map(SamplingNote, _group_notes(column, options))
        elif role == "strata":
            values = counted(len(column.levels[1]), "value")
            notes.append(SamplingNote(f"The strata are the {values} of {name}."))
        elif role == "weights":
            notes.append(f"Examples are weighted by {name}.")
        elif role == "runs":
            notes += [f"Runs come from {name}."] * (len(column.levels[1]) > 1)
        elif role == "label":
            notes.append(
                f"Cells are predictions of {name}, scored by {options.metric or 'accuracy'}."
            )
    return notes


def _group_notes(column: Column, options: ReadOptions) -> list[str]:
    name, n_groups = quoted(column.name), len(column.levels[1])
    notes = [
        f"The {counted(n_groups, 'group')} of {name} are resampled whole, so the answer is for "
        "new groups."
    ]
    if options.group is None:
        warning = "So few make the interval wide. " * (n_groups < _FEW_GROUPS)
        notes.append(
            f"{warning}If they are classes or other fixed shares, pass --strata {name}; if they "
            f"do not matter, --ignore {name}."
        )
    return notes


def per_example(
    sheet: Sheet, roles: Roles, examples: NDArray[np.intp], first: NDArray[np.intp]
) -> dict[Role, NDArray[Any]]:
    """Return each role's value for every example of a long table, whose rows must agree."""
    facts = facts_of(sheet, {role: column for role, column in roles.items() if role != "runs"})
    for role, fact in facts.items():
        if (differs := fact != fact[first][examples]).any():
            raise sheet.bad_cell(
                roles[role],
                int(differs.argmax()),
                f"differs from an earlier row of the same example, which can have only one {role}. "
                "Check the ids (--example-column), or leave the column out with --ignore.",
            )
    return {role: fact[first] for role, fact in facts.items()}
