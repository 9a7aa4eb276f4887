"""Gaps that hide wrong answers, and searches that learn from the examples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from overpick import InputError, Results, audit, seal
from overpick._inference.search_signs import climb_p_value

DRAWS = np.random.default_rng(0).random((400, 30))
CLIMB = Results.from_correct(np.linspace(0.5, 0.8, 30) > DRAWS)


def codes(found):
    return [diagnostic.code for diagnostic in found.diagnostics]


def test_nobody_wins_by_skipping_the_hard_examples():
    table = (DRAWS[:, :2] < [0.85, 0.7]).astype(float)
    table[(DRAWS[:, 1] > 0.78), 1] = np.nan
    results = Results.from_correct(table, names=["honest", "skipper"])
    found = audit(results, rng=0)
    assert results.scores.argmax() == 1
    assert found.winner == "honest"
    assert "winner-depends-on-gaps" in codes(found)


def test_the_interval_holds_whatever_the_winners_gaps_were():
    table = (DRAWS[:, :2] < [0.9, 0.6]).astype(float)
    table[::10, 0] = np.nan
    found = audit(Results.from_correct(table), rng=0)
    failed, passed = (
        audit(Results.from_correct(np.nan_to_num(table, nan=v)), rng=0) for v in (0, 1)
    )
    assert found.score == np.nanmean(table[:, 0])
    assert found.interval[0] == pytest.approx(failed.interval[0])
    assert found.interval[1] >= passed.interval[1]
    assert codes(found) == ["winner-has-gaps"]


def test_a_pruned_candidate_is_set_aside_by_name():
    table = {"full": DRAWS[:, 0] < 0.7, "pruned": [1] * 20 + [None] * 380, "failed": [None] * 400}
    found = audit(Results.from_correct(table), rng=0)
    assert (found.winner, found.contenders) == ("full", ("full",))
    assert found.set_aside == ("pruned", "failed")
    assert found.win_shares.tolist() == [1, 0, 0]
    for role in ("winner", "baseline"):
        with pytest.raises(InputError, match="too few results"):
            audit(Results.from_correct(table), **{role: "pruned"})


@pytest.mark.parametrize(
    "scored",
    [
        lambda hits: Results.from_correct(hits, weights=np.r_[[10] * 20, [1] * 380]),
        lambda hits: Results.from_predictions(hits, np.arange(400) < 60, "recall"),
        lambda hits: Results.from_correct(hits, examples=np.arange(400) // 10),
    ],
    ids=["weights", "positives", "repeats"],
)
def test_gaps_count_for_what_their_rows_are_worth(scored):
    hits = (DRAWS[:, 0] < 0.6) * 1.0
    gapped, failed, passed = (
        audit(scored(np.r_[[filler] * 20, hits[20:]]), rng=0) for filler in (np.nan, 0, 1)
    )
    assert gapped.interval == pytest.approx((failed.interval[0], passed.interval[1]))


def test_nobody_wins_by_crashing_on_the_wrong_repeats():
    table = {"crasher": np.where(DRAWS[:, 0] < 0.5, 1, np.nan), "honest": DRAWS[:, 1] < 0.7}
    ids = np.arange(400) // 5
    found = audit(Results.from_correct(table, examples=ids), rng=0)
    assert (found.winner, codes(found)) == ("honest", ["winner-depends-on-gaps"])
    assert audit(Results.from_correct(table, examples=ids, missing="drop")).winner == "crasher"


def test_a_short_run_that_leads_even_with_its_gaps_failed_competes():
    table = np.where(np.arange(400)[:, None] < [280, 400], DRAWS[:, :2] < [0.99, 0.5], np.nan)
    found = audit(Results.from_correct(table), rng=0)
    assert (found.winner, found.set_aside) == ("0", ())


@pytest.mark.parametrize(("accuracy", "is_named"), [(0.99, True), (0.8, False)])
def test_a_short_run_that_is_clearly_ahead_is_named_in_the_headline(accuracy, is_named):
    table = np.where(np.arange(400)[:, None] < [200, 400], DRAWS[:, :2] < [accuracy, 0.8], np.nan)
    found = audit(Results.from_correct(table), rng=0)
    assert found.set_aside == ("0",)
    assert ("winner-depends-on-gaps" in codes(found)) == is_named
    assert "best of those with enough results" in str(found)


def test_a_rival_that_differs_only_by_its_gaps_is_no_tie_and_may_be_better():
    table = {"full": [1] * 80 + [0] * 20, "gapped": [1] * 80 + [None] * 20}
    found = audit(Results.from_correct(table), rng=0)
    assert (found.ties, found.max_cost) == ((), pytest.approx(0.2))
    assert "lacks 20" in str(found)


def test_climbing_scores_fail_the_checks_until_explained():
    doubted = audit(CLIMB, baseline=0, rng=0)
    stated = audit(CLIMB, baseline=0, fixed_candidates=True, rng=0)
    for found, passes in ((doubted, False), (stated, True)):
        assert (found.clears_gain(), found.clears_score(0.1)) == (passes, passes)
        assert found.is_adaptive != passes


@given(st.integers(0, 10_000))
def test_the_climb_warning_against_spearman(seed):
    correct = np.random.default_rng(seed).random((50, 15)) < np.linspace(0.5, 0.65, 15)
    scores = correct.mean(axis=0)
    expected = stats.spearmanr(np.arange(15), scores, alternative="greater").pvalue
    assert climb_p_value(scores) == pytest.approx(expected, abs=1e-9)


def test_fresh_examples_decide_alone():
    found = audit(CLIMB, fresh=Results.from_correct(np.arange(80) < 40), rng=0)
    assert (found.estimate, found.fresh_examples, found.at_most) == (0.5, 80, False)
    assert found.interval == pytest.approx(stats.binomtest(40, 80).proportion_ci())


def test_fresh_results_are_matched_by_name():
    search = Results.from_correct({"old": [0, 0, 1], "new": [1, 1, 1]})
    fresh = Results.from_correct({"new": [1, 0, 0, 0], "old": [1, 1, 1, 0]})
    assert audit(search, fresh=fresh, baseline="old", rng=0).gain.estimate == -0.5
    with pytest.raises(InputError, match="no candidate named 'new'"):
        audit(search, fresh=fresh.take(["old"]))


def test_examples_that_the_search_saw_are_not_fresh():
    search = Results.from_correct([1, 0, 1], examples=["a", "b", "c"])
    with pytest.raises(InputError, match=r"1 of the fresh examples .* 'c'"):
        audit(search, fresh=Results.from_correct([1, 0], examples=["c", "d"]))
    with pytest.raises(InputError, match="repeat those of the search"):
        audit(CLIMB, fresh=CLIMB)


@given(st.integers(4, 200), st.floats(0.05, 0.95), st.integers(0, 99))
def test_a_seal_parts_the_examples_and_keeps_groups_whole(n, share, seed):
    groups = np.arange(n) // 3
    parts = seal(n, share, groups=groups, rng=seed)
    assert sorted([*parts.search, *parts.sealed]) == list(range(n))
    assert len(parts.search) * len(parts.sealed) > 0
    assert not set(groups[parts.search]) & set(groups[parts.sealed])


def test_a_seal_takes_each_stratum_and_example_evenly():
    strata = np.repeat([0, 1], [8, 32])
    sealed = np.array([seal(strata, strata=strata, rng=seed).sealed for seed in range(400)])
    assert (strata[sealed].sum(axis=1) == 8).all()
    assert stats.chisquare(np.bincount(sealed.ravel())).pvalue > 1e-3
    assert (seal(40).sealed == seal(40).sealed).all()


def test_fresh_groups_must_be_given_and_new():
    def grouped(rows, groups):
        return Results.from_correct(DRAWS[rows, :2] < 0.7, groups=groups and groups * 10)

    search = grouped(slice(30), ["ann", "bo", "cy"])
    for groups, is_seen in ((["cy", "di"], True), (["di", "ed"], False)):
        found = audit(search, fresh=grouped(slice(30, 50), groups), rng=0)
        assert found.was_diagnosed("fresh-groups-seen") == is_seen
    with pytest.raises(InputError, match="their groups too"):
        audit(search, fresh=grouped(slice(30, 50), None))


def test_an_early_skipper_does_not_hide_what_the_search_found():
    skipper = np.where(DRAWS[:, 0] < 0.7, 1, np.where(DRAWS[:, 0] < 0.77, 0, np.nan))
    found = audit(Results.from_correct(np.c_[skipper, DRAWS[:, 1:4] < [0.5, 0.6, 0.85]]), rng=0)
    assert (np.diff(found.curve.apparent) >= 0).all()
    assert found.curve.apparent[0] < found.curve.apparent[-1] == pytest.approx(found.score)
