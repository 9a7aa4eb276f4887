"""How much of your best candidate's score is luck, and what it will really score.

Names load on first use, so that importing overpick costs nothing until it is needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_HOMES = {
    "Audit": "_api.audit",
    "Diagnostic": "_util.diagnostic",
    "InputError": "_util.errors",
    "Overfitting": "_theory.result",
    "Plan": "_api.plan",
    "Results": "_data.results",
    "Seal": "_selection.holdout.split",
    "audit": "_api.audit",
    "overfitting": "_theory.overfitting",
    "plan": "_api.plan",
    "read": "_readers.read",
    "seal": "_selection.holdout.split",
}
_MODULES = ("bounds", "dspy", "exact", "families", "gepa", "optuna", "plot", "sklearn", "vc")

__all__ = list(_HOMES)

if TYPE_CHECKING:
    from overpick import bounds as bounds
    from overpick import dspy as dspy
    from overpick import exact as exact
    from overpick import families as families
    from overpick import gepa as gepa
    from overpick import optuna as optuna
    from overpick import plot as plot
    from overpick import sklearn as sklearn
    from overpick import vc as vc
    from overpick._api.audit import Audit as Audit
    from overpick._api.audit import audit as audit
    from overpick._api.plan import Plan as Plan
    from overpick._api.plan import plan as plan
    from overpick._data.results import Results as Results
    from overpick._readers.read import read as read
    from overpick._selection.holdout.split import Seal as Seal
    from overpick._selection.holdout.split import seal as seal
    from overpick._theory.overfitting import overfitting as overfitting
    from overpick._theory.result import Overfitting as Overfitting
    from overpick._util.diagnostic import Diagnostic as Diagnostic
    from overpick._util.errors import InputError as InputError
else:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted([*_HOMES, *_MODULES])
