"""Recording per-example results while a search runs, and sealing some of its examples."""
