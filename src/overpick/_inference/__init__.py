"""Statistics on plain arrays, with no names and no messages. docs/method.md has the formulas."""
