"""A reason to distrust a result, carried by the result itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """Something seen in the data, and what to do about it.

    Attributes
    ----------
    code : str
        A short, stable name, on which programs can match.
    message : str
        What was seen, and what to try.

    Examples
    --------
    >>> from overpick import Results, audit
    >>> audit(Results.from_correct([1, 0, 1, 1]), rng=0).diagnostics[0].code
    'little-evidence'
    """

    code: str
    message: str
