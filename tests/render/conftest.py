from functools import cache

import numpy as np
import pytest

from overpick import Results, audit

NAMES = (
    "<script>alert(1)</script><img src=x.png>",
    r"$\frac$ costs $5",
    "a|b `c` [d](e.html) *f*",
    "@octocat #12 :smile: www.example.com",
    "\x1b[31mred\x07\nline\u202e",
    "模型甲 модель نموذج " * 6,
    "W" * 400,
    '</text></svg>" id="x &amp;',
)


def _correct(n_examples, n_candidates, spread=0.15):
    rng = np.random.default_rng(1)
    merit = rng.normal(0.7, spread, n_candidates)
    return rng.normal(size=(n_examples, 1)) + rng.normal(merit, 0.6, (n_examples, n_candidates)) > 0


def _with_gaps():
    table = _correct(120, 8).astype(float)
    table[:3], table[3:100, 2] = np.where(np.eye(3, 8), np.nan, table[:3]), np.nan
    return audit(Results.from_correct(table, names=NAMES), rng=0)


def _losses():
    table = np.random.default_rng(2).lognormal(size=(90, 14)) * [*[1500] * 13, 1e9]
    return audit(Results.from_scores(table, False, metric="$cost$ <b>"), baseline=3, rng=0)


def _fresh():
    search, fresh = map(Results.from_correct, np.split(_correct(400, 12), [150]))
    return audit(search, fresh=fresh, baseline=0, costs=range(12), rng=0)


def _climbing(**options):
    table = _correct(150, 30, spread=0.4)
    ordered = Results.from_correct(table[:, table.mean(axis=0).argsort()])
    return audit(ordered, baseline=0, rng=0, **options)


AUDITS = {
    "plain": lambda: audit(Results.from_correct(_correct(200, 40)), baseline=0, rng=0),
    "names": lambda: audit(
        Results.from_correct(_correct(80, 8), names=NAMES), baseline=1, fixed_candidates=True, rng=0
    ),
    "two": lambda: audit(Results.from_correct(_correct(61, 2), names=["old", "new"]), rng=0),
    "one": lambda: audit(Results.from_correct(_correct(50, 1)), rng=0),
    "perfect": lambda: audit(Results.from_correct(np.ones((2, 3))), rng=0),
    "groups": lambda: audit(Results.from_correct(_correct(90, 5), groups=np.arange(90) % 9), rng=0),
    "gaps": _with_gaps,
    "losses": _losses,
    "fresh": _fresh,
    "climbing": lambda: _climbing(adaptive="examples"),
    "adaptive": _climbing,
    "many": lambda: audit(Results.from_correct(_correct(100, 5000)), n_splits=200, rng=0),
}


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def correct():
    """Makes a table of correlated right and wrong answers."""
    return _correct


@pytest.fixture(scope="session")
def audits():
    """The audit of each kind of table, made when first asked for."""
    return cache(lambda kind: AUDITS[kind]())


@pytest.fixture(scope="session")
def pages(audits):
    return cache(lambda kind: audits(kind).to_html())


@pytest.fixture(params=AUDITS)
def kind(request):
    return request.param
