"""Which columns hold the results."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from overpick._data.outliers import central_column, sample_of, unlike
from overpick._readers import cells
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.questions import (
    AmbiguousError,
    Answer,
    InapplicableError,
    NoExamplesError,
    answer,
)
from overpick._readers.sheet import Column, Sheet
from overpick._readers.tables import predictions, rows
from overpick._readers.tables.identity import is_id
from overpick._readers.tables.roles import matches
from overpick._util.errors import option

_GLANCE, _FEW, _FEW_WORDS = 200, 40, 6
_COMPARISON = re.compile(r"([<>]=?)\s*(-?\d*\.?\d+)")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SEPARATORS = re.compile(r"[_ ./:-]+")
_RESULT = names.GAIN | names.LOSS | names.ANY_RESULT
_BOOKKEEPING = names.AMOUNT | names.FACT | names.LABEL
_NEVER_EMPTY_CANDIDATE = _BOOKKEEPING | names.METRIC | names.REMARK | names.MAYBE_EXAMPLE
_NEVER_EMPTY_CANDIDATE |= names.GROUP | names.SECTION | names.TOTAL | names.PREDICTION
_ALL = answer("every column is a candidate", candidates_in="columns")


class Measured(NamedTuple):
    columns: Sequence[Column]
    measure: str = ""  # what they measure, if that is their name, or a part of each name


def measured(
    sheet: Sheet, facts: Sequence[Column], is_by_row: bool, options: ReadOptions
) -> Measured:
    """Choose among the sheet's columns. With `is_by_row`, rows or files name the candidates."""
    if options.columns:
        stated = [c for c in sheet.columns if matches(c.name, options.columns)]
        stated = stated or [sheet.named(options.columns[0], "columns")]
        return Measured(stated, stated[0].name if is_by_row and len(stated) == 1 else "")
    if options.metric is not None:
        return _of_metric(sheet, options.metric)
    numeric = [c for c in sheet.columns if c.holds_results and not is_id(c)]
    if is_by_row and not any(column.name in names.GAIN for column in numeric):
        # A candidate that crashed has its column of results, with nothing in it.
        numeric += [column for column in sheet.called(names.GAIN) if not column.n_filled]
    if options.success and not any(map(_COMPARISON.fullmatch, options.success)):
        # A candidate that never succeeds has only the words for failure that the others have.
        worded = [c for c in sheet.columns if rows.fitting(c, options.success).any()]
        words = {word for column in worded for word in column.levels[1]}
        numeric = [c for c in sheet.columns if c.n_filled and words >= {*c.levels[1]}] or numeric
    if not numeric:
        raise _which_score(sheet, [])
    if options.candidates_in or options.runs_in_columns:
        is_by_row = False
    elif not is_by_row:
        plain = [c for c in numeric if c.name not in _BOOKKEEPING]
        kinds = {column.name.rpartition(".")[2] for column in plain}  # as in small.correct
        if len(kinds) == 1 < len(plain) and "." in plain[0].name and min(kinds) in names.METRIC:
            return _of_metric(sheet, min(kinds))
        is_by_row = len(kinds) == len(plain) > 0 and all(kind in names.METRIC for kind in kinds)
    if not is_by_row:
        return _candidates(sheet, numeric, options)
    scores = [c for c in numeric if c not in facts and not _is_aside(c)]
    is_named = len(scores) == 1 and scores[0].name in _RESULT
    if not is_named and (len(scores) != 1 or _other_answers(sheet, numeric)):
        raise _which_score(sheet, scores or ([] if _other_answers(sheet, numeric) else numeric))
    return Measured(scores, scores[0].name)


