"""However clvet gets into a process, it sees each call exactly once."""

import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
OPENED = '-DOPENED="libOpenCL.so.1"'
SHIM_ALONE = ["env", "-u", "LD_PRELOAD", "-u", "OPENCL_LAYERS"]
PRELOAD_ALONE = {"OPENCL_LAYERS": "/a/loader/that/ignores/libclvet.so"}


@pytest.fixture
def run_by(clvet):
    layer = str(clvet.installation.layer)
    routes = {
        "run": lambda command: clvet.run(command, options=["--error-exitcode=0"]),
        "preload": lambda command: clvet.run(command, via="preload"),
        "preload-alone": lambda command: clvet.run(command, via="preload", env=PRELOAD_ALONE),
        "layer": lambda command: clvet.run(command, via="layer"),
        "layer-twice": lambda command: clvet.run(command, via="layer", env={"OPENCL_LAYERS": layer}),
        "both": lambda command: clvet.run(command, via="preload", env={"OPENCL_LAYERS": layer}),
        "shim-alone": lambda command: clvet.run([*SHIM_ALONE, *command], options=["--error-exitcode=0"]),
    }

    def run(route, *command):
        result = routes[route](list(command))
        assert result.status == 0, result.output
        return result

    return run


def assert_saw_the_launch_once(result):
    assert result.summary.calls == int(result.stdout)
    assert (result.summary.launches.total, result.summary.launches.instrumented) == (1, 1)
    [finding] = result.findings
    assert (finding.id, finding.count, finding.stack[0].function) == ("kernel-out-of-bounds", 1, "run")


@pytest.mark.parametrize(
    ("route", "via"),
    [
        ("run", ["preload", "layer"]),
        ("preload", ["preload"]),
        ("layer", ["layer"]),
        ("layer-twice", ["layer"]),
        ("both", ["preload", "layer"]),
        ("shim-alone", ["shim"]),
    ],
)
def test_linked_program(run_by, compile_c, route, via):
    result = run_by(route, compile_c(HERE / "launch.c"))
    assert_saw_the_launch_once(result)
    assert result.records[0]["via"] == via


def test_linked_program_where_no_layer_loads(run_by, compile_c):
    assert_saw_the_launch_once(run_by("preload-alone", compile_c(HERE / "launch.c")))


@pytest.mark.parametrize("route", ["run", "preload", "layer", "shim-alone"])
def test_program_that_opens_the_loader(run_by, compile_c, driver, route):
    if route == "preload" and not driver.has_layers:
        pytest.skip("the preload reaches such a program as a layer, and the loader has no layers")
    assert_saw_the_launch_once(run_by(route, compile_c(HERE / "launch.c", OPENED)))


def test_program_that_opens_the_loader_without_a_version(run_by, compile_c):
    assert_saw_the_launch_once(run_by("shim-alone", compile_c(HERE / "launch.c", '-DOPENED="libOpenCL.so"')))


@pytest.mark.parametrize("route", ["run", "preload-alone", "layer", "shim-alone"])
def test_module_that_python_opens_privately(run_by, compile_c, route):
    module = compile_c(HERE / "launch.c", "-shared", "-fPIC")
    result = run_by(route, sys.executable, "-c", f"import ctypes\nctypes.CDLL({str(module)!r}).run()")
    assert_saw_the_launch_once(result)
    assert ("<module>", 2) in [(frame.function, frame.line) for frame in result.errors[0].stack]


@pytest.mark.parametrize("route", ["run", "preload-alone", "layer", "shim-alone"])
def test_callbacks_that_call_back_in(run_by, compile_c, driver, route):
    driver.need_native_kernels()
    result = run_by(route, compile_c(HERE / "callbacks.c"))
    assert result.ids == ["invalid-handle"]
    callbacks = sorted(
        frame.function for error in result.errors for frame in error.stack if frame.function[:3] == "on_"
    )
    assert callbacks == ["on_build", "on_destruction", "on_event", "on_native_kernel", "on_user_event"]
    assert result.summary.calls == int(result.stdout)


@pytest.mark.parametrize("route", ["run", "preload", "layer", "shim-alone"])
def test_threads_that_start_at_once(run_by, compile_c, route):
    result = run_by(route, compile_c(HERE / "first_calls.c"))
    assert [(finding.id, finding.count) for finding in result.errors] == [("invalid-handle", 16)]
    assert (result.summary.processes, result.summary.calls) == (1, int(result.stdout))


@pytest.mark.parametrize("route", ["run", "layer"])
def test_child_of_a_fork_answers_for_its_own_calls_only(run_by, compile_c, driver, route):
    driver.skip_on("Intel", "hangs at the exit of a child that was forked while another thread held its lock")
    result = run_by(route, compile_c(HERE / "forks.c"))
    assert result.ids == ["invalid-handle"]
    assert len({finding.pid for finding in result.errors}) == 6
    assert (result.summary.processes, result.summary.calls) == (7, int(result.stdout) + 6)
    assert len({record["run"] for record in result.records}) == 1
