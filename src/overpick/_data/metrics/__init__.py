"""Metrics, each as a score with its influence values. `registry` lists them all."""
