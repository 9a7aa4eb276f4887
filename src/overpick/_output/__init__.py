"""Output that knows no kind of result: JSON, data frames, notebook cells, terminals and files."""
