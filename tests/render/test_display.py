import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import overpick
from overpick import InputError, Results, bounds, vc
from overpick._theory.prefixes import prefixes
from overpick._theory.vc.description import describe

RESULTS = {
    "results": (lambda a: a.results, 80, None),
    "audit": (lambda a: a, 8, "win_share"),
    "plan": (lambda a: a.plan, 13, "luck"),
    "gain": (lambda a: a.gain, 1, "low"),
    "why": (lambda a: a.why, 1, "verdict"),
    "curve": (lambda a: a.curve, 8, "expected"),
    "likeness": (lambda a: a.likeness, 28, "distance"),
    "levels": (lambda a: a.levels, None, "n_contenders"),
    "risk": (lambda a: a.risk, None, "vc_type"),
    "overfitting": (lambda a: sampled(overpick.overfitting, a, 0.1), 1, "probability"),
    "ladder": (lambda a: sampled(bounds.ladder, a, [0.1, 0.2]), 2, "union"),
    "prefixes": (lambda a: prefixes(a.results, [0.1, 0.9], n_splits=50), 16, "n_candidates"),
    "comparison": (lambda a: bounds.compare_table(a.results), None, "assumption"),
    "posterior": (lambda a: bounds.gibbs_posterior(a.results), 8, "weights"),
    "seal": (lambda _: overpick.seal(40), 40, "is_sealed"),
    "class": (lambda _: describe(vc.HalfSpaces(40), sizes=[3, 1000]), 2, "upper"),
    "dimension": (lambda a: vc.measure(a.results), 1, "lower"),
}


def sampled(function, found, epsilon):
    return function(found.results, epsilon, method="sample", n_splits=50, rng=0)


@pytest.mark.parametrize(("make", "n_rows", "column"), RESULTS.values(), ids=RESULTS)
def test_every_result_gives_a_frame_a_cell_and_json(make, n_rows, column, audits):
    result = make(audits("names"))
    frame = result.to_frame()
    assert isinstance(frame, pd.DataFrame)
    assert len(frame) == n_rows if n_rows else len(frame) > 1
    assert column is None or column in frame
    assert result.to_frame("polars").shape == result.to_frame("pyarrow").shape == frame.shape
    cell = result._repr_html_()
    assert "mathjax_ignore" in cell
    assert not re.search("<script|<img|</svg|\x1b", cell)
    assert json.dumps(result.to_dict(), allow_nan=False)


def test_audit_frame_has_a_row_for_each_candidate_best_first(audits):
    found = audits("losses")
    frame = found.to_frame()
    assert frame.score.tolist() == sorted(found.results.scores)
    assert frame.candidate[frame.is_winner].tolist() == [found.winner]
    assert tuple(frame.candidate[frame.is_contender]) == found.contenders
    assert frame.win_share.sum() == pytest.approx(1)


def test_results_frame_is_the_table_that_was_given():
    table = pd.DataFrame({"a": [0.5, np.nan, 2.0, 1.0], "example": [1.0, 3.0, 0.0, 1.0]})
    pd.testing.assert_frame_equal(Results.from_scores(table).to_frame(), table)
    given = Results.from_scores(table)
    negated = replace(given, scoring=replace(given.scoring, is_negated=True))
    pd.testing.assert_frame_equal(negated.to_frame(), -table)
    frame = Results.from_scores(table, examples=list("wxyz")).to_frame()
    assert frame.columns.tolist() == ["example#2", "a", "example"]
    assert frame["example#2"].tolist() == list("wxyz")
    assert Results.from_errors({"a": [1, 0]}).to_frame().a.tolist() == [0, 1]


def test_a_metric_without_a_score_per_example_has_no_table():
    results = Results.from_predictions({"a": [1, 0, 1]}, [1, 1, 0], "f1")
    assert "0.5" in results._repr_html_()
    with pytest.raises(InputError, match="no f1"):
        results.to_frame()


def test_a_plain_install_gets_an_arrow_table(audits, monkeypatch):
    results = audits("names").results
    monkeypatch.setattr("overpick._output.frames.find_spec", lambda name: name == "pyarrow")
    assert results.to_frame().column_names == list(results.names)
    with pytest.raises(InputError, match="pandas is not installed"):
        results.to_frame("pandas")
    with pytest.raises(InputError, match="one of pandas, polars, pyarrow"):
        results.to_frame("spark")
