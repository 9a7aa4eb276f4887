"""What `record` stores: earlier formats, later ones, and trials that move between studies."""

import json
import shutil
from pathlib import Path

import optuna
import pytest
from optuna.samplers import RandomSampler, TPESampler

from overpick import InputError
from overpick._adapters.studies.packing import unpack
from overpick.optuna import audit_study, record

optuna.logging.set_verbosity(optuna.logging.ERROR)

RELEASED = Path(__file__).parents[1] / "released"
EXPECTED = json.loads((RELEASED / "optuna.json").read_text())


@pytest.fixture
def released(tmp_path):
    """Opens a study of format 1 in a copy of the journal, since Optuna writes beside it."""
    journal = shutil.copyfile(RELEASED / "optuna.journal", tmp_path / "optuna.journal")

    def load(name):
        file = optuna.storages.journal.JournalFileBackend(str(journal))
        sampler = (RandomSampler if name == "random" else TPESampler)(seed=0)
        storage = optuna.storages.JournalStorage(file)
        return optuna.load_study(study_name=name, storage=storage, sampler=sampler)

    return load


def repeat_of_first_trial(study):
    """An objective that records what the study's first trial did."""
    layout, entry = (owner.user_attrs["overpick"] for owner in (study, study.trials[0]))
    options = {name: unpack(text) for name, text in layout["columns"].items()}
    options["n_folds"] = layout["settings"]["n_folds"]
    if "y_true" in options:
        options["metric"] = layout["settings"]["metric"]
    return lambda trial: record(trial, unpack(entry["outcomes"]), **options)


def summary(study):
    found = audit_study(study, rng=0)
    assert not found.at_most
    return {
        "winner": found.winner,
        "score": pytest.approx(found.score),
        "n_candidates": found.results.n_candidates,
        "n_examples": found.results.n_examples,
        "fresh_examples": found.fresh_examples,
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_released_studies_open_whole_and_can_be_continued(released, name):
    study = released(name)
    assert summary(study) == EXPECTED[name]
    study.optimize(repeat_of_first_trial(study), 2)
    assert study.trials[-1].value == study.trials[0].value
    assert summary(released(name)) == EXPECTED[name] | {"n_candidates": 14}


def test_everything_stored_has_a_version_and_a_newer_one_asks_for_an_upgrade(released):
    study = optuna.create_study(direction="maximize")
    study.optimize(objective := repeat_of_first_trial(released("sealed")), 1)
    stored = [*study.user_attrs.values(), *study.trials[0].user_attrs.values()]
    assert [one["version"] for one in stored] == [2, 2, 2]

    layout = study.user_attrs["overpick"]
    study.set_user_attr("overpick", layout | {"unknown": 1})
    assert audit_study(study).fresh_examples == 30
    study.set_user_attr("overpick", {"version": 3})
    for use in (audit_study, lambda study: objective(study.ask())):
        with pytest.raises(InputError, match=r"format 3.*Upgrade overpick"):
            use(study)

    study.set_user_attr("overpick", layout)
    study.add_trial(optuna.create_trial(value=0, user_attrs={"overpick": {"version": 3}}))
    with pytest.raises(InputError, match="Upgrade overpick"):
        audit_study(study)
