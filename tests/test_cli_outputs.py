"""An output flag replaces the command's own earlier output, and nothing else."""

from pathlib import Path

import pytest

TABLE = "id,{}\np,1\nq,0\nr,1\n"


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "c"):
        Path(f"{name}.csv").write_text(TABLE.format(name))


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("line", "other"),
    [
        ("convert -o a.csv b.csv c.csv", "notes.txt"),
        ("convert a.csv -o notes.txt", "notes.txt"),
        ("convert a.csv -o new.csv -o b.csv", "notes.txt"),
        ("convert a.csv -o --errors", "notes.txt"),
        ("audit --html a.csv b.csv c.csv", "notes.txt"),
        ("audit a.csv b.csv --html index.html", "index.html"),
        ("demo --html index.html", "index.html"),
        ("demo --html new.html --save a.csv", "notes.txt"),
        ("reproduce pairs --out .", "figure-2.png"),
        ("reproduce pairs --out .", "figure-2.csv"),
    ],
)
def test_other_files_are_kept(cli, line, other):
    Path(other).write_text("<!doctype html>\nprecious")
    before = contents()
    assert cli(*line.split()).status == 2
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "convert a.csv b.csv -o out.csv",
        "convert -o out.csv a.csv b.csv",
        "demo --save out.csv --html out.html",
        "reproduce pairs --out . --format svg",
    ],
)
def test_a_command_can_be_run_again(cli, line):
    Path("out.csv").touch()  # as mktemp leaves it
    assert [cli(*line.split()).status for _ in range(2)] == [0, 0]


def test_the_first_of_several_converted_tables_is_kept(cli):
    for name in "abc":
        cli("convert", f"{name}.csv", "-o", f"{name}2.csv")
    before = contents()
    assert cli("convert", "-o", "a2.csv", "b2.csv", "c2.csv").status == 2
    assert contents() == before
    assert cli("convert", "b2.csv", "c2.csv", "-o", "a2.csv").status == 0
