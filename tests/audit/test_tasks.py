"""Several tasks in one table."""

import numpy as np
import pytest

from overpick import Results, audit
from overpick._data.tasks import with_tasks

TASKS = np.repeat(["big", "small"], [400, 40])
HARDNESS = np.r_[np.arange(400) / 400, np.arange(40) / 40]


def audited(weighting, on_small=0.3):
    table = {
        "main": np.where(TASKS == "big", 0.6, 0.9) > HARDNESS,
        "pr": np.where(TASKS == "big", 0.8, on_small) > HARDNESS,
    }
    results = with_tasks(Results.from_correct(table, strata=TASKS), weighting)
    return audit(results, baseline="main", rng=0)


def test_each_task_has_a_leader():
    found = audited("pooled")
    assert found.to_dict()["task_leaders"] == [
        {"task": "big", "n_examples": 400, "leader": "pr", "score": 0.8, "pick_score": 0.8},
        {"task": "small", "n_examples": 40, "leader": "main", "score": 0.9, "pick_score": 0.3},
    ]
    for page in (str(found), found.to_markdown(), found.to_html(), found._repr_html_()):
        assert "small" in page.split("eader", 1)[1]


def test_the_macro_average_counts_tasks_equally():
    found = audited("macro")
    assert (found.winner, found.score) == ("main", pytest.approx(0.75))


def test_checks_hold_under_both_weightings_unless_one_is_stated():
    unstated, pooled = audited("unstated"), audited("pooled")
    assert (unstated.winner, unstated.interval) == (pooled.winner, pooled.interval)
    assert (pooled.clears_gain(), pooled.clears_score(0.65)) == (True, True)
    assert (unstated.clears_gain(), unstated.clears_score(0.65)) == (False, False)
    assert unstated.clears_score(0.3)
    assert "main if tasks count equally" in unstated.alerts[0].message
    assert "clearly the best" not in str(unstated)


def test_weightings_that_agree_need_no_word():
    found = audited("unstated", on_small=0.9)
    assert found.clears_gain()
    assert not found.alerts
