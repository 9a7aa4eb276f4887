"""Kinds of notes on how a table was read."""


class SamplingNote(str):
    """A note on groups, strata or weights, which bears on an audit but not on the theory."""

    __slots__ = ()
