"""Audits and plans as terminal text."""

from collections.abc import Iterable

from overpick._audit.findings import Findings
from overpick._audit.planning import PlanFigures
from overpick._output.terminal import paragraph, shortened, table
from overpick._report.contenders_text import ContendersText
from overpick._report.gate_text import GateText
from overpick._report.next_step import next_step
from overpick._report.plan_text import PlanText
from overpick._report.sentences import Summary

_MOST_TASKS = 8


def audit_text(audit: Findings, *, details: bool = False) -> str:
    summary = Summary(audit)
    choice = summary.choice
    sections = [
        _lines([summary.reading, *audit.results.notes]),
        _lines([summary.headline, summary.luck, summary.gain, *summary.alerts]),
    ]
    if choice.contenders:
        sections.append(f"{_lines([choice.contenders, choice.cheapest])}\n{_leaders(choice)}")
    if choice.by_task:
        sections.append(_tasks(*choice.by_task, most=None if details else _MOST_TASKS))
    if details:
        rivalry = [summary.halves, summary.why, summary.search] if choice.contenders else []
        sections.append(_lines([*rivalry, summary.guarantee]))
    sections.append(_lines([*summary.cautions, summary.assumption, next_step(summary)]))
    return "\n\n".join(filter(None, sections))


def _leaders(choice: ContendersText) -> str:
    leaders, unlisted = choice.short_list()
    header = ["candidate", "score", "wins splits", choice.comparison.lower(), ""]
    rows = [
        [
            shortened(one.name),
            one.score,
            one.win_share,
            one.comparison,
            ", ".join(filter(None, [one.gaps, None if one.is_contender else "ruled out"])),
        ]
        for one in leaders
    ]
    return table(header, rows, "<>>><") + _more(unlisted)


def _tasks(header: list[str], *rows: list[str], most: int | None) -> str:
    shown = [list(map(shortened, row)) for row in rows[:most]]
    return table(list(map(str.lower, header)), shown, "<><>>") + _more(len(rows) - len(shown))


def _more(count: int) -> str:
    return f"\n  and {count:,} more" if count else ""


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
