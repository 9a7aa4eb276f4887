"""The validated table: its cells, its metric, how it was sampled, and its influence values."""
