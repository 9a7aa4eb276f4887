"""Large tables that stand for the truth. Constants were set on `tuning` and `kinds` alone."""
