"""Runs, time and the examples' content reach the audit as they would from Python."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from readers.writers import inspect_log, promptfoo

import overpick
from overpick import Results


def interval(results):
    return pytest.approx(tuple(overpick.audit(results, rng=0).interval), rel=0.01)


def layouts(frame, keys, folder, shuffled=False):
    """Write a frame wide, long and as a file for each candidate; return the paths of each."""
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    frame.to_csv(folder / "wide.csv", index=False)
    frame.melt(keys, var_name="model", value_name="score").to_csv(folder / "long.csv", index=False)
    for name in "ab":
        own = frame[[*keys, name]].rename(columns={name: "score"})
        own.to_csv(folder / f"{name}.csv", index=False)
    return [folder / "wide.csv"], [folder / "long.csv"], [folder / "a.csv", folder / "b.csv"]


def seeded(column):
    """One recipe twice. Its runs differ by much more than the examples explain."""
    rates = np.repeat([[0.5, 0.6], [0.7, 0.8], [0.6, 0.7]], 300, axis=0)
    cells = (np.random.default_rng(0).random((900, 2)) < rates).astype(int)
    ids = [f"q{i % 300}" for i in range(900)]
    return pd.DataFrame(cells, columns=["a", "b"]).assign(id=ids, **{column: np.arange(900) // 300})


@pytest.mark.parametrize(
    ("column", "options"),
    [("seed", {}), ("random_seed", {}), ("trial", {"runs": "trial"}), ("go", {"runs": "go"})],
)
def test_runs(column, options, tmp_path, cli):
    frame = seeded(column)
    expected = Results.from_correct(frame[["a", "b"]], examples=frame.id, runs=frame[column])
    gate = ["--baseline", "a", "--require-gain", 0, *["--runs", column] * bool(options)]
    for paths in layouts(frame, ["id", column], tmp_path, shuffled=True):
        results = overpick.read(*paths, **options)
        assert results.run_se == pytest.approx(expected.run_se)
        assert cli("audit", *paths, *gate).status == 1


def test_repeats_are_matched_by_their_column(tmp_path):
    frame = seeded("repeat")
    expected = Results.from_correct(frame[["a", "b"]], examples=frame.id).run_se
    for paths in layouts(frame, ["id", "repeat"], tmp_path, shuffled=True):
        assert overpick.read(*paths).run_se == pytest.approx(expected)


def test_runs_without_ids_and_in_files_of_their_own(tmp_path):
    frame = seeded("seed")
    expected = Results.from_correct(frame[["a", "b"]], runs=frame.seed).run_se
    frame.drop(columns="id").to_csv(tmp_path / "no ids.csv", index=False)
    for seed, run in frame.groupby("seed"):
        run.to_csv(tmp_path / f"wide{seed}.csv", index=False)
        long = run.melt(["id", "seed"], var_name="model", value_name="score")
        long.to_csv(tmp_path / f"long{seed}.csv", index=False)
    for pattern in ("no ids*", "wide*", "long*"):
        results = overpick.read(*sorted(tmp_path.glob(pattern)))
        assert (results.names, results.n_examples) == (("a", "b"), 300)
        assert results.run_se == pytest.approx(expected)


def test_a_seed_for_each_answer_is_no_run(tmp_path, notes):
    for paths in layouts(seeded("seed").assign(seed=range(900)), ["id", "seed"], tmp_path):
        assert "Runs come from" not in notes(*paths)


def test_fewer_runs_or_repeats_are_no_gaps(save, scores):
    rows = "a,x,1,1\na,x,2,0\na,x,3,0\na,y,1,1\na,y,2,1\na,y,3,0\n"
    rows += "b,x,8,1\nb,x,9,0\nb,y,8,1\nb,y,9,1\n"
    for column in ("seed", "repeat"):
        path = save(f"model,id,{column},score\n{rows}")
        assert scores(path) == scores(path, missing="wrong").expected == {"a": 0.5, "b": 0.75}
        assert not overpick.read(path).has_gaps


def test_a_candidate_may_have_no_seed(save):
    rows = "a,x,1,1\na,y,1,1\na,x,2,0\na,y,2,0\nb,x,,1\nb,y,,0\n"
    results = overpick.read(save(f"model,id,seed,score\n{rows}"))
    assert (results.scores.tolist(), results.has_gaps) == ([0.5, 0.5], False)
    assert "Runs come from 'seed'." in results.notes


def test_uneven_repeats_within_uneven_runs(save, scores):
    rows = "a,x,1,1\na,y,1,1\na,y,2,0\na,z,1,1\na,z,1,0\na,z,2,0\n"
    rows += "b,x,1,0\nb,y,1,1\nb,y,2,1\nb,z,1,1\nb,z,2,1\n"
    assert scores(save(f"model,id,seed,score\n{rows}")) == {"a": (1.5 + 1 / 3) / 3, "b": 2 / 3}


def test_predictions_may_have_runs(save, scores):
    text = "model,id,seed,y,pred\n" + "".join(
        f"{model},{i},{seed},{i},{i if model == 'a' or seed else 9}\n"
        for model in "ab"
        for seed in range(2)
        for i in range(4)
    )
    assert scores(save(text), label="y") == {"a": 1, "b": 0.5}


def back_test():
    noise = np.random.default_rng(0).normal(size=(2, 219))
    frame = pd.DataFrame(
        {
            name: 70 + np.convolve(x, np.ones(20) / 20, "valid")
            for name, x in zip("ab", noise, strict=True)
        }
    )
    return frame.assign(date=pd.date_range("2025-01-01", periods=200))


@pytest.mark.parametrize("keys", [["date"], ["id", "date"]])
def test_dates(keys, tmp_path):
    frame = back_test().assign(id=[f"q{i}" for i in range(200)])[[*keys, "a", "b"]]
    in_time = interval(Results.from_scores(frame[["a", "b"]], time=True))
    apart = interval(Results.from_scores(frame[["a", "b"]], time=False))
    assert in_time != apart.expected
    for paths in layouts(frame, keys, tmp_path, shuffled=True):
        assert interval(overpick.read(*paths)).expected == in_time
        assert interval(overpick.read(*paths, time="date")).expected == in_time
        assert interval(overpick.read(*paths, no_time=True)).expected == apart


@pytest.mark.parametrize(
    ("name", "zone"),
    [("t.xlsx", None), ("t.parquet", None), ("t.parquet", "CET"), ("t.csv", "CET")],
)
def test_dates_in_other_forms(name, zone, tmp_path):
    frame = back_test()
    expected = interval(Results.from_scores(frame[["a", "b"]], time=True))
    frame = frame.assign(date=frame.date.dt.tz_localize(zone)).sample(frac=1, random_state=0)
    writers = {".xlsx": frame.to_excel, ".parquet": frame.to_parquet, ".csv": frame.to_csv}
    writers[(path := tmp_path / name).suffix](path, index=False)
    assert interval(overpick.read(path)).expected == expected


def test_steps_are_a_time_and_other_text_is_refused(save, refusal):
    path = save("id,step,a,b\nx,3,1,0\ny,1,1,1\nz,2,0,1\n")
    results = overpick.read(path, time="step")
    assert (results.names, results.design.time.tolist()) == (("a", "b"), [2, 0, 1])
    path = save("day,a,b\n2026-01-01,1,0\n01/02/2026,1,1\n")
    assert "line 3, column 'day': '01/02/2026' is no time" in refusal(path, time="day")
    assert "only one of" in refusal(path, time="day", no_time=True)


def test_the_time_of_evaluation_is_not_the_examples(tmp_path):
    frame = seeded("seed")[:20].melt(["id"], ["a", "b"], var_name="model", value_name="score")
    frame["timestamp"] = pd.date_range("2026-01-01", periods=40, freq="s")
    frame.to_csv(tmp_path / "long.csv", index=False)
    for name, own in frame.groupby("model"):
        own[["timestamp", "score"]].assign(score=own.score).to_csv(
            tmp_path / f"{name}.tsv", index=False
        )
    for pattern in ("*.csv", "*.tsv"):
        results = overpick.read(*tmp_path.glob(pattern))
        assert (results.n_examples, results.design.time) == (20, None)


@pytest.mark.parametrize(
    "kind", [pa.timestamp("ms"), pa.timestamp("us", "UTC"), pa.duration("s"), pa.date32()], ids=str
)
def test_parquet_times_out_of_range_are_ignored(kind, tmp_path, scores):
    ticks = pa.array([2 ** (kind.bit_width - 2), None, 0], f"int{kind.bit_width}")
    table = pa.table({"id": [0, 1, 2], "a": [1, 0, 1], "b": [0, 0, 1], "ts": ticks.view(kind)})
    parquet.write_table(table, tmp_path / "t.parquet")
    assert scores(tmp_path / "t.parquet") == {"a": 2 / 3, "b": 1 / 3}


def with_content(kind, topic):
    """The same ids and results, about this topic."""
    rows = [(i, f"{topic} {i}?", i % 3 > 0) for i in range(12)]
    if kind == "inspect":
        return json.dumps(inspect_log("m", {i: [x] for i, _, x in rows}, question=topic))
    if kind == "promptfoo":
        return promptfoo({"p": [(text, x) for _, text, x in rows]})
    if kind == "lm-eval":
        records = [{"doc_id": i, "doc": {"q": text}, "resps": [], "acc": x} for i, text, x in rows]
    else:
        records = [{"id": i, "question": text, "correct": x} for i, text, x in rows]
    return json.dumps(records)


@pytest.mark.parametrize("kind", ["inspect", "promptfoo", "lm-eval", "table"])
def test_fresh_examples_are_known_by_their_content(kind, save):
    search, rerun, fresh = (
        overpick.read(save(with_content(kind, topic), f"{folder}/t.json"))
        for folder, topic in enumerate(["Why", "Why", "How"])
    )
    overpick.audit(search, fresh=fresh)
    with pytest.raises(overpick.InputError, match="12 of the fresh examples have the same content"):
        overpick.audit(search, fresh=rerun)
