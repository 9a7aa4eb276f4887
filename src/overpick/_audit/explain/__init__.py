"""Why the luck is as large as it is, and whether the search paid."""
