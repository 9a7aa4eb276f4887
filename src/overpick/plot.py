"""The charts of an audit's report, and of the theory's results.

Each draws on `ax`, or on a new figure, and returns the axes. A chart that does not apply to an
audit raises an `InputError` that says why.
"""

from overpick._api.plots import (
    causes,
    descent,
    disagreement,
    estimate,
    gain,
    ladder,
    leaders,
    levels,
    overfitting,
    plan,
    prefixes,
    search,
    shatter_profile,
)

__all__ = [
    "causes",
    "descent",
    "disagreement",
    "estimate",
    "gain",
    "ladder",
    "leaders",
    "levels",
    "overfitting",
    "plan",
    "prefixes",
    "search",
    "shatter_profile",
]
