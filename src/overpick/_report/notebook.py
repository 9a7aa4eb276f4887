"""Audits and plans as the output of a notebook's cell."""

from overpick._audit.findings import Findings
from overpick._audit.planning import PlanFigures
from overpick._output.notebook import table_cell
from overpick._output.templating import render
from overpick._report.plan_text import PlanText
from overpick._report.sentences import Summary


def audit_cell(audit: Findings) -> str:
    return render(__package__, "audit_cell.html", audit=audit, summary=Summary(audit))


def plan_cell(plan: PlanFigures) -> str:
    words = PlanText(plan)
    lines = [*words.needs, words.better_buy, words.basis]
    return table_cell(words.now, lines, PlanText.HEADER, words.rows, len(words.rows))
