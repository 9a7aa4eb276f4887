"""`overpick reproduce`."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, NamedTuple

from cyclopts import Parameter

from overpick._cli.options import Jobs, Json, Seed
from overpick._cli.outputs import check_output, is_figure


class _Experiment(NamedTuple):
    """Where an experiment's two halves live; each is imported only when it runs."""

    compute: str  # (rng) -> a result with `.conclusions`
    draw: str  # (result) -> {file name without suffix: Figure}


_EXPERIMENTS = {
    "pairs": _Experiment("_theory.experiments.pairs:run", "_report.figures.paper:pair_figures"),
    "chains": _Experiment("_theory.experiments.chains:run", "_report.figures.paper:chain_figures"),
    "notes": _Experiment(
        "_theory.experiments.mit_6867:run", "_report.figures.mit_6867:notes_figures"
    ),
}


def run(
    *experiments: str,
    out: Path = Path("overpick-figures"),
    file_type: Annotated[Literal["png", "svg"], Parameter(name="--format")] = "png",
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Draw the figures of the theory and check its conclusions.

    There are three experiments:

    - pairs: Figures 1 and 2 of Vorontsov 2009, on two classifiers.
    - chains: its Figures 3 to 5, on splitting and similarity.
    - notes: the pictures of the MIT 6.867 notes, on the gap, growth and shattering.

    Parameters
    ----------
    experiments
        Which of pairs, chains and notes to run. Default: all.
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
    from overpick._util.parallel import thread_limit

    names = [one_of("An experiment", name, _EXPERIMENTS) for name in experiments or _EXPERIMENTS]
    conclusions = []
    figures: dict[str, Any] = {}
    with thread_limit(jobs):
        out.mkdir(parents=True, exist_ok=True)
        for experiment in map(_EXPERIMENTS.__getitem__, dict.fromkeys(names)):
            result = _load(experiment.compute)(seed)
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


def _load(name: str) -> Callable[[Any], Any]:
    function: Callable[[Any], Any] = resolve_name(f"overpick.{name}")
    return function
