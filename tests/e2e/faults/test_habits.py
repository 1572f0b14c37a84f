"""A mistake is reported, and nothing else changes, whatever state the program has put its process in."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("habits.c")
HABITS = re.findall(r"^  HABIT\((\w+)\);", SOURCE.read_text(), re.M)


@pytest.mark.parametrize("habit", HABITS)
def test_habit(clvet, compile_c, habit):
    result = clvet.run([compile_c(SOURCE), habit], timeout=60)
    assert (result.status, result.stdout) == (66, "-41\n"), result.stderr
    assert result.ids == ([] if habit == "without_free_descriptors" else ["invalid-handle"])
    assert result.summary.errors == 1
