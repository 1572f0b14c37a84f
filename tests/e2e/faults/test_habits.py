"""A mistake is reported, and nothing else changes, whatever state the program has put its process in."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("habits.c")
HABITS = re.findall(r"^  HABIT\((\w+)\);", SOURCE.read_text(), re.M)


@pytest.mark.parametrize("habit", HABITS)
def test_habit(clvet, compile_c, driver, habit):
    if habit == "after_closing_all_descriptors":
        driver.need_cpu("a GPU's driver needs its descriptors")
    result = clvet.run([compile_c(SOURCE), habit], timeout=60)
    assert (result.status, result.stdout) == (66, "-41\n"), result.stderr
    assert result.ids == ([] if habit == "without_free_descriptors" else ["invalid-handle"])
    assert result.summary.errors == 1


@pytest.mark.parametrize("via", ["run", "layer"])
@pytest.mark.parametrize("how", ["event-callback", "destructor-callback", "cancellation"])
def test_unwinding_through_the_layer_works_as_it_does_natively(clvet, compile_c, driver, how, via):
    driver.skip_on("NVIDIA", "calls back on a thread of its own, and cannot be cancelled in a wait")
    program = compile_c(SOURCE.with_name("unwinding.cpp"), compiler="c++")
    native = subprocess.run([program, how], capture_output=True, text=True, timeout=60, check=False)
    if native.returncode != 0:
        pytest.skip("the driver does not survive this")
    result = clvet.run([program, how], via=via, timeout=60)
    assert result.stdout == native.stdout, result.stderr
    assert result.stdout.startswith(("caught", "cleaned up"))
    assert [finding.id for finding in result.findings] == ["invalid-handle"]
