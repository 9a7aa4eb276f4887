"""How the pick was made. `protocol` says what each kind must answer; each kind has a file."""
