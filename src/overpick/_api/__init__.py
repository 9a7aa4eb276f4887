"""`audit` and `plan`, and their results, which join the analysis to its display."""
