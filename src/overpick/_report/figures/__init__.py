"""Figures. Each is a matplotlib `Figure` that pyplot knows nothing of."""
