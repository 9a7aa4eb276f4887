"""Makes the tables of `overpick demo` from a real random search and a real hill climb.

The data are the handwritten digits that scikit-learn bundles: Alpaydin and Kaynak, "Optical
Recognition of Handwritten Digits", UCI Machine Learning Repository, CC BY 4.0.
"""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ParameterSampler
from sklearn.naive_bayes import GaussianNB

SEED = 0
N_CANDIDATES, N_STEPS, N_TRAIN, N_SEARCH = 100, 200, 300, 200
SPACE = {
    "n_estimators": range(5, 31),
    "max_depth": range(4, 13),
    "max_features": range(2, 17),
}
FOLDER = Path(__file__).parents[1] / "src" / "overpick" / "_demo"


def tables():
    """The text of each search's table, and of its winner's on the examples held out of it."""
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(SEED).permutation(len(y))
    train, search, held_out = np.split(order, [N_TRAIN, N_TRAIN + N_SEARCH])

    def right(model, pixels=slice(None)):
        return (model.fit(X[train][:, pixels], y[train]).predict(X[:, pixels]) == y).astype(int)

    texts = {}
    for name, correct in (("search", forests(right)), ("climb", pixel_sets(right, search))):
        winner = max(correct, key=lambda name: correct[name][search].sum())
        texts[f"{name}.csv"] = as_csv(correct, search)
        texts[f"{name}_held_out.csv"] = as_csv({winner: correct[winner]}, held_out)
    return texts


def forests(right):
    """A random search."""
    name = "trees{n_estimators}_depth{max_depth}_features{max_features}"
    return {
        name.format(**settings): right(RandomForestClassifier(**settings, random_state=SEED))
        for settings in ParameterSampler(SPACE, N_CANDIDATES, random_state=SEED)
    }


def pixel_sets(right, search):
    """A hill climb: each try switches three pixels of the best set so far on or off."""
    rng, correct = np.random.default_rng(SEED), {}
    pixels, best_score = rng.random(64) < 0.5, 0
    for trial in range(N_STEPS):
        tried = pixels ^ (rng.permutation(64) < 3)
        correct[f"pixels{trial}"] = column = right(GaussianNB(var_smoothing=0.01), tried)
        if column[search].sum() > best_score:
            pixels, best_score = tried, column[search].sum()
    return correct


def as_csv(correct, rows):
    lines = [["example", *correct]]
    lines += [[f"digit{row}", *(str(column[row]) for column in correct.values())] for row in rows]
    return "".join(",".join(line) + "\n" for line in lines)


if __name__ == "__main__":
    for name, text in tables().items():
        (FOLDER / name).write_text(text, encoding="ascii", newline="\n")
