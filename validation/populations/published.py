"""Other people's tables, if a folder of them is given. docs/validation.md lists their sources."""

import os
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ.get("OVERPICK_TABLES", Path(__file__).parents[1] / "tables"))
_FEWEST_EXAMPLES, _MOST_CANDIDATES = 400, 300


def published():
    """Name -> population, for each .npz that holds a complete 0/1 array called `correct`."""
    populations = {}
    for path in sorted(FOLDER.glob("*.npz")):
        with np.load(path) as stored:
            if "correct" in stored and len(correct := stored["correct"]) >= _FEWEST_EXAMPLES:
                kept = np.random.default_rng(0).permutation(correct.shape[1])[:_MOST_CANDIDATES]
                populations[path.stem] = correct[:, kept]
    return populations
