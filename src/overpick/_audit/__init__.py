"""The answers about a pick, each in a file of its own."""
