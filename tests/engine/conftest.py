import pytest

from overpick._engine import compiling


@pytest.fixture(autouse=True)
def kernels_really_run():
    """NumPy answers for a kernel that does not compile, so the answers alone would not show it."""
    yield
    assert not compiling.has_failed.is_set()
