"""Audit a scikit-learn search, and measure how any estimator overfits."""

from overpick._integrations.sklearn.audit_search import audit_search
from overpick._integrations.sklearn.refits import estimator_overfitting
from overpick._integrations.sklearn.search_results import SearchResults
from overpick._integrations.sklearn.simplest import simplest_contender

__all__ = ["SearchResults", "audit_search", "estimator_overfitting", "simplest_contender"]
