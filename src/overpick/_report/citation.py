"""An audit as a sentence for a paper's methods section."""

from importlib.metadata import version

from overpick._data.results import examples_of
from overpick._output.terminal import called
from overpick._report.sentences import Summary


def methods_sentence(summary: Summary) -> str:
    audit, scale = summary.audit, summary.scale
    metric, (low, high) = audit.results.scoring.reported_title, map(scale.score, audit.interval)
    caveat = ", not allowing for tuning on these examples" if audit.at_most else ""
    if summary.proved_limit:
        caveat += f"; {summary.proved_limit} by a finite-sample bound"
    return (
        f"{_choice(summary)} ({metric} {scale.score(audit.score)}); {_method(summary)}, "
        f"we estimate its {metric} on new examples to be {summary.expected.removeprefix('about ')} "
        f"({summary.level} confidence interval {low} to {high}{caveat})."
    )


def _choice(summary: Summary) -> str:
    audit, results = summary.audit, summary.audit.results
    if results.n_candidates == 1:
        return f"We evaluated {called(audit.winner)} alone on {examples_of(results)}"
    among = "as the best of" if audit.winner_is_best else "from"
    return (
        f"We selected {called(audit.winner)} {among} {results.n_candidates:,} candidates "
        f"evaluated on the same {examples_of(results)}"
    )


def _method(summary: Summary) -> str:
    audit, tool = summary.audit, f"overpick {version('overpick')}"
    fresh = f"{audit.fresh_examples or 0:,} examples that the search never saw"
    if audit.rests_on_fresh:
        return f"from {fresh} ({tool})"
    if audit.is_adaptive:
        addition = f" and adding {fresh}" if audit.fresh_examples else ""
        return f"correcting for a search that adapted to their scores{addition} ({tool})"
    if audit.results.n_candidates == 1:
        return f"with {tool}"
    resamples = f"{audit.n_splits:,} resamples of the {summary.units}"
    return f"correcting for this selection with {tool} ({resamples})"
