"""What `overpick reproduce` prints."""

from collections.abc import Sequence
from pathlib import Path

from overpick._output.terminal import paragraph
from overpick._theory.experiments.conclusion import Conclusion


def reproduction_text(conclusions: Sequence[Conclusion], files: Sequence[Path]) -> str:
    """Return each conclusion with its verdict and evidence, then where the figures are."""
    parts = [
        paragraph(f"{conclusion.source}: {conclusion.claim}")
        + "\n"
        + paragraph(f"{conclusion.verdict.capitalize()}. {conclusion.evidence}", indent="  ")
        for conclusion in conclusions
    ]
    figures = ", ".join(file.name for file in files if file.suffix != ".csv")
    parts.append(paragraph(f"Wrote {figures} to {files[0].parent}, each with its data as CSV."))
    return "\n\n".join(parts)
