"""Input that could be matched, or read, the wrong way round."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from overpick import InputError, Results, audit, seal
from overpick._data.access import with_provenance

RNG = np.random.default_rng(0)
IDS = [f"q{i}" for i in range(200)]
FRAME = pd.DataFrame(RNG.random((200, 2)) < [0.6, 0.8], IDS, ["a", "b"]).astype(int)


def test_the_winners_index_finds_the_winner_among_integer_labels():
    results = Results.from_correct(FRAME.set_axis([1, 0], axis=1))
    found = audit(results, rng=0)
    again = audit(results, winner=found.winner_index, rng=0)
    assert again.winner == found.winner == "0"
    assert again.was_diagnosed("position-or-name")


def test_series_are_matched_by_their_index():
    shuffled = FRAME.b.sample(frac=1, random_state=0)
    assert audit(Results.from_correct({"b": FRAME.b, "same": shuffled})).disagreements.sum() == 0
    assert Results.from_predictions({"copy": FRAME.b}, shuffled).scores[0] == 1
    assert Results.from_correct(FRAME, weights=shuffled.rename("w")).scores[1] == 1
    with pytest.raises(InputError, match="index of 'other' differs"):
        Results.from_correct({"a": FRAME.a[:100], "other": FRAME.b[100:]})


def test_a_frame_built_from_arrays_goes_by_position_unless_that_is_in_doubt():
    labels = pd.Series(FRAME.b.to_numpy(), RNG.permutation(1000)[:200])
    built = pd.DataFrame({"model": 1 - labels.to_numpy()})
    assert Results.from_predictions(built, labels).scores[0] == 0
    with pytest.raises(InputError, match="index of y_true differs"):
        Results.from_predictions(built, labels.set_axis(RNG.permutation(200)))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "ids", [{"id": np.arange(200) * 7}, {"row": np.arange(200)}, {"question_id": IDS}]
)
def test_ids_are_not_candidates(frame, ids):
    results = Results.from_scores(frame({**ids, "a": FRAME.a.to_numpy(), "b": FRAME.b.to_numpy()}))
    assert results.names == ("a", "b")
    assert list(results.examples) == list(*ids.values())


def test_a_column_that_is_another_argument_is_not_a_candidate():
    frame = FRAME.assign(kind=RNG.integers(2, size=200), patient=np.arange(200) // 4)
    assert Results.from_predictions(frame, frame.kind, groups=frame.patient).names == ("a", "b")
    labelled = FRAME.assign(label=frame.kind)
    assert Results.from_predictions(labelled, frame.kind.to_numpy()).names == ("a", "b")
    with pytest.raises(InputError, match="'kind' equals y_true"):
        Results.from_predictions(frame.drop(columns="patient"), frame.kind.to_numpy())


@pytest.mark.parametrize(("metric", "oracle"), [("log_loss", log_loss), ("roc_auc", roc_auc_score)])
def test_a_mapping_of_class_probabilities_against_scikit_learn(metric, oracle):
    given = {name: RNG.dirichlet([1, 1], 200) for name in ("x", "y")}
    results = Results.from_predictions(given, FRAME.a, metric)
    assert results.scores == pytest.approx([oracle(FRAME.a, p[:, 1]) for p in given.values()])


@pytest.mark.parametrize("top", [5, 10, 100])
def test_limits_stay_on_the_scale_of_the_marks(top):
    shares = 1 - 0.3 * (RNG.random((12, 3)) < 0.2) * RNG.random((12, 3))
    marks, rates = (audit(Results.from_scores(shares * one), rng=0) for one in (top, 1))
    assert marks.interval[1] <= top
    assert marks.interval == pytest.approx(np.multiply(rates.interval, top))


def test_a_rerun_is_not_fresh_when_ids_are_row_numbers():
    old = RNG.random((300, 2)) < [0.6, 0.7]
    rerun, new = old ^ (RNG.random(old.shape) < 0.1), RNG.random(old.shape) < [0.6, 0.7]
    search, order = Results.from_correct(old, examples=range(300)), RNG.permutation(100)
    for seen in (Results.from_correct(rerun), Results.from_correct(rerun[order], examples=order)):
        with pytest.raises(InputError, match="look like a rerun"):
            audit(search, fresh=seen)
    assert audit(search, fresh=Results.from_correct(new, examples=range(300))).fresh_examples


def test_new_examples_in_the_same_order_of_topics_are_fresh():
    old, new = RNG.random((2, 2000, 1)) < np.repeat([0.1, 0.9, 0.3, 0.8], 500)[:, None]
    assert audit(Results.from_correct(old), fresh=Results.from_correct(new)).fresh_examples


def test_content_outweighs_ids():
    search = with_provenance(Results.from_correct(FRAME, examples=IDS), ["x", "y"])
    assert audit(search, fresh=with_provenance(search, ["z"])).fresh_examples
    with pytest.raises(InputError, match="1 of the fresh examples have the same content"):
        audit(search, fresh=with_provenance(Results.from_correct(FRAME[::-1]), ["y", "z"]))


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("larger", [400, 401, 1000])
def test_a_seal_grows_without_moving_an_example(larger, grouped):
    groups = RNG.integers(larger // 2, size=larger) if grouped else np.arange(larger)
    old = seal(400, groups=groups[:400])
    new = seal(larger, groups=groups, previous=old)
    assert set(old.sealed) <= set(new.sealed)
    assert set(old.search) <= set(new.search)
    assert not set(groups[new.search]) & set(groups[new.sealed])
    assert len(set(groups[new.sealed])) == pytest.approx(len(set(groups)) / 4, abs=1)


@pytest.mark.parametrize(
    ("path", "is_refused"),
    [
        ("fresh_main.csv", True),
        ("Main/held_out.csv", True),
        ("pr-vs-new.csv", False),
        ("x.csv", False),
    ],
)
def test_a_lone_fresh_file_is_not_the_winners_if_it_is_named_for_another(
    path, is_refused, cli, tmp_path
):
    FRAME.set_axis(["main", "pr"], axis=1).to_csv(tmp_path / "search.csv", index_label="id")
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("id,correct\n" + "".join(f"n{i},{i % 2}\n" for i in range(50)))
    outcome = cli("audit", tmp_path / "search.csv", "--fresh", tmp_path / path)
    assert (outcome.status, "those of 'main'" in outcome.err) == (2 * is_refused, is_refused)
