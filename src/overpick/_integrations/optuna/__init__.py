"""Optuna studies, recorded in their own storage."""
