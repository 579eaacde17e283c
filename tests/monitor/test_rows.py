import math

import pytest

from cellwarden.errors import InputError
from cellwarden.monitor.rows import Lines


@pytest.mark.parametrize("line", ["a:1.5,b:2", "B: 2\ta: 1.5", "a=1.5 b=2", "1.5,2"])
def test_a_device_may_greet_and_name_its_values(line):
    lines = Lines(["a", "b"])
    assert [lines.read(said) for said in ("Band v1.2", "sep=;", "Ready, go")] == [None] * 3
    assert {name.lower(): value for name, value in lines.read(line).items()} == {"a": 1.5, "b": 2}


def test_words_after_the_first_row_are_a_fault():
    lines = Lines(["a", "b"])
    lines.read("1,2")
    assert all(map(math.isnan, lines.read("Sensor,lost").values()))
    with pytest.raises(InputError, match="1 values"):
        lines.read("Overheated")
