"""The answers on a few dozen tables, so that a change to the code cannot move them unnoticed.

After a deliberate change to the method, write them anew with `python tests/audit/test_pinned.py`.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from overpick import Results, audit

PINNED = Path(__file__).with_name("pinned.json")
SHAPES = {"small": (40, 4), "wide": (150, 60), "tall": (1500, 12)}


def results_of(kind, n, k, rng):
    skill = 0.7 + 0.08 * rng.standard_normal(k)
    signal = skill + 0.7 * rng.standard_normal((n, 1)) + 0.7 * rng.standard_normal((n, k))
    y, rows = rng.random(n) < 0.35, np.arange(n)
    margins = signal + 1.5 * y[:, None] - 1.5
    gaps = rng.random((n, k)) < 0.03
    gaps[n // 3 :, 2] = True
    return {
        "right or wrong": lambda: Results.from_correct(signal > 0),
        "rarely right": lambda: Results.from_correct(signal > 2.6),
        "shares": lambda: Results.from_scores(expit(signal)),
        "losses": lambda: Results.from_scores((signal - 0.7) ** 2, False),
        "rewards": lambda: Results.from_scores(30 * signal),
        "groups": lambda: Results.from_correct(signal > 0, groups=np.sqrt(4 * rows).astype(int)),
        "strata": lambda: Results.from_correct(signal > 0, strata=y, weights=1 + rows % 3),
        "runs": lambda: Results.from_correct(signal > 0, runs=rows % 2),
        "time": lambda: Results.from_scores(signal + np.sin(rows / 3)[:, None], time=True),
        "gaps": lambda: Results.from_correct(np.where(gaps, np.nan, signal > 0)),
        "f1": lambda: Results.from_predictions((margins > 0) * 1, y * 1, "f1"),
        "roc_auc": lambda: Results.from_predictions(margins, y * 1, "roc_auc", folds=rows % 2),
    }[kind]()


KINDS = (
    *("right or wrong", "rarely right", "shares", "losses", "rewards", "groups", "strata"),
    *("runs", "time", "gaps", "f1", "roc_auc"),
)
CASES = [
    *(f"{kind}/{shape}/best" for kind in KINDS for shape in SHAPES),
    *(f"{kind}/wide/{way}" for kind in KINDS[:4] for way in ("other", "fresh", "baseline wins")),
]


def answers(case):
    kind, shape, way = case.split("/")
    rng = np.random.default_rng(list(case.encode()))
    results = results_of(kind, *SHAPES[shape], rng)
    order = np.argsort(results.scores * (-1 if results.greater_is_better else 1), kind="stable")
    options = {
        "best": {"baseline": 0},
        "other": {"winner": int(order[3])},
        "fresh": {"baseline": 0, "fresh": results_of(kind, *SHAPES[shape], rng)},
        "baseline wins": {"baseline": int(order[0])},
    }[way]
    found = audit(results, fixed_candidates=True, n_splits=400, rng=0, **options)
    gain = found.gain
    figures = {
        "score": [found.winner_index, found.score, found.estimate, *found.interval],
        "gain": [gain.estimate, *gain.interval, *gain.score_interval] if gain else [],
        "contenders": [len(found.contenders), found.max_cost, found.overfit_share],
        "why": [found.effective_candidates, found.why.without_similarity, found.why.without_both],
        "search": [*found.curve.expected[::5], found.plan.luck, found.plan.cost],
    }
    return {name: [float(f"{value:.6g}") for value in row] for name, row in figures.items()}


@cache
def pinned():
    return json.loads(PINNED.read_text())


@pytest.mark.parametrize("case", CASES)
def test_the_answers_have_not_moved(case):
    # Another processor rounds single precision differently, which can turn a draw or two.
    for name, row in answers(case).items():
        assert row == pytest.approx(pinned()[case][name], rel=5e-3, abs=2e-4), name


if __name__ == "__main__":
    lines = (f" {json.dumps(case)}: {json.dumps(answers(case))}" for case in CASES)
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
