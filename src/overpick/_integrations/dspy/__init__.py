"""Runs of DSPy's optimisers."""
