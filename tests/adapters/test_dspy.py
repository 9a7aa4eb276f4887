import socket
from copy import deepcopy

import dspy
import numpy as np
import pytest

from overpick import InputError, Results, audit
from overpick._integrations.dspy.mipro import own_split
from overpick.dspy import audit_compile, audit_program
from validation.populations.language_model import StandIn, dspy_questions, is_right

TRAIN, VAL, TEST = dspy_questions(0, 8), dspy_questions(8, 28), dspy_questions(28, 48)
SETS = {"trainset": TRAIN, "valset": VAL}


@pytest.fixture(autouse=True)
def model(monkeypatch):
    """The stand-in answers every call. Nothing may open a connection or DSPy's disk cache."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("went to the network"))
    monkeypatch.setattr("dspy.clients._get_dspy_cache", lambda: pytest.fail("opened the cache"))
    model = StandIn(effect=0.3)
    with dspy.context(lm=model.dspy_lm(), num_threads=1):
        yield model


def student(demos=()):
    program = dspy.Predict("question -> answer")
    program.demos = list(demos)
    return program


def gepa(**options):
    return dspy.GEPA(is_right, max_metric_calls=120, reflection_lm=dspy.settings.lm, **options)


def mipro(**options):
    return dspy.MIPROv2(is_right, auto=None, num_candidates=3, **options)


def random_search(metric=is_right):
    return dspy.BootstrapRS(metric, max_labeled_demos=3, num_candidate_programs=2)


MINIBATCHES = {"num_trials": 5, "minibatch_size": 6, "minibatch_full_eval_steps": 2}
RUNS = {
    "GEPA": (gepa, {}, "candidate 0"),
    "MIPROv2": (mipro, {"num_trials": 4, "minibatch": False}, "trial 1"),
    "MIPROv2 on minibatches": (mipro, MINIBATCHES, "trial 1"),
    "MIPROv2 on whole minibatches": (mipro, MINIBATCHES | {"minibatch_size": 20}, "trial 1"),
    "random search": (random_search, {}, "seed -3"),
}


def right(program, examples):
    return np.array([is_right(one, program(**one.inputs())) for one in examples])


@pytest.mark.parametrize(("optimizer", "options", "baseline"), RUNS.values(), ids=RUNS)
def test_the_returned_program_is_audited_against_the_student(optimizer, options, baseline):
    program, found = audit_compile(optimizer(), student(), **SETS, **options, rng=0)
    table = found.results.to_frame()
    np.testing.assert_array_equal(table[found.winner], right(program, VAL))
    np.testing.assert_array_equal(table[baseline], right(student(), VAL))
    assert found.gain.baseline == baseline
    assert found.clears_score(0.01)


@pytest.mark.parametrize("name", ["GEPA", "MIPROv2 on minibatches", "random search"])
def test_a_testset_judges_a_program_that_read_its_validation_examples(name):
    optimizer, options, _ = RUNS[name]
    sets = {"trainset": VAL, "valset": VAL, "testset": TEST}
    program, found = audit_compile(optimizer(), student(), **sets, **options)
    score, before = right(program, TEST).mean(), right(student(), TEST).mean()
    assert (found.estimate, found.gain.observed) == pytest.approx((score, score - before))
    assert (found.fresh_examples, found.at_most) == (20, False)


@pytest.mark.parametrize(
    ("optimizer", "given", "demos", "n_read"),
    [
        (gepa, {"trainset": VAL}, [], 20),
        (random_search, {"trainset": VAL}, [], 20),
        (mipro, {"trainset": TRAIN + deepcopy(VAL[:2]), "valset": VAL, **MINIBATCHES}, [], 2),
        (mipro, {"trainset": VAL[:1] + VAL, **MINIBATCHES}, [], 0),
        (mipro, {"trainset": VAL[-1:] + VAL, **MINIBATCHES}, [], 1),
        (gepa, SETS, [VAL[3].toDict()], 1),
        (random_search, {**SETS, "teacher": student(VAL[:3])}, [], 3),
    ],
)
def test_validation_examples_that_could_be_read_are_found(optimizer, given, demos, n_read):
    _, found = audit_compile(optimizer(), student(demos), **given)
    assert found.at_most == found.was_diagnosed("examples-were-read") == bool(n_read)
    assert not n_read or f"read {n_read} of" in found.diagnostics[0].message


@pytest.mark.parametrize("n_examples", [2, 7, 10, 1249, 1300])
def test_the_split_is_the_one_that_mipro_makes(n_examples):
    examples = list(range(n_examples))
    assert own_split(examples) == mipro()._set_and_validate_datasets(examples, None)


def test_every_minibatch_is_a_try_with_the_score_in_mipros_log():
    program, found = audit_compile(mipro(track_stats=False), student(), **SETS, **MINIBATCHES)
    logs = sorted(program.trial_logs.items())
    scores = [log.get("mb_score", log.get("full_eval_score")) for _, log in logs]
    assert found.results.names == tuple(f"trial {number}" for number, _ in logs)
    assert 100 * found.results.scores == pytest.approx(scores, abs=0.01)


def test_mipro_on_auto_with_a_task_model_of_its_own_and_other_callbacks(model):
    class Counter(dspy.utils.BaseCallback):
        n_evaluations = 0

        def on_evaluate_end(self, call_id, outputs, exception=None):
            self.n_evaluations += 1

    other = StandIn(1)
    optimizer = dspy.MIPROv2(is_right, prompt_model=other.dspy_lm(), task_model=other.dspy_lm())
    with dspy.context(callbacks=[counter := Counter()]):
        _, found = audit_compile(
            optimizer, student(), trainset=dspy_questions(100, 250), testset=TEST
        )
    assert "MIPROv2 used 100 of the 120 validation examples." in found.results.notes
    assert counter.n_evaluations == found.results.n_candidates + 2
    assert model.n_answers == 0


def test_a_random_search_has_fixed_candidates_and_can_be_audited_afterwards():
    program, found = audit_compile(random_search(), student(), **SETS, rng=0)
    tried = sorted(program.candidate_programs, key=lambda one: one["seed"])
    results = Results.from_correct(np.transpose([one["subscores"] for one in tried]))
    assert found.interval == pytest.approx(audit(results, fixed_candidates=True, rng=0).interval)
    assert audit_program(program, **SETS, rng=0).to_dict() == found.to_dict()
    assert audit_program(program, trainset=VAL).at_most
    assert audit_program(program, **SETS, testset=TEST, metric=is_right).fresh_examples == 20
    for given, message in [
        ({}, "adaptive='scores'"),
        ({"trainset": TRAIN}, "scored 20 validation examples"),
        ({**SETS, "testset": TEST}, "metric="),
    ]:
        with pytest.raises(InputError, match=message):
            audit_program(program, **given)


def test_demonstrations_give_away_a_valset_that_was_declared_unread():
    program = random_search().compile(student(), trainset=VAL)
    assert audit_program(program, valset=VAL, adaptive="scores").at_most


def test_gepa_with_feedback_can_be_audited_afterwards():
    def metric(example, prediction, *_):
        return dspy.Prediction(score=0.2 + is_right(example, prediction) / 2, feedback="Try.")

    optimizer = dspy.GEPA(metric, max_metric_calls=80, reflection_lm=dspy.settings.lm)
    program, found = audit_compile(optimizer, student(), **SETS, testset=TEST, rng=0)
    later = audit_program(program, **SETS, testset=TEST, metric=metric, rng=0)
    assert later.to_dict() == found.to_dict()
    assert found.score == pytest.approx(max(program.detailed_results.val_aggregate_scores))
    assert not optimizer.track_stats


@pytest.mark.parametrize(("demos", "options"), [(TRAIN[:2], {}), ([], {"restrict": [0, 1]})])
def test_the_student_is_the_baseline_although_the_random_search_never_tried_it(demos, options):
    _, found = audit_compile(random_search(), student(demos), **SETS, **options)
    assert found.gain.baseline == "student"
    assert "student" not in found.contenders
    assert found.gain.observed == pytest.approx(found.score - right(student(demos), VAL).mean())


def test_a_second_optimiser_asks_what_the_first_one_read():
    first = random_search().compile(student(), **SETS)
    with pytest.raises(InputError, match=r"optimised before.*adaptive='scores'"):
        audit_compile(gepa(), first, **SETS)
    second, found = audit_compile(gepa(), first, **SETS, adaptive="examples")
    assert (found.at_most, found.results.names[0]) == (True, "candidate 0")
    with pytest.raises(InputError, match="two optimisers"):
        audit_program(second, **SETS)


def test_a_failure_after_compiling_keeps_the_program():
    def metric(example, prediction, trace=None):
        return np.inf if example in TEST else is_right(example, prediction)

    with pytest.raises(InputError) as raised:
        audit_compile(random_search(metric), student(), **SETS, testset=TEST)
    assert raised.value.program.candidate_programs


class Subclass(dspy.BootstrapRS):
    pass


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"optimizer": dspy.LabeledFewShot()}, "not a LabeledFewShot"),
        ({"optimizer": Subclass(is_right)}, "subclass.*adaptive='scores'"),
        ({"student": "question -> answer"}, "dspy.Module"),
        ({"trainset": None}, "trainset must be a list"),
        ({"valset": []}, "valset must be a list"),
        ({"valset": [dspy.Example(question="?")]}, "with_inputs"),
        ({"testset": TEST + TRAIN[:1]}, "such as number 20"),
        ({"testset": TEST, "student": student(TEST[:1])}, "such as number 0"),
        ({"confidence_level": 95}, "confidence_level"),
    ],
)
def test_bad_input_is_refused_before_any_model_is_called(model, given, message):
    with pytest.raises(InputError, match=message):
        audit_compile(**{"optimizer": random_search(), "student": student(), **SETS, **given})
    assert model.n_answers == 0


def test_a_program_without_scores_of_single_examples_is_refused():
    for program in (student(), mipro().compile(student(), **SETS, **MINIBATCHES)):
        with pytest.raises(InputError, match="audit_compile"):
            audit_program(program, **SETS)
