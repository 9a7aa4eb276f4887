"""Checks that fresh results are fresh, and of the same kind as those of the search."""

import re
from collections.abc import Iterator
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from overpick._data.results import Results
from overpick._data.table import evaluate
from overpick._util.arrays import Floats, divide, midranks, sum_by
from overpick._util.diagnostic import Diagnostic
from overpick._util.errors import InputError

_FALSE_REFUSALS = 1e-4
_RECURRING_SHARE = 0.05  # a few common questions turn up in any two samples


def require_comparable(fresh: Results, results: Results) -> None:
    both_means = {fresh.metric, results.metric} <= {"accuracy", "pass rate", "score"}
    if fresh.greater_is_better != results.greater_is_better or not (
        both_means or fresh.metric == results.metric
    ):
        raise InputError(
            f"The fresh results hold {fresh.metric} and the search holds {results.metric}. "
            "Score both in the same way."
        )
    if results.n_groups is not None and fresh.n_groups is None:
        raise InputError(
            "The search's examples are in groups and the fresh ones are not, which would make the "
            "interval too narrow. Give the fresh examples their groups too."
        )


def diagnose_groups(fresh: Results, results: Results) -> Iterator[Diagnostic]:
    """A search that saw part of a group has learned about the rest of it."""
    old, new = (one.design.groups for one in (results, fresh))
    if old is None or new is None:
        return
    labels = tuple(set(old.tolist())), tuple(set(new.tolist()))
    if (seen := set(labels[0]) & set(labels[1])) and not _are_row_numbers(*labels):
        yield Diagnostic(
            "fresh-groups-seen",
            f"The search saw {len(seen):,} of the {len(labels[1]):,} fresh groups, such as "
            f"{min(map(str, seen))!r}, so on new groups the pick may do worse. Set whole groups "
            "aside, as overpick.seal does.",
        )


def require_unseen(fresh: Results, results: Results) -> None:
    """Refuse the search's own examples, known by their content, their ids or their results."""
    advice = "Fresh examples are those that the search never saw; overpick.seal sets some aside."
    if fresh._contents and results._contents:
        n_seen = len(fresh._contents & results._contents)
        if n_seen > _RECURRING_SHARE * len(fresh._contents):
            raise InputError(
                f"{n_seen:,} of the fresh examples have the same content as examples of the "
                f"search. {advice}"
            )
    elif all(ids := (fresh.examples or (), results.examples or ())) and not _are_row_numbers(*ids):
        if seen := set(map(str, ids[0])) & set(map(str, ids[1])):
            raise InputError(
                f"{len(seen):,} of the fresh examples were in the search, such as "
                f"{min(seen)!r}. {advice}"
            )
    elif _is_rerun(_results_in_order(results), _results_in_order(fresh)):
        raise InputError(
            "The fresh results repeat those of the search, example by example, far more closely "
            f"than chance allows: they look like a rerun. {advice}"
        )


def _results_in_order(results: Results) -> Floats:
    """How well the candidates did together on each example, by row number."""
    rows = np.nan_to_num(evaluate(results, slice(None)).influence)
    rows /= results.design.shares[:, np.newaxis]
    codes = results.design.example_codes
    totals: Floats = sum_by(codes, rows.sum(axis=1)) / np.bincount(codes)
    if results.examples and _are_row_numbers(results.examples):
        return totals[np.array(results.examples).astype(int).argsort()]
    return totals


def _is_rerun(old: Floats, new: Floats) -> bool:
    """Fisher's exact test of whether the same rows went well, beyond what sorting explains."""
    n = min(len(old), len(new))
    before, after = (_upper_half(one[:n]) for one in (old, new))
    n_before, n_after, n_both = before.sum(), after.sum(), (before & after).sum()
    both = np.arange(n_both, min(n_before, n_after) + 1)
    cells = np.array([both, n_before - both, n_after - both, n - n_before - n_after + both])
    margins = np.array([n_before, n_after, n - n_before, n - n_after])
    log_chances = gammaln(margins + 1).sum() - gammaln(n + 1) - gammaln(cells + 1).sum(axis=0)
    # Two sets that are sorted alike, as by topic, agree as well when one is moved by a row.
    chance, n_moved = n_before * n_after / n, (before & np.roll(after, 1)).sum()
    is_exact = n_both - chance > 2 * (n_moved - chance) or np.array_equal(old, new)
    return bool(is_exact and np.exp(log_chances).sum() < _FALSE_REFUSALS)


def _upper_half(values: Floats) -> NDArray[np.bool_]:
    shares = divide(values, float(np.abs(values).max())).round(9)  # ties must outlast rounding
    return midranks(shares) > len(values) / 2


def _are_row_numbers(*id_lists: tuple[object, ...]) -> bool:
    """Whether each table merely counts its own rows, so that equal ids mean nothing."""
    for ids in id_lists:
        numbers = {str(one) for one in ids if isinstance(one, Integral | str)}
        if not any(numbers == set(map(str, range(start, start + len(ids)))) for start in (0, 1)):
            return False
    return True


def require_not_named_for_another(fresh: Results, name: str, search: Results) -> None:
    """Refuse to take a lone fresh column for `name` if it, or its file, bears a rival's name."""
    text = _words(f"{fresh.names[0]} {fresh._origin}")
    borne = [one for one in search.names if not one.isdigit() and _words(one) in text]
    if borne and (meant := max(borne, key=len)) != name:
        raise InputError(
            f"The fresh results seem to be those of {meant!r}, but the pick is {name!r}. Score the "
            "pick on the fresh examples, under the name that it has in the search."
        )


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