def _of_metric(sheet: Sheet, metric: str) -> Measured:
    """Return the column of this name, or each candidate's whose name starts or ends with it."""
    family = [c for c in sheet.columns if c.name.casefold() == metric.casefold()]
    parts = [c for c in sheet.columns if metric.casefold() in _affixes(c.name.casefold())]
    parts = [c for c in parts if c.holds_results or not c.n_filled] or parts
    ends = [column for column in parts if column.name.casefold().endswith(metric.casefold())]
    family = family or ends or parts or [sheet.named(metric, "metric")]
    # A path that all share, as in models.small.correct, is no part of a candidate's name.
    paths = [column.name.split(".") for column in family]
    if len(family) > 1 and all(f".{metric}." in f".{c.name}." != f".{metric}." for c in family):
        shared = {part for part in paths[0] if part[:1].isalpha() and all(part in p for p in paths)}
        own = [".".join(part for part in path if part not in shared) for path in paths]
        family = [replace(column, name=name) for column, name in zip(family, own, strict=True)]
    return Measured(family, metric if len(family) > 1 else family[0].name)


def _affixes(name: str) -> dict[str, str]:
    """Return each way to start or end a name at a separator, with the rest of the name."""
    cuts = [(name[: cut.start()], name[cut.end() :]) for cut in _SEPARATORS.finditer(name[:200])]
    return dict(cuts) | {end: start for start, end in cuts}


def _is_aside(column: Column) -> bool:
    """Whether a column is known not to be the score of a long table or a candidate's own file."""
    if column.name in names.LABEL | names.PREDICTION and column.name not in names.METRIC:
        return column.name not in _RESULT or not column.is_binary
    if column.name in _RESULT:
        return False
    return column.name in names.FACT or (column.name in names.AMOUNT and not column.is_binary)


def _which_score(sheet: Sheet, scores: Sequence[Column]) -> AmbiguousError:
    ranked = sorted(
        scores, key=lambda c: (c.name not in names.GAIN, c.name.count("."), -c.n_filled)
    )
    answers = [answer(f"the score is {quoted(c.name)}", metric=c.name) for c in ranked]
    if not any(column.name in names.GAIN for column in scores):
        answers = _other_answers(sheet, scores) + answers
    if len(scores) > 1 and len({c.name.rstrip("0123456789") for c in scores}) == 1:
        answers.insert(0, answer("the columns are runs of one candidate", runs_in_columns=True))
    if len(scores) > 1 and not any(c.name in names.METRIC for c in scores):
        answers.append(_ALL)
    if scores:
        which = listed((column.name for column in ranked), 12)
        return AmbiguousError(f"{sheet.name}: the results could be in {which}.", answers)
    return NoExamplesError(
        f"{sheet.name} has no plain results among {listed(c.name for c in sheet.columns)}. Name "
        f"true labels with {option('label')}, or a word for success with {option('success')}.",
        answers,
    )


def _other_answers(sheet: Sheet, numeric: Sequence[Column]) -> list[Answer]:
    """Offer the readings in which results are words, or are predictions of a label."""
    answers = [x for label in sheet.called(names.LABEL) for x in predictions.answers(sheet, label)]
    texts = [c for c in sheet.columns[:_GLANCE] if not c.holds_results and not is_id(c)]
    texts = [c for c in texts if 1 < c.n_levels <= min(_FEW_WORDS, sheet.n_rows / 2)]
    verdicts = [c for c in texts if c.name in _RESULT or _success_words(c)[0] in names.GAIN]
    if len(texts) > 1 and len({frozenset(c.levels[1]) for c in texts}) == 1:
        return answers + success_answers(texts[0])
    words = [
        x for c in verdicts or ([] if numeric else texts) for x in success_answers(c, metric=c.name)
    ]
    return words + answers if verdicts else answers + words


def _success_words(column: Column) -> list[str]:
    words = [word for word in column.levels[1] if word]
    return sorted(words, key=lambda word: word not in names.GAIN or word in names.LIKE_LOSS)


def success_answers(column: Column, **more: str) -> list[Answer]:
    words = _success_words(column)[: 2 * _FEW_WORDS]
    return [answer(f"{quoted(word)} is a success", **more, success=[word]) for word in words]


