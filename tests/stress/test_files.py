"""Damaged and malformed files of every format give a right answer or a clear refusal."""

import io
import json
import math
import random
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.writers import inspect_log, promptfoo, write, write_inspect

import overpick

pytestmark = pytest.mark.filterwarnings("error")

CELLS = [[1, 0], [1, 1], [0, 0], [1, 0], [0, 1], [1, 1]]
WIDE = [["id", "a", "b"], *([f"q{i}", *row] for i, row in enumerate(CELLS))]
LONG = [
    ["model", "id", "score"],
    *([m, r[0], r[j + 1]] for j, m in enumerate("ab") for r in WIDE[1:]),
]
INSPECT = inspect_log("m", {1: "CI", 2: "CC", 3: "IP"}) | {"results": {"total_samples": 6}}
LM_EVAL = [
    {"doc_id": i, "doc": {}, "resps": [], "filter": "none", "metrics": ["acc"], "acc": row[0]}
    for i, row in enumerate(CELLS)
]
LM_EVAL_TOTALS = {
    "results": {"quiz": {"acc,none": 4 / 6}},
    "configs": {"quiz": {"filter_list": [{"name": "none"}]}},
    "config": {"model_args": "a=1"},
    "n-samples": {"quiz": {"effective": 6}},
}
DOCUMENTS = {
    "inspect": INSPECT,
    "promptfoo": json.loads(promptfoo({p: [("x", True), ("y", p == "a")] for p in "ab"})),
    "swe-bench": {"total_instances": 4, "resolved_ids": ["o__r-1"], "error_ids": ["o__r-2"]},
    "lm-eval": LM_EVAL,
    "lm-eval totals": LM_EVAL_TOTALS,
    "records": [dict(zip(LONG[0], row, strict=True)) for row in LONG[1:]],
    "columns": {"columns": WIDE[0], "data": WIDE[1:], "index": list(range(6))},
}
TABLES = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
CHECKSUMMED = ["xlsx", "npz", "deflate.eval", "zstd.eval"]
ODD_VALUES = [None, True, -1, 0.5, 10**400, 1e308, math.inf, math.nan, "", "x", "\ud800", [], [[1]]]
ODD_VALUES += [{}, {"a": {}}]
ODD_CELLS = ["", " ", "0", "1", "2", "-1", "0.5", "1e308", "1e999", "nan", "50%", "1,234", "pass"]
ODD_CELLS += ["q1", "a", "Total", "mean", "=1", '"', "\n", "2026-01-01", "9" * 30, "\x1b[2J", "é"]
ODD_NAMES = [
    "",
    "id",
    "model",
    "score",
    "loss",
    "label",
    "pred",
    "group",
    "sample_weight",
    "metric",
]
ODD_NAMES += ["seed", "task", "total", "oracle", "a", "example (higher is better)", "(weight)"]
ODD_NAMES += ["date", "question", "epoch", "(run)", "(time)", "example (lower is better) v2"]
OPTIONS = [{}] * 8 + [{"errors": True}, {"lower_is_better": True}, {"missing": "drop"}]
OPTIONS += [{name: "a"} for name in ("label", "group", "weights", "example_column", "metric")]
OPTIONS += [{"candidates_in": "rows"}, {"ignore": "*"}, {"label": "a", "metric": "roc_auc"}]
OPTIONS += [{"runs": "a"}, {"runs": "seed"}, {"time": "a"}, {"time": "id"}, {"no_time": True}]

randoms = st.integers(0).map(random.Random)


def saved(folder, kind):
    path = folder / f"t.{kind}"
    if kind in TABLES:
        return write(path, WIDE)
    if kind.endswith("eval"):
        return write_inspect(path, INSPECT, kind.partition(".")[0])
    if kind.startswith("np"):
        (np.savez_compressed if kind == "npz" else np.save)(path, np.array(CELLS))
        return path
    return saved_document(folder, kind, DOCUMENTS[kind])


