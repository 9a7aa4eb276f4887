"""The limit with a proof: how often it holds, and how it compares with Bonferroni's."""

from functools import partial

from scipy.special import betaincinv

from overpick import Results, audit
from validation.harness import REPEATS, publish, repeated
from validation.populations import bundled, held_out
from validation.populations.sampling import sample


def trial(population, truth, size, rng):
    correct = sample(population, size, rng)
    found = audit(Results.from_correct(correct), fixed_candidates=True, n_splits=400, rng=rng)
    hits = correct[:, found.winner_index].sum()
    floors = (betaincinv(hits, size - hits + 1, rate / len(truth)) for rate in (0.025, 0.05))
    limits = (found.interval[0], found.guaranteed, *floors)
    return found.guaranteed <= truth[found.winner_index], *(found.score - end for end in limits)


def test_the_guaranteed_limit():
    populations = held_out.synthetic() | bundled.classifiers()
    names = (
        "coin flips",
        "checkpoints",
        "leader by 12",
        "digits, kernel machines",
        "digits, forests",
    )
    figures = {
        f"{name}, {size:,}": 100
        * repeated(partial(trial, table, table.mean(axis=0), size), name, REPEATS // 4).mean(0)
        for name in names
        for table in [populations[name]]
        for size in (300, 5000)
    }
    header = ["Case", "Holds %", "Measured", "Guaranteed", "Bonferroni, 2.5%", "Bonferroni, 5%"]
    rows = (
        [name, f"{holds:.1f}", *(f"{x:.2f}" for x in rest)]
        for name, (holds, *rest) in figures.items()
    )
    publish("guaranteed", header, rows)
    for holds, _, ours, floor, _ in figures.values():
        assert holds >= 95
        assert ours <= floor
