"""Audit an Optuna study, and stop it when more trials only add luck."""

from overpick._integrations.errors import require_extra

require_extra("optuna", "optuna")

from overpick._integrations.optuna.audit_study import audit_study  # noqa: E402
from overpick._integrations.optuna.record import record  # noqa: E402
from overpick._integrations.optuna.rows import unsealed_rows  # noqa: E402
from overpick._integrations.optuna.stopping import stop_when_flat  # noqa: E402

__all__ = ["audit_study", "record", "stop_when_flat", "unsealed_rows"]
