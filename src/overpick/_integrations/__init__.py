"""Adapters: scikit-learn and Optuna to `Results`."""
