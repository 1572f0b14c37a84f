"""Many threads, bad handles, and a driver that fails."""

from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.mark.parametrize("mode", ["api", "default", "deep"])
def test_sixteen_threads_of_mixed_calls(clvet, compile_c, mode):
    result = clvet.run([compile_c(HERE / "threads.c")], mode=mode)
    assert (result.status, result.findings) == (0, []), result.output
    launches = result.summary.launches
    assert (launches.total, launches.unchecked) == (160, 160 if mode == "api" else 0)


@pytest.mark.parametrize(
    ("seed", "via", "mode"), [(1, "preload", "default"), (2, "layer", "default"), (3, "preload", "deep")]
)
def test_random_calls_fail_exactly_when_a_handle_is_bad(clvet, compile_c, seed, via, mode):
    program = compile_c(HERE / "random_calls.c")
    result = clvet.run([program, str(seed), "5000"], via=via, mode=mode, env={"CLVET_QUIET": "1"})
    assert result.status == 0, result.output
    assert set(result.ids) - {"kernel-arg-mismatch"} == {"invalid-handle", "use-after-release"}
    assert result.summary.launches.unchecked == 0


@pytest.fixture
def run_on_flaky_driver(clvet, compile_c, workload, native_output):
    layer = compile_c(HERE / "flaky_layer.cpp", "-std=c++17", "-shared", "-fPIC", compiler="c++")

    def run(seed, mode, **variables):
        variables |= {"OPENCL_LAYERS": str(layer), "FLAKY_SEED": str(seed), "FLAKY_PERCENT": str(6 + seed % 4 * 5)}
        result = clvet.run([workload], mode=mode, options=["--error-exitcode=0"], env=variables)
        assert (result.status, result.stdout) == (0, native_output), result.stderr
        return result

    return run


def assert_honest(result):
    """No false alarm, and the one real mistake is either found or said to be unchecked."""
    alarms = [finding for finding in result.errors + result.warnings if finding.id != "build-failed"]
    for finding in alarms:
        assert finding.id == "kernel-out-of-bounds", result.stderr
        assert finding.stack[1].function == "overrun_harmlessly"
    assert alarms or result.with_id("not-checked"), result.stderr
    launches = result.summary.launches
    assert launches.total - launches.refused == 17


@pytest.mark.parametrize("seed", range(1, 9))
def test_driver_that_fails_calls_at_random(run_on_flaky_driver, seed):
    result = run_on_flaky_driver(seed, "deep" if seed > 6 else "default")
    assert_honest(result)
    assert result.with_id("api-error") or result.with_id("not-checked"), "no call failed"


@pytest.mark.parametrize("seed", range(1, 7))
def test_driver_that_fails_queries_too(run_on_flaky_driver, own_cache, seed):
    assert_honest(run_on_flaky_driver(seed, "default", FLAKY_QUERIES="1", **own_cache))
