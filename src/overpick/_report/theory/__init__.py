"""The theory's results as terminal text."""
