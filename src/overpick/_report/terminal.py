"""Audits and plans as terminal text."""

from collections.abc import Iterable

from overpick._audit.findings import Findings
from overpick._audit.planning import PlanFigures
from overpick._output.terminal import paragraph, shortened, table
from overpick._report.gate_text import GateText
from overpick._report.plan_text import PlanText
from overpick._report.sentences import Summary


def audit_text(audit: Findings) -> str:
    summary = Summary(audit)
    sections = [
        _lines([summary.reading, *audit.results.notes]),
        _lines([summary.headline, summary.luck, summary.gain, *summary.alerts]),
    ]
    if summary.choice.contenders:
        choice = _lines([summary.choice.contenders, summary.choice.cheapest])
        sections += [
            f"{choice}\n{_leaders(summary)}",
            _lines([summary.halves, summary.why, summary.search]),
        ]
    return "\n\n".join([*sections, _lines([*summary.cautions, summary.assumption])])


def _leaders(summary: Summary) -> str:
    leaders, unlisted = summary.choice.short_list()
    header = ["candidate", "score", "wins splits", "differs from the pick on", ""]
    rows = [
        [
            shortened(one.name),
            one.score,
            one.win_share,
            one.disagreements,
            ", ".join(filter(None, [one.gaps, None if one.is_contender else "ruled out"])),
        ]
        for one in leaders
    ]
    rest = f"\n  and {unlisted:,} more" if unlisted else ""
    return table(header, rows, "<>>><") + rest


def plan_text(plan: PlanFigures) -> str:
    words, gates, sections = PlanText(plan), GateText(plan), []
    if gates.gates:
        sections += [_lines(gates.needs(gate)) for gate in gates.gates]
        if len(gates.rows) > 1:
            sections.append(table(gates.header, gates.rows, ">" * len(gates.header)))
        sections.append(_lines([gates.basis]))
    if words.needs or not gates.gates:
        sections += [
            _lines([words.now, *words.needs, words.better_buy]),
            table(PlanText.HEADER, words.rows, ">>>"),
            _lines([words.basis]),
        ]
    return "\n\n".join(sections)


def _lines(sentences: Iterable[str | None]) -> str:
    return "\n".join(paragraph(sentence) for sentence in sentences if sentence)
