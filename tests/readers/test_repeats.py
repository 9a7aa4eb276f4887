import numpy as np
import pandas as pd
import pytest

import overpick


def runs():
    """Five repeats of each example; most of the crasher's wrong answers are missing."""
    rng = np.random.default_rng(0)
    honest, crasher = (rng.random((2, 500)) < [[0.78], [0.6]]).astype(float)
    crasher[(crasher == 0) & (rng.random(500) < 0.7)] = np.nan
    ids = [f"q{i // 5}" for i in range(500)]
    return pd.DataFrame({"example": ids, "honest": honest, "crasher": crasher})


def long_table(folder):
    table = runs().melt("example", var_name="model", value_name="correct")
    table.to_csv(folder / "long.csv", index=False)
    return [folder / "long.csv"]


def file_for_each(folder):
    for name in ("honest", "crasher"):
        table = runs()[["example", name]].rename(columns={name: "correct"})
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / "honest.csv", folder / "crasher.csv"]


@pytest.mark.parametrize("write", [long_table, file_for_each])
def test_nobody_wins_by_losing_wrong_repeats(write, tmp_path, cli):
    paths, frame = write(tmp_path), runs()
    assert cli("convert", *paths, "-o", tmp_path / "converted.csv").status == 0
    for source in (paths, [tmp_path / "converted.csv"]):
        results = overpick.read(*source)
        assert results.n_examples == 100
        assert results.scores == pytest.approx(frame.groupby("example").mean().mean().to_numpy())
        assert results.scores.argmax() == 1
        assert overpick.audit(results, rng=0).winner == "honest"
        failed = overpick.read(*source, missing="wrong").scores
        assert failed == pytest.approx(frame[["honest", "crasher"]].fillna(0).mean().to_numpy())


def test_letter_case_does_not_part_a_repeat_from_its_candidate(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("model,example,repeat,correct\na,q1,1,1\nA,q1,2,0\na,q2,1,1\na,q2,2,1\n")
    results = overpick.read(path)
    assert (results.names, results.scores.tolist()) == (("a",), [0.75])
