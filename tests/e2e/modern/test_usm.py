"""Unified shared memory and device addresses are checked like SVM and buffers."""

from pathlib import Path

import pytest
from marked_scenes import assert_as_marked, assert_clean

SOURCE = Path(__file__).resolve().parent / "usm.c"


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_correct_use_is_silent_and_fully_checked(clvet, compile_c, modern_driver, mode):
    run = clvet.run([compile_c(SOURCE), "fixed"], mode=mode, env=modern_driver)
    assert_clean(run)
    assert run.summary.launches.proven >= 2
    assert run.summary.launches.instrumented >= 2


def test_each_mistake_is_reported_at_its_line(clvet, compile_c, modern_driver):
    assert_as_marked(clvet.run([compile_c(SOURCE)], env=modern_driver), SOURCE)
