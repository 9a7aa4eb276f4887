"""What the rows and columns of a table mean."""

import numpy as np
import pytest
from sklearn.metrics import f1_score, mean_squared_error, roc_auc_score

import overpick
from overpick._data.access import packed_errors
from overpick._readers.costs import read_costs

A, B = [1, 0, 1, 1, 0, 1], [0, 0, 1, 0, 1, 0]
SCORES = {"a": 4 / 6, "b": 2 / 6}
IDS = [f"q{i}" for i in range(6)]


def csv(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def long(candidate="model", example="id", score="score", **more):
    return csv({candidate: "aaaaaabbbbbb", example: IDS * 2, score: A + B, **more})


@pytest.mark.parametrize(
    "extra",
    [
        {"id": range(6)},
        {"": range(6)},
        {"Unnamed: 0": range(6), "question": IDS},
        {"prompt": ["Add 2", "Sum", "Total", "Why?", "mean", "7"]},
        {"id": IDS, "n_tokens": [12, 40, 7, 7, 9, 30], "latency": [0.2, 0.4, 0.1, 1, 0.3, 0.9]},
        {"id": IDS, "difficulty": [0.1, 0.9, 0.5, 0.2, 0.3, 0.4]},
        {"id": IDS, "answer": [18, 3, 70000, 540, 20, 1]},
        {"id": IDS, "label": ["cat", "dog", "cat", "cow", "dog", "cat"]},
        {"id": IDS, "Total": np.add(A, B), "mean": np.add(A, B) / 2},
        {"id": IDS, "weight": [1, 2, 3, 1, 2, 3], "fold": [0, 0, 1, 1, 2, 2]},
        {"task": "xxxyyy", "id": [1, 2, 3, 1, 2, 3]},
        {"query_id": [7, 7, 7, 8, 8, 8], "passage_id": [1, 2, 3, 1, 2, 3]},
    ],
    ids=lambda extra: "+".join(extra),
)
@pytest.mark.parametrize("comes_first", [True, False])
def test_ids_text_and_details_are_not_candidates(extra, comes_first, save, scores):
    results = {"a": A, "b": B}
    path = save(csv(extra | results if comes_first else results | extra))
    assert scores(path) == SCORES
    assert overpick.read(path).n_examples == 6


@pytest.mark.parametrize("name", ["prompt", "model", "context", "focal_loss", "mean", "max_tokens"])
def test_candidates_may_have_suggestive_names(name, save, scores):
    assert scores(save(csv({"id": IDS, "a": A, name: B}))) == {"a": 4 / 6, name: 2 / 6}


@pytest.mark.parametrize("row", ["Total,4,2", "MEAN,0.67,0.33", ",4,2", "Accuracy,67%,33%"])
def test_a_totals_row_is_not_an_example(row, save, scores, notes):
    path = save(csv({"id": IDS, "a": A, "b": B}) + row)
    assert scores(path) == SCORES
    assert "Left out" in notes(path)


def test_each_candidates_total_in_a_long_table(save, scores):
    rows = long(example="task").replace("b,q0", "a,mean,0.67\nb,q0") + "b,mean,0.33\n"
    assert scores(save(rows)) == SCORES


def test_a_rounded_mean_without_an_id(save, scores):
    path = save(csv({"id": IDS, "a": np.add(A, 2), "b": np.add(B, 2)}) + ",2.67,2.33\n")
    assert scores(path) == {"a": 2 + 4 / 6, "b": 2 + 2 / 6}


def test_the_score_of_a_long_table_may_sum_up_its_other_columns(save, scores):
    columns = {"model": "aaaaaabbbbbb", "id": IDS * 2, "polite": A + B, "brief": [1] * 12}
    path = save(csv(columns | {"score": np.add(A + B, 1) / 2}))
    assert scores(path, metric="score") == {"a": 10 / 12, "b": 8 / 12}


def test_an_example_may_be_called_sum(save):
    path = save(csv({"task": [*IDS[:5], "sum"], "a": A, "b": B}))
    assert overpick.read(path).n_examples == 6


@pytest.mark.parametrize(
    "header",
    [
        ("candidate", "example", "score"),
        ("Model Name", "Question ID", "Is Correct"),
        ("prompt", "input", "passed"),
        ("run_id", "task", "reward"),
        ("system", "instance_id", "resolved"),
        ("modelId", "docId", "exactMatch"),
        ("agent", "Aufgabe", "points"),
    ],
)
def test_long_tables_under_the_names_people_use(header, save, scores):
    assert scores(save(long(*header))) == SCORES


def test_a_long_table_is_joined_by_id_in_the_order_of_the_file(save):
    results = overpick.read(save("model,id,score\nz,007,1\nz,7,0\na,7,1\na,007,1\n"))
    assert (results.names, results.examples) == (("z", "a"), ("007", "7"))
    assert results.scores.tolist() == [0.5, 1]


def test_a_row_number_is_not_the_example_of_a_long_table(save, scores):
    assert scores(save(long(example="question", id=range(12), cost=range(12)))) == SCORES


def test_unknown_long_names_are_asked_for(save, scores, refusal):
    path = save(long("who", "what", "wie"))
    assert "candidate_column=" in refusal(path)
    assert (
        scores(path, candidate_column="who", example_column="what", higher_is_better=True) == SCORES
    )


def test_repeats_are_averaged_within_the_example(save, scores):
    rows = "a,1,0,1\na,1,1,0\na,1,2,0\na,2,0,1\nb,1,0,0\nb,2,0,1\n"
    path = save("model,id,seed,score\n" + rows)
    assert scores(path) == {"a": (1 / 3 + 1) / 2, "b": 0.5}
    assert overpick.read(path).n_examples == 2
    wide = save("id,a\n1,1\n1,0\n1,0\n2,1\n", "wide.csv")
    assert scores(wide) == {"a": (1 / 3 + 1) / 2}


def crossed(name, values):
    rows = [
        f"{m},{v},{i},{int(m == 'a' or v == values[0])}"
        for m in "ab"
        for v in values
        for i in "123"
    ]
    return "\n".join([f"model,{name},id,score", *rows])


def test_other_columns_that_tell_rows_apart_are_never_averaged_over(save, scores, refusal):
    by_prompt = {"a / x": 1, "a / y": 1, "b / x": 1, "b / y": 0}
    assert scores(save(crossed("prompt", "xy"))) == by_prompt
    assert overpick.read(save(crossed("dataset", "xy"))).n_examples == 6
    path = save(crossed("temperature", (0, 0.7)))
    assert "candidate_column=['model', 'temperature']" in refusal(path)
    assert (
        overpick.read(path, candidate_column=["model", "temperature"]).names[1]
        == "a / temperature=0.7"
    )
    path = save(crossed("colour", "xy"))
    assert "'colour'" in refusal(path)
    assert scores(path, ignore="colour") == {"a": 1, "b": 0.5}
    assert scores(path, candidate_column=["model", "colour"]) == by_prompt
    path = save(crossed("metric", ("acc", "f1")))
    assert "metric='f1'" in refusal(path)
    assert scores(path, metric="F1") == {"a": 1, "b": 0}


def test_one_file_for_each_candidate(save, scores, tmp_path):
    save(csv({"id": IDS, "prompt": IDS, "correct": A, "latency": range(6)}), "step_10/out.csv")
    save(csv({"id": IDS[::-1], "correct": B[::-1]}), "step_9/out.csv")
    save('{"note": "nothing"}', "config.json")
    results = overpick.read(tmp_path)
    assert results.names == ("step_9", "step_10")
    assert packed_errors(results).distances(0).tolist() == [0, 4]


def test_files_with_other_examples_are_noticed(save, notes, refusal):
    whole = save(csv({"id": IDS, "correct": A}), "whole.csv")
    part = save(csv({"id": IDS[:4], "correct": B[:4]}), "part.csv")
    assert "4 of 6 have every result" in notes(whole, part)
    other = save(csv({"id": range(6), "correct": B}), "other.csv")
    assert "none in common" in refusal(whole, other)
    assert "no ids" in refusal(whole, save("correct\n1\n0\n", "bare.csv"))


def test_shards_of_one_table_are_put_together(save, scores):
    first = save(csv({"id": IDS[:2], "a": A[:2], "b": B[:2]}), "1.csv")
    second = save(csv({"id": IDS[2:], "b": B[2:], "a": A[2:]}), "2.csv")
    assert scores(first, second) == SCORES


def on_its_side(corner, names="ab", examples=IDS):
    rows = [[corner, *examples], [names[0], *A], [names[1], *B]]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_candidates_in_rows(save, scores, refusal):
    assert scores(save(on_its_side("model"))) == SCORES
    for text in (on_its_side(""), on_its_side("name", examples="cdefgh"), on_its_side("id")):
        assert "candidates_in='rows'" in refusal(save(text))
        assert scores(save(text), candidates_in="rows") == SCORES
    assert overpick.read(save(on_its_side("")), candidates_in="columns").n_candidates == 6


@pytest.mark.parametrize(
    "text",
    [
        "model,accuracy\na,0.81\nb,0.79\nc,0.7\n",
        "model,accuracy\na,0.81\n",
        "id,model,mmlu,gsm8k,arc\n1,a,71.2,50,33\n2,b,68,52,31\n",
        "checkpoint,val_acc\n100,0.7\n200,0.8\n300,0.75\n",
        "name,score\nfirst,0.81\nsecond,0.79\nthird,0.7\n",
        "prompt,accuracy\nshort,0.81\nlong,0.79\nkind,0.7\n",
        "model,seed,accuracy\na,0,0.8\na,1,0.81\nb,0,0.7\nb,1,0.72\n",
        "a,b,c\n0.81,0.79,0.7\n",
        "metric,a,b\naccuracy,0.8,0.7\nf1,0.7,0.6\n",
        ",a,b\naccuracy,0.8,0.7\nf1,0.7,0.6\nrecall,0.5,0.5\n",
        ",mmlu,arc\ngpt-4o,0.8,0.7\nclaude-3,0.7,0.6\nllama-3,0.5,0.5\n",
        "params,mean_test_score,std_test_score\nC=1,0.8,0.01\nC=2,0.7,0.02\n",
        "fold,a,b\n0,0.8,0.7\n1,0.82,0.71\n2,0.79,0.75\n",
        "lr,depth,accuracy\n0.1,2,0.8\n0.1,3,0.82\n0.01,2,0.7\n",
    ],
)
def test_averages_are_refused(text, save, refusal):
    assert "Averages cannot" in refusal(save(text))


def test_losses(save, scores, refusal):
    results = overpick.read(save("model,id,loss\na,1,2.5\na,2,0.5\nb,1,1\nb,2,1\n"))
    assert (results.greater_is_better, results.scores.tolist()) == (False, [1.5, 1])
    assert scores(save(long(score="is_error"))) == {"a": 2 / 6, "b": 4 / 6}
    assert "errors=True" in refusal(save(long(score="latency_ms")))
    path = save("id,a_loss,b_loss\n1,0.2,0.5\n2,0.4,0.7\n")
    assert "lower_is_better=" in refusal(path)
    assert not overpick.read(path, lower_is_better=True).greater_is_better
    assert overpick.read(path, higher_is_better=True).greater_is_better
    assert "ignore=['loss']" in refusal(save(csv({"a": A, "b": B, "loss": np.arange(6) / 7})))


def test_errors(save, scores, refusal):
    assert scores(save(csv({"a": A, "b": B})), errors=True) == {"a": 2 / 6, "b": 4 / 6}
    assert "in words" in refusal(save("a,b\npass,fail\nfail,fail\n"), errors=True)
    assert "lower_is_better=" in refusal(save("a,b\n3,2\n5,4\n"), errors=True)


def test_a_column_on_another_scale_is_refused(save, scores, refusal):
    path = save(csv({"a": A, "b": B, "mystery": [5, 5, 80, 3, 9, 2]}))
    assert "ignore=['mystery']" in refusal(path)
    assert scores(path, ignore="myst*") == SCORES


def test_a_code_for_gaps_is_not_a_score(save, refusal):
    path = save(csv({"a": [*A, -1, -1], "b": [-1, -1, *B]}))
    assert "line 8, column 'a': '-1'" in refusal(path)


def test_whole_numbers_that_never_repeat_may_be_ids(save, offered):
    marks = {"a": [20, 60, 100] * 4, "b": [40, 80] * 6}
    path = save(csv({**marks, "ref": [7 * i % 101 for i in range(12)]}))
    assert offered(path)[0] == {"ignore": ["ref"]}


def test_several_measures_of_each_candidate_are_not_compared(save, scores, offered):
    halves = {"a_score": np.divide(A, 2), "b_score": np.divide(B, 2)}
    path = save(csv({"id": IDS, "a_pass": A, "b_pass": B, **halves}))
    assert offered(path)[:2] == [{"metric": "pass"}, {"metric": "score"}]
    assert scores(path, metric="pass") == {"a_pass": 4 / 6, "b_pass": 2 / 6}
    path = save(csv({"id": IDS, "a_pass": A, "b_pass": B, "a_ms": range(6), "b_ms": [7] * 6}))
    assert scores(path) == {"a_pass": 4 / 6, "b_pass": 2 / 6}


def test_letter_case_splits_a_name_only_where_both_spellings_were_run(save, scores):
    assert scores(save("model,id,score\nA,q1,1\na,q2,0\nb,Q1,1\nb,q2,1\n")) == {"A": 0.5, "b": 1}
    assert scores(save("model,id,score\nA,1,1\nA,2,1\na,1,0\na,2,0\n")) == {"A": 1, "a": 0}


def test_candidates_may_be_numbered(save, scores):
    path = save(csv({"model": [0] * 6 + [1] * 6, "id": IDS * 2, "points": A + B}))
    assert scores(path) == {"0": 4 / 6, "1": 2 / 6}


def test_missing(save, scores):
    path = save("id,a,b\n1,1,\n2,0,1\n3,1,n/a\n4,1,1\n5,1,1\n6,1,1\n7,1,1\n8,1,0\n")
    assert scores(path) == {"a": 7 / 8, "b": 5 / 6}
    assert scores(path, missing="wrong") == {"a": 7 / 8, "b": 5 / 8}
    assert scores(path, missing="drop") == {"a": 5 / 6, "b": 5 / 6}


def test_groups_strata_and_weights(save, scores, notes, refusal):
    path = save(csv({"a": A, "b": B, "doc": "xxyyzz", "kind": [0, 1] * 3, "w": [3, 1, 1, 1, 1, 1]}))
    options = {"group": "DOC", "strata": "kind", "weights": "w"}
    assert scores(path, **options) == {"a": 6 / 8, "b": 2 / 8}
    assert overpick.read(path, **options).n_examples == 6
    assert "3 groups of 'doc'" in notes(path, **options)
    assert "Choose from 'a', 'b', 'doc'" in refusal(path, group="document")


def test_a_column_called_group_is_used_unless_it_is_given_another_part(save, notes):
    path = save(csv({"a": A, "b": B, "group": [0, 0, 0, 1, 1, 1]}))
    assert "resampled whole" in notes(path)
    assert "resampled whole" not in notes(path, strata="group") + notes(path, ignore="group")


def test_predictions_against_scikit_learn(save, scores, refusal):
    truth = [1, 0, 0, 1, 1, 1]
    path = save(csv({"id": IDS, "label": truth, "a": A, "b": B}))
    assert "label='label'" in refusal(path)
    assert scores(path, ignore="label") == SCORES
    assert scores(path, label="label") == {"a": 4 / 6, "b": 2 / 6}
    expected = {"a": f1_score(truth, A), "b": f1_score(truth, B)}
    assert scores(path, label="label", metric="f1") == expected
    guesses = [0.9, 0.2, 0.6, 0.5, 0.7, 0.1]
    path = save(csv({"y": truth, "a": guesses}))
    assert "roc_auc" in refusal(path, label="y")
    assert scores(path, label="y", metric="roc_auc") == {"a": roc_auc_score(truth, guesses)}
    assert scores(path, label="y", metric="squared_error") == {
        "a": mean_squared_error(truth, guesses)
    }
    assert scores(path, label="y", tolerance=0.25) == {"a": 2 / 6}


def test_columns_named_like_predictions_need_a_label(save, refusal):
    assert "label=" in refusal(save(csv({"spam": A, "svm_pred": A, "tree_pred": B})))


def test_predictions_in_words(save, scores, refusal):
    path = save("text,gold,a,b\nHi,cat,Cat ,dog\nHo,NA,NA,NA\nHa,dog,cow,dog\nHe,dog,dog,cat\n")
    assert "label='gold'" in refusal(path)
    assert scores(path, label="gold") == {"a": 0.75, "b": 0.5}
    path = save("model,id,pred,gold\na,1,x,x\na,2,x,y\nb,1,x,x\nb,2,y,y\n")
    assert scores(path, label="gold") == {"a": 0.5, "b": 1}
    assert scores(path, label="gold", metric="recall", positive_label="Y") == {"a": 0, "b": 1}


def test_files_of_predictions_must_agree_on_the_labels(save, scores, refusal):
    a = save("id,prediction,label\n1,x,x\n2,x,y\n", "a.csv")
    b = save("id,prediction,label\n2,y,y\n1,x,x\n", "b.csv")
    assert scores(a, b, label="label") == {"a": 0.5, "b": 1}
    c = save("id,prediction,label\n1,x,y\n2,x,y\n", "c.csv")
    assert "'1' has another label" in refusal(a, c, label="label")


def test_python_callers_are_told_the_keywords(save, refusal):
    with pytest.raises(overpick.InputError, match="lower_is_better=True  # less is better"):
        overpick.read(save("id,a_loss,b_loss\n1,0.2,0.5\n2,0.4,0.7\n"))
    assert "'lable'" in refusal(save("a\n1\n"), lable="y")
    assert "does not apply" in refusal(save("a\n1\n"), instances="x")


@pytest.mark.parametrize(
    "text",
    [
        "candidate,cost\na,0.5\n007,2\n",
        "Kosten;Modell\n0,5;a\n2;007\n",
        "name,usd\na,$0.5\n007,$2\n",
    ],
)
def test_costs(text, save):
    assert read_costs(save(text)) == {"a": 0.5, "007": 2}


@pytest.mark.parametrize("rows", ["a,1\nb,-1", "a,1\nb,", "a,1\nb,cheap", "a,1\na,2"])
def test_bad_costs_name_the_line(rows, save):
    with pytest.raises(overpick.InputError, match="line 3"):
        read_costs(save(f"candidate,cost\n{rows}\n"))
