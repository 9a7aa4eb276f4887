"""Audit the prompt that GEPA found."""

from overpick._integrations.errors import require_extra

require_extra("gepa", "gepa")

from overpick._integrations.gepa.audit_result import audit_result  # noqa: E402

__all__ = ["audit_result"]
