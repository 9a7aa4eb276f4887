"""Names of candidates, from their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

_LONGEST_VALUE = 60


def names_of(candidates: Sequence[Mapping[str, Any]]) -> list[str]:
    """Name each candidate by the parameters that tell it from the others."""
    texts = [{name: _text(value) for name, value in params.items()} for params in candidates]
    shared = set(texts[0].items()).intersection(*(text.items() for text in texts[1:]))
    names = []
    for text in texts:
        telling = [pair for pair in text.items() if pair not in shared] or list(text.items())
        names.append(", ".join(f"{name}={value}" for name, value in telling) or "defaults")
    return names


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    text = " ".join(str(getattr(value, "__name__", value)).split())
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."
