"""`audit_result`: what the best candidate of a GEPA run will really score."""

from collections.abc import Mapping, Sequence
from typing import Any

from gepa.adapters.default_adapter.default_adapter import DefaultDataInst
from gepa.core.data_loader import ensure_loader
from gepa.core.result import GEPAResult

from overpick._api.audit import SETTINGS, Audit
from overpick._inference.settings import Settings
from overpick._integrations.recorder.exposure import (
    Adaptive,
    checked_adaptive,
    find_reading,
    fingerprints,
    require_unseen,
)
from overpick._integrations.recorder.optimisation import Optimisation, Testset
from overpick._util.docstrings import docstring_parts
from overpick._util.errors import InputError
from overpick._util.seeds import Rng

_NO_TRAINSET = (
    "GEPA's result does not show whether it read the validation examples, as it does when valset "
    "is left out. Give trainset= and valset= as GEPA was given them, or state it."
)


@docstring_parts(settings=SETTINGS)
def audit_result(
    result: GEPAResult[Any, Any],
    *,
    trainset: Any = None,
    valset: Any = None,
    testset: Any = None,
    adapter: Any = None,
    adaptive: Adaptive | None = None,
    confidence_level: float = 0.95,
    n_splits: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Audit:
    """Say what GEPA's best candidate will score on new examples, and what it gains over the seed.

    GEPA reads its training examples, and learns from the scores of its validation examples. If the
    two sets share an example, only a `testset` can say more than what to expect at most.

    Parameters
    ----------
    result : gepa.GEPAResult
        What `gepa.optimize` or `optimize_anything` returned.
    trainset, valset : sequence or gepa DataLoader, optional
        As GEPA was given them. As there, `valset` defaults to `trainset`.
    testset : sequence or gepa DataLoader, optional
        Examples that GEPA never saw. The best candidate and the seed are run on them.
    adapter : gepa.GEPAAdapter, optional
        Runs them. If GEPA was given `task_lm`, it is ``DefaultAdapter(task_lm, evaluator)``.
    adaptive : {"scores", "examples"}, optional
        Whether only the scores of the validation examples were used, or the examples were read.
        Needed if there is no `trainset`.
    {settings}

    Returns
    -------
    Audit
        Its candidates are "candidate 0", which is the seed and the baseline, "candidate 1", ...

    Examples
    --------
    >>> scores = [dict(enumerate([1, 0] * 50)), dict(enumerate([1, 1, 1, 0] * 25))]
    >>> result = GEPAResult([{}, {}], [[None], [0]], [0.5, 0.75], scores, {}, [0, 100])
    >>> found = audit_result(result, adaptive="scores", rng=0)
    >>> found.winner, found.gain.observed
    ('candidate 1', 0.25)
    """
    if not isinstance(result, GEPAResult):
        raise InputError(
            f"result must be the GEPAResult that GEPA returned, not a {type(result).__name__}. "
            "For saved JSON use GEPAResult.from_dict, and for a DSPy program overpick.dspy."
        )
    adaptive = checked_adaptive(adaptive, _NO_TRAINSET if trainset is None else None)
    settings = Settings.checked(result.num_candidates, confidence_level, n_splits, rng, n_jobs)
    ids, validation, read = None, None, set()
    if trainset is not None:
        read = set(_fingerprints(_loaded(trainset, "trainset"), "trainset"))
    if (valset := trainset if valset is None else valset) is not None:
        examples = _loaded(valset, "valset")
        ids, validation = list(examples), _fingerprints(examples, "valset")
    run = Optimisation.of_gepa(result, ids, validation)
    test = None if testset is None else _testset(testset, adapter, {*read, *(validation or ())})
    return run.audit(find_reading(validation, read, adaptive), test, settings)


def _testset(testset: Any, adapter: Any, seen: set[str]) -> Testset:
    if not hasattr(adapter, "evaluate"):
        raise InputError(
            "To run the candidates on testset, give the adapter= that GEPA used. If it was given "
            "task_lm, that is gepa.default_adapter.default_adapter.DefaultAdapter(task_lm)."
        )
    examples = _loaded(testset, "testset")
    require_unseen(prints := _fingerprints(examples, "testset"), seen)

    def score(candidate: dict[str, str]) -> Sequence[float]:
        batch = adapter.evaluate(list(examples.values()), candidate, capture_traces=False)
        return list(batch.scores)

    return Testset(prints, score)


def _loaded(examples: Any, name: str) -> dict[Any, Any]:
    """The examples by GEPA's ids."""
    try:
        loader: Any = ensure_loader(examples)
    except TypeError as error:
        raise InputError(
            f"{name} must be a list of examples or a DataLoader, not a {type(examples).__name__}."
        ) from error
    ids = list(loader.all_ids())
    return dict(zip(ids, loader.fetch(ids), strict=True))


def _fingerprints(examples: Mapping[Any, Any], name: str) -> list[str]:
    return fingerprints(map(_content, examples.values()), name)


def _content(example: Any) -> Any:
    """In GEPA's default format the rest is feedback, which a copy of the example may lack."""
    fields = DefaultDataInst.__annotations__.keys()
    if isinstance(example, Mapping) and {"input", "answer"} <= example.keys() <= fields:
        return example["input"], example["answer"]
    return example