def _candidates(sheet: Sheet, numeric: Sequence[Column], options: ReadOptions) -> Measured:
    """Take the columns of a wide table for candidates, unless some seem to be something else."""
    is_said = options.candidates_in or options.runs_in_columns or options.success
    totals = rows.derived([c.name for c in numeric], [c.numbers for c in numeric])
    kept = [column for j, column in enumerate(numeric) if j not in totals]
    if not is_said and (family := _one_family(sheet, kept)):
        return family
    named = {column for column in kept if column.name in _BOOKKEEPING}
    if 0 < len(named) < len(kept):
        usual = sample_of([c.numbers for c in kept if c not in named][:_GLANCE])
        is_unlike = unlike(sample_of([c.numbers for c in named]), usual, is_suspect=True)
        kept = list(replace(sheet, columns=kept).without(compress(named, is_unlike)).columns)
    if not is_said:
        _check_alike(sheet, kept, options)
    # A candidate with no result at all may be a run that crashed, which must not go unseen.
    chosen = set(kept)
    return Measured([c for c in sheet.columns if c in chosen or _is_empty_candidate(c)])


def _is_empty_candidate(column: Column) -> bool:
    is_empty = cells.meaning(column.cell(0)) is not None and not column.n_filled
    return is_empty and column.name not in _NEVER_EMPTY_CANDIDATE


def in_percent(sheet: Sheet) -> Sheet:
    """Beside columns of bare percentages, 85% is 85."""
    signed = {c for c in sheet.columns if c.words and c.cell(0).endswith("%") and c.holds_results}
    bare = [c for c in sheet.columns if signed and c not in signed and c.holds_results]
    bare = [c for c in bare if c.name not in _BOOKKEEPING | names.TOTAL and not is_id(c)]
    if not bare or not all(1 < np.nanmax(c.numbers) <= 100 for c in bare):
        return sheet
    columns = [Column(c.name, 100.0 * c.numbers) if c in signed else c for c in sheet.columns]
    return replace(sheet, columns=columns)


def _one_family(sheet: Sheet, columns: Sequence[Column]) -> Measured | None:
    """Where names such as a_bleu and a_f1 give each candidate several measures, ask for one."""
    stems: dict[str, set[str]] = {}
    for column in columns[:_GLANCE]:
        for affix, stem in _affixes(column.name).items():
            stems.setdefault(affix, set()).add(stem)
    families = {affix: its for affix, its in stems.items() if 1 < len(its) < len(columns[:_GLANCE])}
    known = [affix for affix in families if affix in names.METRIC | names.PREDICTION]
    members = {
        tuple(c for c in columns if affix in _affixes(c.name)): affix
        for affix in sorted(families, key=len)
        if any(families[affix] == families[other] for other in known)
    }
    answers: list[Answer] = []
    guesses: list[Answer] = []
    for family, affix in sorted(members.items(), key=lambda item: item[1] not in names.GAIN):
        rest = replace(sheet, columns=columns).without(family).columns
        if affix in names.GAIN and all(c.name in names.AMOUNT and not c.is_binary for c in rest):
            return _of_metric(sheet, affix)
        answers.append(answer(f"the score is {quoted(affix)}", metric=affix))
        pattern = f"{affix}*" if family[0].name.startswith(affix) else f"*{affix}"
        unnamed = sheet.without(family).columns[:_GLANCE] if affix in names.PREDICTION else []
        for label in sheet.called(names.LABEL) or [
            c for c in unnamed if c.is_whole or len(rest) < 3
        ]:
            ways = predictions.answers(replace(sheet, columns=family), label)[:2]
            guesses += [answer(x.meaning, **x.options, columns=[pattern]) for x in ways]
    if not members:
        return None
    guesses.sort(key=lambda one: len(one.options))  # classes before probabilities
    answers = answers + guesses if all(x in names.GAIN for x in known) else guesses + answers
    which = listed(members.values())
    raise AmbiguousError(
        f"{sheet.name} has columns for {which} of each candidate.", [*answers, _ALL]
    )


