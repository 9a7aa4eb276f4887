import json
from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace

import gepa
import numpy as np
import pytest
from gepa.adapters.default_adapter.default_adapter import DefaultAdapter
from gepa.core.data_loader import ListDataLoader

from overpick import InputError, Results, audit
from overpick.gepa import audit_result
from validation.populations.language_model import StandIn, questions

TRAIN, VAL, TEST = questions(0, 20), questions(20, 70), questions(70, 170)
SETS = {"trainset": TRAIN, "valset": VAL}
SEED = {"prompt": "Answer."}


def optimize(model, n_calls=600, **sets):
    models = {"task_lm": model.task_lm, "reflection_lm": model.reflection_lm}
    quiet = SimpleNamespace(log=lambda message: None)
    return gepa.optimize(SEED, max_metric_calls=n_calls, logger=quiet, **models, **sets)


def right(model, candidate, examples):
    return [model.answer(candidate["prompt"], one["input"]) == "right" for one in examples]


MODEL = StandIn()
ADAPTER = DefaultAdapter(MODEL.task_lm)


@pytest.fixture(scope="module")
def result():
    return optimize(MODEL, **SETS)


def test_a_run_is_audited_as_a_search_that_learned_from_scores(result):
    found = audit_result(result, **SETS, rng=0)
    table = {f"candidate {j}": right(MODEL, one, VAL) for j, one in enumerate(result.candidates)}
    results = Results.from_correct(table, parents=result.parents)
    expected = audit(results, adaptive="scores", baseline=0, rng=0)
    assert result.num_candidates > 4
    assert found.winner == f"candidate {result.best_idx}" != found.gain.baseline == "candidate 0"
    assert found.score == pytest.approx(max(result.val_aggregate_scores))
    assert found.interval == pytest.approx(expected.interval)
    assert found.gain.interval == pytest.approx(expected.gain.interval)
    assert found.clears_score(0.1)


def test_json_loaders_and_a_declaration_give_the_same_answer(result):
    expected = audit_result(result, **SETS, rng=0).interval
    loaded = gepa.GEPAResult.from_dict(json.loads(json.dumps(result.to_dict())))
    loaders = {name: ListDataLoader(examples) for name, examples in SETS.items()}
    assert audit_result(loaded, **loaders, rng=0).interval == expected
    assert audit_result(loaded, adaptive="scores", rng=0).interval == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"trainset": VAL}, "50 of the 50"),
        ({"trainset": VAL, "adaptive": "scores"}, "50 of the 50"),
        ({"trainset": TRAIN + deepcopy(VAL[:3]), "valset": VAL}, "3 of the 50"),
        ({"trainset": [VAL[0] | {"additional_context": {"a": "b"}}], "valset": VAL}, "1 of the"),
        ({**SETS, "adaptive": "examples"}, "read the validation examples"),
    ],
)
def test_reading_the_validation_examples_leaves_an_upper_limit(result, given, message):
    found = audit_result(result, **given)
    assert found.at_most
    assert not found.clears_score(0.01)
    assert message in found.diagnostics[0].message


def test_a_testset_shows_up_pasted_answers_and_costs_two_candidates():
    model = StandIn(effect=0, pastes=True)
    result, adapter = optimize(model, 1500, trainset=VAL), DefaultAdapter(model.task_lm)
    before = model.n_answers
    found = audit_result(result, trainset=VAL, testset=TEST, adapter=adapter, rng=0)
    assert model.n_answers - before == 2 * len(TEST)
    assert found.estimate == pytest.approx(np.mean(right(model, result.best_candidate, TEST)))
    assert found.interval[0] < 0.5 < found.interval[1] < found.score
    assert not found.at_most


def test_a_testset_is_joined_with_validation_examples_that_were_not_read(result):
    alone, joined = (
        audit_result(result, **SETS, testset=TEST[:20], adapter=ADAPTER, adaptive=adaptive, rng=0)
        for adaptive in ("examples", None)
    )
    assert np.ptp(joined.interval) < np.ptp(alone.interval)


def test_repeats_of_an_example_count_once(result):
    once, thrice = (
        audit_result(result, trainset=VAL, testset=TEST * n, adapter=ADAPTER, rng=0) for n in (1, 3)
    )
    assert thrice.fresh_examples == len(TEST)
    assert thrice.interval == pytest.approx(once.interval, abs=0.01)


def test_a_seed_that_was_never_beaten(result):
    alone = audit_result(optimize(MODEL, 1, **SETS), **SETS, testset=TEST, adapter=ADAPTER)
    assert (alone.winner, alone.gain) == ("candidate 0", None)
    leading = replace(
        result,
        val_subscores=[dict.fromkeys(range(50), 1.0), *result.val_subscores[1:]],
        val_aggregate_scores=[1.0, *result.val_aggregate_scores[1:]],
    )
    found = audit_result(leading, **SETS, testset=TEST, adapter=ADAPTER)
    assert (found.winner, found.gain.candidate) == ("candidate 0", f"candidate {result.best_idx}")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "trainset= and valset=.*adaptive='scores'"),
        ({"valset": VAL}, "adaptive='scores'"),
        ({"adaptive": True}, "adaptive must"),
        ({"trainset": TRAIN}, "scored 50 validation examples, and these 20"),
        ({"trainset": iter(TRAIN)}, "list of examples"),
        ({"trainset": [(n for n in ())], "valset": VAL}, "cannot be compared"),
        ({**SETS, "testset": TEST}, "adapter="),
        ({**SETS, "testset": [], "adapter": ADAPTER}, "at least two"),
        ({**SETS, "testset": TEST + VAL[:1], "adapter": ADAPTER}, "such as number 100"),
    ],
)
def test_bad_input_is_refused(result, given, message):
    with pytest.raises(InputError, match=message):
        audit_result(result, **given)


def test_a_run_folder_is_never_opened():
    with pytest.raises(InputError, match="GEPAResult"):
        audit_result("run/gepa_state.bin", adaptive="scores")
