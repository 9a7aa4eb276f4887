"""NAME=PATH, names from folders, and candidates that have no results."""

import json

import numpy as np
import pytest
from readers.writers import inspect_log, promptfoo, write, write_inspect

import overpick


def saved(folder, kind, results):
    """Write one candidate's results, under the same own name whatever the folder."""
    folder.mkdir(parents=True)
    path = folder / "results.json"
    match kind:
        case "inspect":
            log = inspect_log("m", {i: [x] for i, x in enumerate(results)})
            return write_inspect(folder / "log.eval", log, "deflate")
        case "promptfoo":
            path.write_text(promptfoo({"p": [(f"q{i}", x) for i, x in enumerate(results)]}))
        case "swe-bench":
            ids = [f"o__r-{i}" for i, x in enumerate(results) if x]
            path.write_text(json.dumps({"total_instances": len(results), "resolved_ids": ids}))
        case "lm-eval":
            path = folder / "org__m" / "samples_quiz_2026-01-01T00-00.jsonl"
            path.parent.mkdir()
            rows = [{"doc_id": i, "resps": [], "acc": x} for i, x in enumerate(results)]
            path.write_text("\n".join(map(json.dumps, rows)))
        case "npy":
            np.save(path := folder / "results.npy", np.array(results))
        case _:
            rows = [["id", "correct"], *([f"q{i}", x] for i, x in enumerate(results))]
            return write(folder / f"results.{kind}", rows)
    return path


LOGS = ["inspect", "promptfoo", "lm-eval", "swe-bench"]


@pytest.mark.parametrize("kind", [*LOGS, "csv", "parquet", "xlsx", "jsonl", "npy"])
def test_paths_under_one_name_are_runs(kind, tmp_path, scores):
    results = [[1, 1, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0]]
    a, b, c = (saved(tmp_path / str(i), kind, x) for i, x in enumerate(results))
    assert scores(f"main={a}") == {"main": 0.75}
    assert scores(f"main={a}", f"pr={tmp_path / '1'}") == {"main": 0.75, "pr": 0.25}
    assert scores(f"main={a}", f"pr={a}") == {"main": 0.75, "pr": 0.75}
    paths = f"main={a}", f"pr={c}", f"main={b}"
    assert scores(*paths) == {"main": 0.5, "pr": 0.25}
    read = overpick.read(*paths)
    assert (read.n_examples, read.has_gaps) == (4, False)
    assert read.run_se is not None


@pytest.mark.parametrize("kind", LOGS)
def test_folders_name_logs_whose_own_names_collide(kind, tmp_path, scores):
    saved(tmp_path / "main", kind, [1, 1, 0, 0])
    saved(tmp_path / "pr", kind, [1, 0, 0, 0])
    assert scores(tmp_path) == {"main": 0.5, "pr": 0.25}


def test_pooled_tasks_stay_with_their_folder(save, tmp_path, scores):
    for hour, (folder, task) in enumerate([("main", "x"), ("pr", "y"), ("pr", "x"), ("main", "y")]):
        log = inspect_log("m", {1: "C" if folder == "main" else "I"})
        log["eval"] |= {"task": task, "created": f"2026-01-01T0{hour}"}
        save(json.dumps(log), f"{folder}/{task}.json")
    assert scores(tmp_path, task="*") == {"main": 1, "pr": 0}
    named = f"a={tmp_path / 'main'}", f"b={tmp_path / 'pr'}"
    assert scores(*named, task="*") == {"a": 1, "b": 0}


def test_a_named_path_with_several_candidates(save, tmp_path, scores):
    path = save("id,a,b\n1,1,0\n2,1,1\n")
    assert scores(f"x={path}") == {"x / a": 1, "x / b": 0.5}
    for name, model, grade in [("1", "m", "C"), ("2", "m", "I"), ("3", "n", "C")]:
        save(json.dumps(inspect_log(model, {1: grade})), f"logs/{name}.json")
    assert scores(f"x={tmp_path / 'logs'}") == {"x / m": 0.5, "x / n": 1}


def test_what_exists_decides_where_the_name_ends(save, tmp_path, scores, refusal, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("id,correct\n1,1\n2,1\n", "lr=1.csv")
    save("id,correct\n1,0\n2,1\n", "1.csv")
    assert scores("lr=1.csv") == {"lr=1": 1}
    assert scores("a=lr=1.csv", "k=2=1.csv") == {"a": 1, "k=2": 0.5}
    assert "a=2.csv does not exist" in refusal("a=2.csv")


def test_fresh_results_take_names(save, cli):
    def table(name, ids):
        return save("id,correct\n" + "".join(f"q{i},{i % 4 > 0}\n" for i in ids), name)

    search, fresh = table("a.csv", range(20)), table("b.csv", range(20, 40))
    assert cli("audit", f"main={search}", "--fresh", f"main={fresh}").status == 0


def test_a_challenger_without_results_is_still_a_candidate(save, tmp_path, cli, refusal, notes):
    wide = save("id,main,pr,notes\n" + "".join(f"q{i},{i % 4 > 0},,\n" for i in range(20)))
    assert overpick.read(wide).names == ("main", "pr")
    assert cli("audit", wide, "--baseline", "main", "--require-score", "0.1").status != 0
    main = saved(tmp_path / "logs" / "main", "inspect", [1, 0, 1])
    save(json.dumps(inspect_log("m", {}, status="error")), "logs/pr/log.json")
    assert overpick.read(tmp_path / "logs").names == ("main", "pr")
    (empty := tmp_path / "empty").mkdir()
    assert "no tables or logs in" in notes(main, empty)
    assert "no results for 'pr'" in refusal(f"main={main}", f"pr={empty}")


def test_a_log_without_scores_that_was_run_again_is_left_out(save, tmp_path, scores):
    save(json.dumps(inspect_log("m", {}, status="error")), "1.json")
    save(json.dumps(inspect_log("m", {1: "C"})), "2.json")
    assert scores(tmp_path) == {"m": 1}
