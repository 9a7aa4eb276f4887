"""Which notes on how a table was read bear on the theory."""

from overpick._data.notes import SamplingNote
from overpick._data.results import Results
from overpick._util.text import counted


def theory_notes(results: Results) -> list[str]:
    """Return the table's notes, less the advice that only an audit can follow."""
    notes = [note for note in results.notes if not isinstance(note, SamplingNote)]
    if results.n_groups:
        groups = counted(results.n_groups, "group")
        notes.append(f"The theory takes examples one by one, and so ignores their {groups}.")
    return notes
