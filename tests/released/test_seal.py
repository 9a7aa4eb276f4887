import json
from pathlib import Path

import pytest

from overpick import seal


@pytest.mark.parametrize("case", json.loads(Path(__file__).with_name("seal.json").read_text()))
def test_a_seal_is_the_one_that_the_first_release_gave(case):
    assert seal(**case["arguments"]).sealed.tolist() == case["sealed"]
