"""Audits and plans as the output of a notebook's cell."""

from overpick._audit.findings import Findings
from overpick._audit.planning import PlanFigures
from overpick._output.notebook import table_cell
from overpick._output.templating import render
from overpick._report.gate_text import GateText
from overpick._report.plan_text import PlanText
from overpick._report.sentences import Summary


def audit_cell(audit: Findings) -> str:
    return render(__package__, "audit_cell.html", audit=audit, summary=Summary(audit))


def plan_cell(plan: PlanFigures) -> str:
    words, gates, cell = PlanText(plan), GateText(plan), ""
    if gates.gates:
        title, *needs = (line for gate in gates.gates for line in gates.needs(gate))
        cell += table_cell(title, [*needs, gates.basis], gates.header, gates.rows, len(gates.rows))
    if words.needs or not gates.gates:
        lines = [*words.needs, words.better_buy, words.basis]
        cell += table_cell(words.now, lines, PlanText.HEADER, words.rows, len(words.rows))
    return cell