def _check_alike(sheet: Sheet, kept: Sequence[Column], options: ReadOptions) -> None:
    """Ask about the columns that may be a fact, a measure or the label of the others."""
    are_binary = all(column.is_binary for column in kept)
    sample = sample_of([column.numbers for column in kept[: _FEW if are_binary else None]])
    odd = [c for c in compress(kept, unlike(sample, sample)) if not _has_strays(c)]
    if options.states_direction and odd:  # then only a column that would win is worth a question
        sign = 1 if options.higher_is_better else -1
        odd = odd if max(kept, key=lambda c: sign * np.nanmean(c.numbers)) in odd else []
    named = [
        c for c in kept if c.name in _BOOKKEEPING and not (c.is_binary and c.name in names.AMOUNT)
    ]
    measures = [c for c in kept if c.name in names.METRIC and not options.states_direction]
    doubts = list(dict.fromkeys([*named, *odd, *measures])) if len(kept) > 1 else []
    labels = [c for c in doubts if c.name in names.LABEL]
    if not (doubts or options.states_direction or kept[0].name in names.GAIN):
        labels = [c for c in sheet.called(names.LABEL) if predictions.answers(sheet, c)]
        guesses = [c for c in kept[:_GLANCE] if c.name in names.PREDICTION]
        are_shares = all(c.is_share for c in kept) and not kept[0].is_binary
        centre = None if options.ignore or are_shares else central_column(sample)
        if 2 * len(guesses) > len(kept[:_GLANCE]):
            labels += [c for c in sheet.without(guesses).columns if predictions.answers(sheet, c)]
        elif centre is not None and not _is_one_of(kept[centre], kept):
            labels.append(kept[centre])
        doubts = list(dict.fromkeys(labels))
    if not doubts:
        return
    which = listed(column.name for column in doubts)
    left_out = answer(f"{which} left out", ignore=[column.name for column in doubts])
    ways = [x for c in (labels or doubts)[:2] for x in predictions.answers(sheet, c)]
    scores = [answer(f"the score is {quoted(c.name)}", metric=c.name) for c in measures]
    raise AmbiguousError(
        f"{sheet.name}: by name or by value, {which} may be no candidate like the other columns, "
        "but their label or some other fact.",
        [*scores, *ways, left_out, _ALL] if labels else [*scores, left_out, *ways, _ALL],
    )


def _is_one_of(column: Column, columns: Sequence[Column]) -> bool:
    """Whether a name is a baseline's, or numbered as others are. Variants surround those too."""
    stems = [other.name.rstrip("0123456789") for other in columns]
    return column.name in names.LIKE_CANDIDATE or stems.count(column.name.rstrip("0123456789")) > 1


def _has_strays(column: Column) -> bool:
    """Whether words, or one number, stand among 0s and 1s, which is a question about cells."""
    values = set(np.unique(column.numbers[np.isfinite(column.numbers)]).tolist())
    return bool(column.n_unreadable) or (len(values) == 3 and {0, 1} < values)


def with_successes(sheet: Sheet, columns: Sequence[Column], options: ReadOptions) -> list[Column]:
    """Return the columns as numbers, or refuse the first cell that is no result."""
    if options.success:
        marked = [_with_success(column, options) for column in columns]
        if all(c.is_binary for c in columns) and not any((c.numbers == 1).any() for c in marked):
            message = f"{sheet.name} holds 0 and 1, and no {listed(options.success)}."
            raise InapplicableError(message, "success")
        return marked
    for column in columns:
        is_worded = column.n_unreadable and not any(x[:1].isdigit() for x in column.levels[1])
        if (is_worded and column.name in _RESULT) or (column.n_filled and not column.holds_results):
            words = listed(column.levels[1])
            question = f"{sheet.name}: {quoted(column.name)} holds the words {words}."
            raise AmbiguousError(question, success_answers(column))
        sheet.results(column)
    return list(columns)


def _with_success(column: Column, options: ReadOptions) -> Column:
    is_success = rows.fitting(column, options.success)
    for test in filter(None, map(_COMPARISON.fullmatch, options.success)):
        is_passed = _COMPARISONS[test[1]](column.numbers, float(test[2]))
        is_success |= is_passed & np.isfinite(column.numbers)
    return Column(column.name, np.where(np.isnan(column.numbers), np.nan, is_success))
