from itertools import combinations

import numpy as np
import pytest

from overpick import InputError, Results, audit
from overpick._inference.order_statistics import expected_best

RNG = np.random.default_rng(0)
HARDNESS, OWN = RNG.normal(size=(600, 1)), RNG.normal(size=(600, 40))


def test_split_wins_against_enumeration():
    correct = np.random.default_rng(3).random((11, 4)) < 0.6
    found = audit(Results.from_correct(correct), n_splits=40_000, rng=0)
    wins, overfit = [], []
    for train in combinations(range(11), 5):
        seen, unseen = correct[list(train)].mean(0), np.delete(correct, train, axis=0).mean(0)
        wins.append((seen == seen.max()) / (seen == seen.max()).sum())
        overfit.append(wins[-1] @ (seen - unseen >= found.split_margin - 1e-9))
    assert found.win_shares == pytest.approx(np.mean(wins, axis=0), abs=0.01)
    assert found.overfit_share == pytest.approx(np.mean(overfit), abs=0.01)
    assert (found.disagreements == (correct != correct[:, [found.winner_index]]).sum(0)).all()


@pytest.mark.parametrize(
    ("correct", "verdict"),
    [
        (OWN < 0.5, "neither"),
        (HARDNESS + 0.05 * OWN < 0.5, "similarity"),
        (np.r_[0.5, 0.5, 0.5, [-0.5] * 37] > OWN, "splitting"),
    ],
)
def test_why_names_what_was_planted(correct, verdict):
    why = audit(Results.from_correct(correct), rng=0).why
    assert why.verdict == verdict
    assert why.without_both == pytest.approx(expected_best(40) * np.sqrt(0.21 / 600), rel=0.06)


def test_the_curve_rises_in_appearance_only_among_equals():
    curves = [
        audit(Results.from_correct(np.random.default_rng(s).random((200, 64)) < 0.5), rng=s).curve
        for s in range(20)
    ]
    apparent, expected = np.mean([(one.apparent, one.expected) for one in curves], axis=0)
    assert apparent[-1] > 0.57
    assert expected == pytest.approx(0.5, abs=0.025)


def test_gain_and_the_required_checks():
    results = Results.from_correct(
        HARDNESS + OWN[:, :3] < [0, 1, 0.95], names=["old", "new", "twin"]
    )
    found = audit(results, baseline="old", rng=0)
    assert found.gain.observed == pytest.approx(found.score - results.scores[0])
    assert (found.clears_gain(0.1), found.clears_gain(0.3)) == (True, False)
    assert (found.clears_score(0.6), found.clears_score(found.estimate)) == (True, False)
    with pytest.raises(InputError, match=r"write 0\.8"):
        found.clears_score(80)


def test_a_loss_must_stay_under_the_required_score():
    found = audit(Results.from_scores(np.square(OWN[:, :3]) * [1, 2, 3], False), baseline=1, rng=0)
    assert (found.clears_score(1.5), found.clears_score(0.9)) == (True, False)
    assert found.gain.interval[0] > 0


def test_the_cheapest_contender_is_not_the_cheapest_candidate():
    results = Results.from_correct(OWN[:, :3] < [1, 1, 0], names=["large", "medium", "small"])
    found = audit(results, costs={"small": 1, "medium": 5, "large": 50}, rng=0)
    assert (set(found.contenders), found.cheapest) == ({"large", "medium"}, "medium")


def test_normal_draws_win_as_often_as_half_splits(monkeypatch):
    rng = np.random.default_rng(0)
    results = Results.from_scores(rng.normal(size=(12_000, 5)) + rng.normal(size=(12_000, 1)))
    drawn = audit(results, rng=0)
    shares = [*drawn.win_shares, drawn.overfit_share]
    monkeypatch.setattr("overpick._inference.noise._UNITS_FOR_NORMAL_HALVES", np.inf)
    split = audit(results, rng=0)
    assert shares == pytest.approx([*split.win_shares, split.overfit_share], abs=0.04)
