"""Audit the program that a DSPy optimiser found."""

from overpick._integrations.errors import require_extra

require_extra("dspy", "dspy")

from overpick._integrations.dspy.audit_compile import audit_compile  # noqa: E402
from overpick._integrations.dspy.audit_program import audit_program  # noqa: E402

__all__ = ["audit_compile", "audit_program"]
