"""Audit an Optuna study, and stop it when more trials only add luck."""

from overpick._adapters.refusals import require_extra

require_extra("optuna", "optuna")

from overpick._adapters.studies.entry import audit_study  # noqa: E402
from overpick._adapters.studies.rows import unsealed_rows  # noqa: E402
from overpick._adapters.studies.stopping import stop_when_flat  # noqa: E402
from overpick._adapters.studies.trials import record  # noqa: E402

__all__ = ["audit_study", "record", "stop_when_flat", "unsealed_rows"]
