"""Error rates on known truth. `make validate` measures them, and writes the manual's tables."""
