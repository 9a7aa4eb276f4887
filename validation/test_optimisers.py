"""The audits of real prompt optimisers, around a stand-in model whose true accuracy is known."""

import contextlib
import io
from functools import partial
from types import SimpleNamespace

import dspy
import gepa
import numpy as np
import optuna
from gepa.adapters.default_adapter.default_adapter import DefaultAdapter
from scipy import stats

from overpick.dspy import audit_compile
from overpick.gepa import audit_result
from validation.harness import LEAST_COVERAGE, REPEATS, publish, repeated
from validation.populations.language_model import StandIn, dspy_questions, is_right, questions


def errors(found, truth, seed_truth):
    """Of the score, the estimate and its interval, then of the gain's; and whether gates fail."""
    gain = np.array(found.gain.interval) - (truth - seed_truth)
    if found.gain.candidate != found.winner:  # the seed won, and the gain is another's
        gain[:] = np.nan
    return *(np.array([found.score, found.estimate, *found.interval]) - truth), *gain, found.at_most


def gepa_run(rng, effect=0.1, has_valset=True, has_testset=False):
    model = StandIn(int(rng.integers(2**31)), effect, pastes=not has_valset)
    sets = {"trainset": questions(0, 60), "valset": questions(60, 120) if has_valset else None}
    result = gepa.optimize(
        {"prompt": "Answer."},
        task_lm=model.task_lm,
        reflection_lm=model.reflection_lm,
        max_metric_calls=2500,
        logger=SimpleNamespace(log=lambda message: None),
        **sets,
    )
    if has_testset:
        sets |= {"testset": questions(120, 180), "adapter": DefaultAdapter(model.task_lm)}
    found = audit_result(result, **sets, rng=rng, n_jobs=1)
    return errors(found, model.true_accuracy(result.best_candidate["prompt"]), 0.5)


def dspy_run(rng, optimizer, **options):
    model = StandIn(int(rng.integers(2**31)), effect=0.05)
    sets = {"trainset": dspy_questions(0, 20), "valset": dspy_questions(20, 60)}
    dspy.disable_logging()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with (
        dspy.context(lm=model.dspy_lm(), num_threads=1, disable_history=True),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        student = dspy.Predict("question -> answer")
        program, found = audit_compile(optimizer(), student, **sets, **options, rng=rng, n_jobs=1)
    return errors(found, model.true_accuracy_of(program), 0.5)


def dspy_gepa():
    return dspy.GEPA(is_right, max_metric_calls=500, reflection_lm=dspy.settings.lm)


pasting_run = partial(gepa_run, effect=0, has_valset=False)
mipro = partial(dspy.MIPROv2, is_right, auto=None, num_candidates=5)
random_search = partial(dspy.BootstrapRS, is_right, max_labeled_demos=4, num_candidate_programs=7)
RUNS = {
    "GEPA, no true gains": (partial(gepa_run, effect=0), 60),
    "GEPA": (gepa_run, 60),
    "GEPA, with a testset": (partial(gepa_run, has_testset=True), 60),
    "GEPA, no valset": (pasting_run, 30),
    "GEPA, no valset, with a testset": (partial(pasting_run, has_testset=True), 30),
    "dspy.GEPA": (partial(dspy_run, optimizer=dspy_gepa), 30),
    "MIPROv2, minibatches of 15": (
        partial(dspy_run, optimizer=mipro, num_trials=15, minibatch_size=15),
        30,
    ),
    "BootstrapFewShotWithRandomSearch": (partial(dspy_run, optimizer=random_search), 30),
}


def test_optimisers_against_the_stand_in():
    rows, undercovered = [], []
    for name, (run, n_runs) in RUNS.items():
        outcomes = repeated(run, f"optimisers {name}", min(n_runs, REPEATS))
        score, estimate, low, high, gain_low, gain_high, at_most = outcomes.T
        assert (at_most == (name == "GEPA, no valset")).all()
        rows.append([name, *(f"{np.sqrt(np.mean(one**2)):.3f}" for one in (score, estimate))])
        for start, end in ((low, high), (gain_low, gain_high)):
            n_covered, n = np.sum((start <= 0) & (end >= 0)), np.isfinite(start).sum()
            rows[-1].append(f"{n_covered} of {n}")
            if not at_most.any() and stats.binom.cdf(n_covered, n, LEAST_COVERAGE / 100) < 0.05:
                undercovered.append(name)
        rows[-1].append(f"{np.median(high - low):.3f}")
    header = ["Optimiser", "RMSE: best score", "Audit", "Covered", "Gain covered", "Width"]
    publish("optimisers", header, rows)
    assert undercovered == []
