"""A recorded command is checked like an enqueued one, in the old signatures and in the new."""

from pathlib import Path

import pytest
from marked_scenes import assert_as_marked, assert_clean

SOURCE = Path(__file__).resolve().parent / "command_buffers.c"
SKIP = 77


@pytest.fixture(params=["driver under test", "modern driver"])
def scenes(request, clvet, compile_c):
    env = request.getfixturevalue("modern_driver") if request.param == "modern driver" else None
    if env == {}:
        pytest.skip("the driver under test is the modern one")

    def run(variant, mode="default"):
        result = clvet.run([compile_c(SOURCE), variant], mode=mode, env=env)
        if result.status == SKIP:
            pytest.skip("the driver has no command buffers")
        return result

    return run


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_correct_buffers_are_silent_and_each_launch_is_counted(scenes, mode):
    run = scenes("fixed", mode)
    assert_clean(run)
    launches = run.summary.launches
    assert launches.proven + launches.instrumented == (6 if "skipped" in run.stdout else 8)
    assert launches.instrumented >= 2


def test_each_mistake_is_reported_where_it_was_recorded(scenes):
    run = scenes("wrong")
    assert_as_marked(run, SOURCE)
    overrun = run.with_id("kernel-out-of-bounds")[0]
    assert overrun.call == "clCommandNDRangeKernelKHR"
    assert "clEnqueueCommandBufferKHR" in [place.call for place in overrun.related]
