"""The logs of evaluation tools: a module for each tool, and a line in `registry`."""
