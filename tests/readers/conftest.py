import textwrap

import pytest

import overpick
from overpick._readers.questions import AmbiguousError


@pytest.fixture
def save(tmp_path):
    """Write text, without its indentation, or bytes to a file, and return its path."""

    def write(content, name="results.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def scores():
    """Read files, and return each candidate's score by name."""

    def read(*paths, **options):
        results = overpick.read(*paths, **options)
        return pytest.approx(dict(zip(results.names, results.scores.tolist(), strict=True)))

    return read


@pytest.fixture
def refusal():
    """Read files that must be refused, and return the message."""

    def read(*paths, **options):
        with pytest.raises(overpick.InputError) as caught:
            overpick.read(*paths, **options)
        return str(caught.value)

    return read


@pytest.fixture
def offered():
    """Read files that must be asked about, and return the keywords of each reading."""

    def read(*paths, **options):
        with pytest.raises(AmbiguousError) as caught:
            overpick.read(*paths, **options)
        return [dict(one.options) for one in caught.value.answers]

    return read


@pytest.fixture
def notes():
    return lambda *paths, **options: " ".join(overpick.read(*paths, **options).notes)
