import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import overpick

RELEASED = Path(__file__).parents[1] / "released"

LONG = "model,id,score\n=cmd(),1,1\n=cmd(),2,0.5\nb,2,0\nb,1,\n"


def test_the_table_goes_to_standard_output_and_the_notes_do_not(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LONG.encode())))
    outcome = cli("convert", "-")
    assert outcome.out == "example (higher is better) v2,'=cmd(),b\n1,1,\n2,0.5,0\n"
    assert outcome.err.startswith("Wrote 2 candidates x 2 examples")


def test_json(cli, save, tmp_path):
    summary = json.loads(cli("convert", save(LONG), "-o", tmp_path / "t.csv", "--json").out)
    assert (summary["names"], summary["scores"]) == (["=cmd()", "b"], [0.75, 0])


@pytest.mark.parametrize(
    ("text", "flags", "again"),
    [
        ("a,b\n1,0\n1,1\n0,0\n", ["--errors"], {}),
        ("model,id,score\na,x,1\na,mean,0\na,mean,1\na,z,1\n", [], {}),
        ("id,t\nx,1\nz,0\n", [], {}),
        ("a,b\n2.5,-1\n1,1e-7\n", ["--lower-is-better"], {}),
        ("a,b,doc,w\n1,0,x,1\n1,1,x,3\n0,0,y,1\n", ["--group", "doc", "--weights", "w"], {}),
        ("y,a,b\ncat,cat,dog\ndog,dog,dog\n", ["--label", "y"], {}),
        (
            "y,a,b\n1,1,0\n0,1,0\n1,1,1\n",
            ["--label", "y", "--metric", "f1"],
            {"label": "label", "metric": "f1"},
        ),
        ("model,id,score\nlabel,1,1\nloss,1,0\nid,1,1\nid,2,0\ngroup,2,1\ntotal,2,0.5\n", [], {}),
    ],
)
def test_what_was_understood_reads_back(text, flags, again, cli, save, tmp_path):
    output = tmp_path / "t.csv"
    summary = json.loads(cli("convert", save(text), "-o", output, "--json", *flags).out)
    results = overpick.read(output, **again)
    assert list(results.names) == summary["names"]
    assert results.scores.tolist() == summary["scores"]
    assert results.greater_is_better == summary["greater_is_better"]
    assert ("resampled whole" in " ".join(results.notes)) == ("--group" in flags)


def test_nothing_is_written_over(cli, save):
    original, kept = save(LONG), save("precious", "out/t.csv")
    assert cli("convert", original, "-o", original).status == 2
    outcome = cli("convert", save("a,b\n1,0\n1\n1,1\n", "bad.csv"), "-o", kept)
    assert (outcome.status, "bad.csv, line 3" in outcome.err) == (2, True)
    assert (original.read_text(), kept.read_text()) == (LONG, "precious")


def test_totals_added_in_a_spreadsheet_are_left_out(save, scores):
    text = "example (higher is better),a,b,Sum\nq1,1,1,2\nq2,1,0,1\nTotal,2,1,3\n"
    assert scores(save(text)) == {"a": 1, "b": 0.5}


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((RELEASED / "convert.json").read_text()).items()
)
def test_tables_of_format_1_open_whole(name, expected):
    results = overpick.read(RELEASED / name)
    assert list(results.names) == expected["names"]
    assert results.scores.tolist() == pytest.approx(expected["scores"])
    for key in ("n_examples", "n_groups", "greater_is_better"):
        assert getattr(results, key) == expected[key]


@pytest.mark.parametrize("corner", ["example (lower is better) v3", "example (ranks) v12"])
def test_a_newer_format_asks_for_an_upgrade(corner, save, refusal):
    assert "newer overpick" in refusal(save(f"{corner},a,b\nq1,1,2\nq2,3,4\n"))


@pytest.mark.parametrize(
    "resave",
    [
        lambda frame, path: frame.to_csv(path, index=False),
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.reset_index().to_csv(path),
        lambda frame, path: frame.set_index("small").to_csv(path),
    ],
)
def test_direction_survives_pandas(resave, cli, tmp_path):
    path, original = tmp_path / "t.csv", overpick.read(RELEASED / "losses.csv")
    cli("convert", RELEASED / "losses.csv", "-o", path)
    for _ in range(2):
        resave(pd.read_csv(path), path)
        results = overpick.read(path)
        assert (results.names, results.greater_is_better) == (original.names, False)
        assert results.scores == pytest.approx(original.scores)


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--time", "date"],
        ["--no-time"],
        ["--ignore", "date"],
        ["--candidate-column", "model", "--example-column", "id", "--ignore", "seed"],
    ],
)
def test_runs_repeats_and_time_audit_the_same(flags, cli, tmp_path):
    rng = np.random.default_rng(0)
    days = pd.date_range("2026-01-01", periods=60)
    runs = [
        pd.DataFrame({"model": model, "seed": seed, "id": [f"q{i}" for i in range(60)]}).assign(
            date=days, loss=50 + np.sin(np.arange(60) / 4 + ord(model)) + rng.normal()
        )
        for model, seed in [("a", 1), ("a", 2), ("a", 3), ("b", 7), ("b", 8)]
    ]
    source, output = tmp_path / "long.csv", tmp_path / "t.csv"
    pd.concat(runs).sample(frac=1, random_state=0).to_csv(source, index=False)
    said = cli("convert", source, "-o", output, *flags).out
    assert ("Read it with --no-time" in said) == ("--no-time" in flags)
    pd.read_csv(output).to_csv(output)
    before = json.loads(cli("audit", source, "--json", *flags).out)
    after = json.loads(cli("audit", output, "--json", *{"--no-time"} & {*flags}).out)
    assert after["interval"] == pytest.approx(before["interval"])
