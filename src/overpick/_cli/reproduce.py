"""`overpick reproduce`."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, NamedTuple

from cyclopts import Parameter

from overpick._cli.options import Amount, Jobs, Json, Seed
from overpick._cli.outputs import check_output, is_figure


class _Experiment(NamedTuple):
    """Where an experiment's two halves live; each is imported only when it runs."""

    compute: str  # (rng) -> a result with `.conclusions`
    draw: str  # (result) -> {file name without suffix: Figure}
    setting: str | None = None  # (the user's sizes) -> a second argument for `compute`


_EXPERIMENTS = {
    "pairs": _Experiment(
        "_theory.experiments.pairs:run",
        "_report.figures.paper:pair_figures",
        "_theory.experiments.pairs:setting_for",
    ),
    "chains": _Experiment(
        "_theory.experiments.chains:run",
        "_report.figures.paper:chain_figures",
        "_theory.experiments.chains:setting_for",
    ),
    "selection": _Experiment(
        "_theory.experiments.selection:run", "_report.figures.selection:selection_figures"
    ),
    "notes": _Experiment(
        "_theory.experiments.mit_6867:run", "_report.figures.mit_6867:notes_figures"
    ),
}


def run(
    *experiments: str,
    epsilon: Amount = None,
    examples: int | None = None,
    errors: int | None = None,
    out: Path = Path("overpick-figures"),
    file_type: Annotated[Literal["png", "svg"], Parameter(name="--format")] = "png",
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Draw the figures of the theory and check its conclusions.

    There are four experiments:

    - pairs: Figures 1 and 2 of Vorontsov 2009, on two classifiers.
    - chains: its Figures 3 to 5, on splitting and similarity.
    - selection: what structural risk minimisation chooses on scikit-learn's bundled data.
    - notes: the pictures of the MIT 6.867 notes, on the gap, growth, shattering and the margin.

    Parameters
    ----------
    experiments
        Which of pairs, chains, selection and notes to run. Default: all.
    epsilon
        For pairs and chains, the gap that counts as overfitting. Default: 0.05.
    examples
        For pairs and chains, the sample size, of which half trains. Default: 200.
    errors
        For pairs and chains, the errors of the best classifier. Default: a tenth of the examples
        in pairs, and a twentieth in chains.
    out
        Folder for the figures, and for the data of each as CSV.
    file_type
        File type of the figures.
    """
    from overpick._output.plain_data import to_json
    from overpick._output.terminal import show
    from overpick._report.figures.style import save, save_data
    from overpick._report.theory.reproduction_text import reproduction_text
    from overpick._util.checks import one_of
    from overpick._util.errors import InputError, argument_name
    from overpick._util.parallel import thread_limit

    names = [one_of("An experiment", name, _EXPERIMENTS) for name in experiments or _EXPERIMENTS]
    chosen = [_EXPERIMENTS[name] for name in dict.fromkeys(names)]
    sizes = {"epsilon": epsilon, "n_examples": examples, "n_errors": errors}
    sizes = {name: value for name, value in sizes.items() if value is not None}
    settings = [[_load(one.setting)(**sizes)] if one.setting else [] for one in chosen]
    if sizes and not any(settings):
        raise InputError(f"{argument_name(next(iter(sizes)))} applies to pairs and chains only.")
    conclusions = []
    figures: dict[str, Any] = {}
    with thread_limit(jobs):
        out.mkdir(parents=True, exist_ok=True)
        for experiment, setting in zip(chosen, settings, strict=True):
            result = _load(experiment.compute)(seed, *setting)
            conclusions += result.conclusions
            figures |= _load(experiment.draw)(result)
        files = [out / f"{stem}.{suffix}" for stem in figures for suffix in (file_type, "csv")]
        for path in files:
            check_output("--out", path, is_figure)
        for stem, figure in figures.items():
            save_data(figure, out / f"{stem}.csv")  # first: it marks the picture as ours
            save(figure, out / f"{stem}.{file_type}")
    if json:
        show(to_json({"conclusions": conclusions, "files": files}))
    else:
        show(reproduction_text(conclusions, files))


def _load(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = resolve_name(f"overpick.{name}")
    return function
