"""The pick is judged on examples that the search never saw."""
