"""The one thing to do after an audit."""

from overpick._audit.tasks import WINNER_DEPENDS_ON_WEIGHTS
from overpick._report.sentences import Summary
from overpick._util.errors import option


def next_step(summary: Summary) -> str:
    return f"Next: {_advice(summary)}."


def _advice(summary: Summary) -> str:
    audit, gain = summary.audit, summary.audit.gain
    if audit.at_most:
        return f"score the pick on examples that the search never saw ({option('fresh')})"
    if audit.blocker:
        return (
            f"say how the candidates were made: {option('fixed_candidates', True)}, "
            f"{option('adaptive', 'scores')} or {option('adaptive', 'examples')}"
        )
    if audit.was_diagnosed(WINNER_DEPENDS_ON_WEIGHTS):
        return "decide whether examples or tasks should count equally"
    if gain and gain.verdict == "unknown":
        return "finish the challenger's run"
    if gain and gain.verdict == "could be luck":
        return f"add {summary.units} before you rely on the gain"
    if gain and gain.verdict == "none":
        return "switch only if you can bear a loss at the lower end of the gain's interval"
    if gain and gain.verdict == "worse":
        return "keep the baseline"
    if audit.is_adaptive and not audit.fresh_examples:
        return "report the estimate; scoring the pick on new examples would narrow its interval"
    if audit.results.n_candidates == 1:
        return f"four times the {summary.units} would halve the interval"
    if len(audit.contenders) > 1 and not audit.fresh_examples:
        return f"report the estimate, or see what more {summary.units} would buy (overpick plan)"
    return "report the estimate and its interval"