def saved_document(folder, kind, content):
    if not kind.startswith("lm-eval"):
        (folder / "t.json").write_text(json.dumps(content))
        return folder / "t.json"
    rows, totals = (content, LM_EVAL_TOTALS) if kind == "lm-eval" else (LM_EVAL, content)
    (folder / "results_2026-01-01T00-00.json").write_text(json.dumps(totals))
    path = folder / "samples_quiz_2026-01-01T00-00.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def damaged(content, rng):
    start, length = rng.randrange(len(content) + 1), rng.choice([0, 1, 2, 10**6])
    size = min(length, 2) if rng.random() < 0.7 else rng.randrange(3)
    return content[:start] + rng.randbytes(size) + content[start + length :]


def malformed(value, rng, depth=0):
    """Return a JSON value in which one part is lost or has another type."""
    if not (value and isinstance(value, dict | list)) or (depth and rng.random() < 0.2):
        return rng.choice(ODD_VALUES)
    value = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = malformed(value[key], rng, depth + 1)
    return value


@pytest.fixture
def outcome(cli, tmp_path):
    """Return a file's results, or None if it is refused, and check that the commands agree."""

    def run(path, rng, **options):
        try:
            results = overpick.read(path, **options)
        except overpick.InputError as error:
            assert len(str(error).split()) > 4  # noqa: PT017
            return None
        assert np.isfinite(results.scores).any()
        if rng.random() < 0.25 and not options:  # the commands take longer
            audited = cli("audit", path, "--splits", 100, "--json")
            assert audited.status in (0, 2)
            assert "NaN" not in audited.out
            assert cli("convert", path, "-o", tmp_path / "out.csv").status == 0
            np.testing.assert_allclose(overpick.read(tmp_path / "out.csv").scores, results.scores)
        return results

    return run


@pytest.mark.parametrize("kind", list(dict.fromkeys([*TABLES, *CHECKSUMMED, "npy", *DOCUMENTS])))
@given(rng=randoms)
def test_damaged_bytes(kind, rng, tmp_path, outcome):
    path = saved(tmp_path, kind)
    whole, content = overpick.read(path), path.read_bytes()
    broken = damaged(content, rng)
    path.write_bytes(broken)
    results = outcome(path, rng)
    is_cut_off = content.startswith(broken) and kind not in ("csv", "tsv", "jsonl")
    if results is not None and (is_cut_off or kind in CHECKSUMMED):
        is_reported = any("cut off" in note or "has only" in note for note in results.notes)
        assert is_reported or results.scores.tolist() == whole.scores.tolist()


@pytest.mark.parametrize("kind", ["xlsx", "npz", "deflate.eval"])
@given(rng=randoms)
def test_damaged_members(kind, rng, tmp_path, outcome):
    path = saved(tmp_path, kind)
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        victim = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == victim else old.read(name))
    outcome(path, rng)


@pytest.mark.parametrize("kind", DOCUMENTS)
@given(rng=randoms)
def test_malformed_documents(kind, rng, tmp_path, outcome):
    outcome(saved_document(tmp_path, kind, malformed(DOCUMENTS[kind], rng)), rng)


@pytest.mark.parametrize("layout", [WIDE, LONG], ids=["wide", "long"])
@settings(max_examples=5 * settings().max_examples)
@given(rng=randoms)
def test_odd_cells_names_and_flags(layout, rng, tmp_path, outcome):
    header, *body = layout
    extra = rng.choices(ODD_NAMES, k=rng.randrange(3))
    rows = [[*row, *rng.choices("01", k=len(extra))] for row in body * rng.choice([1, 1, 4])]
    rows = [header + extra, *rows[: rng.choice([1, 2, 99, 99])]]
    for _ in range(rng.randrange(3)):
        column, row = rng.randrange(len(rows[0])), rng.randrange(len(rows))
        cells = rng.sample(ODD_CELLS if row else ODD_NAMES, 2)
        for changed in rows[1:] if rng.random() < 0.3 else [rows[row]]:
            changed[column] = rng.choice(cells)
    path = write(tmp_path / rng.choice(["t.csv", "t.jsonl"]), rows)
    outcome(path, rng, **rng.choice(OPTIONS))
