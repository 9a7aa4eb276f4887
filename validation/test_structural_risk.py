"""What each way of choosing a class chooses on scikit-learn's bundled data."""

from overpick._theory.experiments import selection
from validation.harness import publish


def test_choices_on_bundled_data():
    found = selection.run(0)
    rows = [
        [name, each.n_train]
        + [f"{each.errors(m).mean():.1%} ({each.n_components(m):.1f})" for m in selection.METHODS]
        for name, each in found.choices.items()
    ]
    publish("structural risk", ("data", "training examples", *selection.METHODS), rows)
    for each in found.choices.values():
        assert (each.train_errors[:, 1:] <= each.train_errors[:, :-1]).all()  # nested classes
