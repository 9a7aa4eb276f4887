"""Runs of the GEPA prompt optimiser."""
