import csv
import json
from pathlib import Path

import pytest

from overpick._report.figures import paper, style
from overpick._theory.experiments import chains, pairs
from overpick._theory.experiments.conclusion import judge


@pytest.fixture(scope="module")
def expected_rows():
    """The rows of the tables of experiments, whose values were computed independently."""
    path = Path(__file__).parents[1] / "reference" / "figures.json"
    return list(json.loads(path.read_text("utf-8")).values())


@pytest.fixture(scope="module")
def two():
    return pairs.run(0)


@pytest.fixture(scope="module")
def many():
    return chains.run(0)


def test_two_classifiers_against_reference_tables(two, expected_rows):
    columns = [(0, 1, 5, 10, 20, 40, 100), (0, 5, 10, 20, 40, 60)]
    for curves, rows, owns in zip((two.equal, two.unequal), expected_rows, columns, strict=False):
        assert [int(row[0]) for row in rows] == list(curves)
        for key, *cells in rows:
            expected = list(map(float, filter(None, cells)))
            found = curves[int(key)].exact[list(owns[: len(expected)])]
            assert found == pytest.approx(expected, abs=5.1e-5)


def test_sampled_lines_scatter_round_the_exact_ones(two):
    for curve in (*two.equal.values(), *two.unequal.values()):
        assert 0.02 < (curve.sampled - curve.exact).std() < 0.2
        assert abs((curve.sampled - curve.exact).mean()) < 0.07


def test_chains_against_the_reference_table(many, expected_rows):
    assert len(expected_rows[2]) == 8
    for m, kind, *cells, _ in expected_rows[2]:
        found = [
            many.growth[int(m)].at(kind, size) for size in (2, 5, 10, 30, 100, 300, 1000, 10_000)
        ]
        assert found == pytest.approx(list(map(float, cells)), abs=0.02), (m, kind)


def test_five_conclusions_hold_and_four_hold_in_part(two, many):
    verdicts = [each.verdict for each in (*two.conclusions, *many.conclusions)]
    assert [number for number, verdict in enumerate(verdicts, 1) if verdict != "holds"] == [
        4,
        5,
        7,
        9,
    ]
    assert set(verdicts) == {"holds", "holds in part"}


def test_a_claim_with_no_true_part_fails():
    assert judge("Somewhere", "It is so.", (False, "It is 3.")).verdict == "fails"


def test_the_data_file_holds_the_plotted_values(many, tmp_path):
    style.save_data(paper.chain_figures(many)["figure-5"], tmp_path / "data.csv")
    rows = csv.DictReader((tmp_path / "data.csv").read_text().splitlines())
    values = {(row["panel"], row["series"], row["x"]): float(row["y"]) for row in rows}
    expected = many.growth[chains.HARD].at("split chain", 30)
    assert values["Probability of overfitting", "split chain", "30"] == pytest.approx(expected)


@pytest.mark.parametrize(("file_type", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_the_command_writes_the_same_figures_each_time(cli, tmp_path, two, file_type, start):
    out = tmp_path / "new" / "folder"
    found = json.loads(cli("reproduce", "pairs", "--out", out, "--format", file_type, "--json").out)
    assert sorted(found["files"]) == sorted(map(str, out.iterdir()))
    assert [each["evidence"] for each in found["conclusions"]] == [
        each.evidence for each in two.conclusions
    ]
    again = tmp_path / f"again.{file_type}"
    style.save(paper.pair_figures(two)["figure-2"], again)
    assert again.read_bytes() == (out / f"figure-2.{file_type}").read_bytes()
    assert again.read_bytes().startswith(start)


def test_an_unknown_experiment_is_refused_before_anything_is_written(cli, tmp_path):
    outcome = cli("reproduce", "pairs", "figure-9", "--out", tmp_path / "out")
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert "pairs, chains" in outcome.err
