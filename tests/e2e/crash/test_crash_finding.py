"""The `crash` finding, and faults that are no crash."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("deaths.c")
SKIP = 77


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if f"/* {mark} */" in line)


def lines_in(stack):
    return [frame.line for frame in stack if Path(frame.file).name == SOURCE.name]


@pytest.fixture
def die(clvet, compile_c, driver):
    def run(way, via="run"):
        if way == "kernel":
            driver.need_cpu("the fault of a kernel must kill the process")
            driver.skip_on("Intel", "does not show in which kernel a fault lies")
        result = clvet.run([compile_c(SOURCE), way], mode="api", via=via)
        if result.status == SKIP:
            pytest.skip("the device lacks what this death needs")
        return result

    return run


@pytest.mark.parametrize("via", ["run", "layer"])
@pytest.mark.parametrize(
    ("way", "number", "mark", "words"),
    [
        ("null", signal.SIGSEGV, "null", ["a write to address 0x10", "NULL plus 16 bytes"]),
        ("overflow", signal.SIGSEGV, None, ["stack overflow"]),
        ("heap", signal.SIGABRT, "heap", ["realloc(): invalid next size", "heap was damaged"]),
        ("native", signal.SIGSEGV, "native", ["driver", "clEnqueueNativeKernel"]),
        ("reraise", signal.SIGSEGV, "null", ["NULL plus 16 bytes"]),
        ("abort", signal.SIGABRT, "abort", []),
    ],
)
def test_death_is_reported_on_every_route(die, via, way, number, mark, words):
    run = die(way, via)
    [crash] = run.with_id("crash")
    assert run.status == -number
    for word in [number.name, "kernel 'fill'", *words]:
        assert word in crash.text
    if mark:
        assert lines_in(crash.stack)[0] == line_of(mark)
    assert [line_of("launch")] in [lines_in(step.stack) for step in crash.related]
    assert ("handler ran" in run.stdout) == (way == "reraise")


@pytest.mark.parametrize(
    ("way", "mark", "words"),
    [
        ("jump", "jump", ["a jump to address 0x0"]),
        ("thread-overflow", None, ["stack overflow", "never called OpenCL"]),
        ("kernel", "kernel", ["thread of the driver", "kernel 'stray'", "NULL plus 16 bytes"]),
        ("call", "call", ["thread 1 was in clGetContextInfo(", "NULL plus 64 bytes"]),
        ("released", "released", ["8192 bytes into a mapping", "which was unmapped", "buffer #2 was released"]),
        ("svm", "svm", ["8192 bytes into SVM allocation #1", "which was freed"]),
        ("bus", "bus", ["SIGBUS", "truncated file"]),
        ("threads", "null", ["SIGSEGV"]),
    ],
)
def test_finding_explains_the_fault(die, way, mark, words):
    run = die(way)
    [crash] = run.with_id("crash")
    assert run.status in (-signal.SIGSEGV, -signal.SIGBUS)
    for word in words:
        assert word in crash.text
    assert lines_in(crash.stack)
    if mark:
        assert lines_in(crash.stack)[0] == line_of(mark)


@pytest.mark.parametrize("via", ["run", "layer"])
@pytest.mark.parametrize("way", ["handled", "child", "truncated"])
def test_fault_that_the_process_survives_is_left_alone(die, via, way):
    run = die(way, via)
    assert (run.status, run.ids) == (0, []), run.output
    assert list(run.log.parent.iterdir()) == [run.log], "a clean exit removes the recorder's file"


def test_crash_is_logged_when_it_cannot_be_examined(die):
    run = die("no-memory")
    [crash] = run.with_id("crash")
    assert run.status == -signal.SIGSEGV
    assert "SIGSEGV" in crash.message
    assert "could not examine" in crash.text


def test_recorder_keeps_old_commands_after_their_calls_are_overwritten(die, command):
    run = die("vanish")
    report = command("report", run.log).stdout
    assert (run.status, run.ids) == (3, [])
    assert "clGetContextInfo(context=context #1, param_name=CL_CONTEXT_NUM_DEVICES" in report
    assert f"deaths.c:{line_of('launch')}  clEnqueueNDRangeKernel of kernel 'fill'" in report
    assert "clSetKernelArg" not in report


def test_disabled_check_still_leaves_the_signal_in_the_recorder(clvet, command, compile_c):
    run = clvet.run([compile_c(SOURCE), "null"], mode="api", options=["--disable", "crash"])
    assert (run.status, run.ids) == (-signal.SIGSEGV, [])
    assert "died on SIGSEGV" in command("report", run.log).stdout


PYTHON_CRASH = """import ctypes, resource
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
ctypes.string_at(8)
"""


@pytest.mark.parametrize("via", ["run", "layer"])
def test_python_line_is_named_and_faulthandler_still_runs(clvet, tmp_path, via):
    script = tmp_path / "crashes.py"
    script.write_text(PYTHON_CRASH)
    run = clvet.run([sys.executable, "-X", "faulthandler", script], via=via)
    [crash] = run.with_id("crash")
    assert run.status == -signal.SIGSEGV
    assert "Fatal Python error" in run.stderr
    assert "a read of address" in crash.message
    assert (str(script), 4) in [(frame.file, frame.line) for frame in crash.stack]


def test_address_sanitizer_keeps_its_own_report(clvet, compile_c):
    try:
        program = compile_c(SOURCE, "-fsanitize=address")
    except subprocess.CalledProcessError:
        pytest.skip("the compiler has no AddressSanitizer")
    run = clvet.run([program, "null"], mode="api")
    assert run.status == 1
    assert "AddressSanitizer: SEGV" in run.stderr
    assert "store_through_null" in run.stderr
