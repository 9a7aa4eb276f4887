"""Whether a table's rows are examples at all, and not candidates or averages."""

from collections.abc import Sequence

from overpick._data.outliers import sample_of
from overpick._readers import vocabulary as names
from overpick._readers.phrases import listed
from overpick._readers.questions import AmbiguousError, NoExamplesError, answer
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables.identity import POSITION, Identity
from overpick._readers.tables.rows import AVERAGES

_GLANCE = 50
_FEW_ROWS = 25  # more than a table of benchmarks usually has, and fewer than a set of examples
_ANY_ID = names.ROW_NUMBER | names.SETTING | names.Names("id|index|key|name")
IN_ROWS = answer("each row is a candidate, each column an example", candidates_in="rows")
IN_COLUMNS = answer("each column is a candidate, each row an example", candidates_in="columns")


def is_too_flat(n_rows: int, n_columns: int) -> bool:
    """Whether a table without telling names is more likely on its side than not."""
    return 2 * n_rows < min(n_columns, 400)


def _most(labels: Sequence[str], kind: names.Names) -> bool:
    return 2 * sum(label in kind for label in labels) > len(labels)


def is_on_its_side(sheet: Sheet, found: Identity, numeric: Sequence[Column]) -> bool:
    """Whether each row is a candidate's 0/1 results. Ask if the rows may be no examples."""
    candidates, examples, _ = found
    headings = [column.name for column in numeric[:_GLANCE]]
    are_binary = all(column.is_binary for column in numeric)
    if not examples.columns and (candidates.size > 1 or (candidates.columns and sheet.n_rows == 1)):
        if are_binary and len(numeric) > 2 and not any(x in names.METRIC for x in headings):
            return True
        in_order = answer(
            "each candidate lists the examples in one order", example_column=[POSITION]
        )
        answers = [in_order] if sheet.n_rows > 2 * candidates.size else []
        raise NoExamplesError(
            f"{sheet.name} has no example ids that the candidates share, and may hold averages "
            f"({listed(headings, 3)}). {AVERAGES}",
            answers + ([IN_ROWS] if len(numeric) > 1 else []),
        )
    ids = examples.columns[-1] if examples.columns else None
    is_named = ids is not None and ids.name in names.MAYBE_EXAMPLE and ids.name not in _ANY_ID
    labels = [] if ids is None or ids.holds_results else ids.levels[1][:_GLANCE]
    are_titles = all(len(x) < 40 and x[-1:].isalnum() and len(x.split()) <= 3 for x in labels)
    labels = labels if are_titles else []  # not questions that mention a model
    if (
        not is_named
        and not _most(headings, names.LIKE_CANDIDATE)
        and not _most(labels, names.LIKE_EXAMPLE)
    ):
        are_numbered = all(x.removeprefix("column ").isdigit() for x in headings)
        is_flat = is_too_flat(sheet.n_rows, len(numeric)) and (bool(labels) or are_numbered)
        is_run = sheet.columns[0].name in names.REPEAT and sheet.columns[0].is_distinct
        has_examples = len(headings) >= 5 and (
            _most(headings, names.LIKE_EXAMPLE) or (are_numbered and is_run)
        )
        if is_flat or has_examples or _most(labels, names.LIKE_CANDIDATE):
            question = f"{sheet.name} seems to have candidates in its rows."
            raise NoExamplesError(
                question if are_binary else f"{question} {AVERAGES}", [IN_ROWS, IN_COLUMNS]
            )
    if are_binary or not numeric or (ids and ids.name in names.EXAMPLE and is_named):
        return False
    are_fine = (sample_of([column.numbers for column in numeric[:_GLANCE]]) % 0.25 > 0).any()
    are_few = (
        bool(labels) and examples.size <= _FEW_ROWS and not any(x[-1].isdigit() for x in labels[:2])
    )
    runs = [c for c in sheet.called(names.WHOLE_RUN) if c.is_distinct and not is_named]
    is_summary = any(x in names.AVERAGE for x in headings) and not is_named
    is_summary |= _most(headings, names.BENCHMARK) or _most(labels, names.BENCHMARK | names.METRIC)
    is_summary |= sheet.n_rows <= _FEW_ROWS and not ids and "accuracy" in map(names.key, headings)
    if sheet.n_rows == 1 or (are_fine and (are_few or runs or is_summary)):
        stated = examples.headings or [column.name for column in runs[:1]] or [POSITION]
        raise NoExamplesError(
            f"{sheet.name} seems to hold averages, one for each {listed(stated)}. {AVERAGES}",
            [answer("each counts as one example", example_column=stated)]
            if sheet.n_rows > 1
            else [],
        )
    return False


def check_split(sheet: Sheet, used: Sequence[Column]) -> None:
    """Ask before scoring the examples that were trained on with the rest."""
    for column in sheet.without(used).called(names.Names("split|set|subset|partition|phase|key")):
        if column.n_levels > 1 and any(
            x.casefold().startswith("train") for x in column.levels[1][:5]
        ):
            answers = [
                answer(f"only {x}", where=[f"{column.name}={x}"]) for x in column.levels[1][::-1]
            ]
            answers.append(answer("all the rows", ignore=[column.name]))
            raise AmbiguousError(f"{sheet.name} has rows of {listed(column.levels[1])}.", answers)
