import doctest
import importlib
from pathlib import Path

import pytest

import overpick

SOURCE = Path(overpick.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in SOURCE.rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(importlib.import_module(name), optionflags=flags).failed == 0


def test_the_reference_names_every_public_function():
    page = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")
    modules = [getattr(overpick, name) for name in overpick._MODULES]
    functions = [n for one in modules for n in one.__all__ if not isinstance(getattr(one, n), type)]
    assert [name for name in functions if f"`{name}`" not in page] == []
