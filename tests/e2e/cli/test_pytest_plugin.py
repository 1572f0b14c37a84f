"""`pytest --clvet` on a user's suite, run by a Python that has pyopencl."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

HERE = Path(__file__).resolve().parent
XDIST = pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["alone", "xdist"])
OVERRUNS = "import device\ndef test_overrun():\n    device.shift(1)\n"


@pytest.fixture(scope="session")
def python(python_with):
    return python_with("pyopencl", "xdist")


@pytest.fixture
def run_pytest(python, overrun, tmp_path):
    shutil.copytree(HERE / "suite", tmp_path, dirs_exist_ok=True)
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[2] / "python"), "OVERRUN": str(overrun)}
    environment.pop("PYTEST_XDIST_WORKER", None)

    def run(*arguments, files=None, launcher=("-m", "pytest"), env=None):
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text)
        command = [python, *launcher, "-p", "clvet.plugin", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment | (env or {}), capture_output=True, text=True, timeout=300
        )

    return run


@XDIST
def test_each_mistake_fails_the_test_that_made_it(run_pytest, tmp_path, workers):
    options = ["--junitxml=junit.xml", "--clvet-report", "report.html", *workers]
    result = run_pytest("--clvet", "mistakes.py", *options, files={"conftest.py": "import device"})

    cases = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    failures = {case.get("name"): case.findtext("failure") or case.findtext("error") for case in cases}
    assert len(failures) == 11
    assert [name for name, text in failures.items() if bool(text) != name.startswith("test_fails")] == [], result.stdout
    assert result.returncode == 1

    lines = (tmp_path / "mistakes.py").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("# the overrun"))
    assert re.search(rf"test_fails_each_time +mistakes.py:{line}\n", failures["test_fails_each_time[2]"])
    assert "in[get_global_id(0) + by]" in failures["test_fails_each_time[2]"]
    assert "overrun.c:" in failures["test_fails_in_a_subprocess"]
    assert re.search("its own failure.*kernel-out-of-bounds", failures["test_fails_twice_over"], re.S)
    assert "expected map-leak, but found nothing" in failures["test_fails_for_lack_of_a_finding"]
    assert "errors: 5, warnings: 0, expected or ignored: 2" in result.stdout
    assert "mistakes.py::test_fails_in_a_subprocess" in (tmp_path / "report.html").read_text()


@XDIST
def test_crash_is_traced_to_its_test(run_pytest, tmp_path, workers):
    crash = "import ctypes, device\ndef test_crash():\n    device.shift(0)\n    ctypes.string_at(0)\n"
    result = run_pytest("--clvet", "--clvet-report=report.txt", *workers, files={"test_crash.py": crash})
    assert result.returncode == (1 if workers else -signal.SIGSEGV)
    assert re.search(r"test_crash.py::test_crash: .*SIGSEGV", result.stdout + result.stderr)
    assert "died on SIGSEGV" in (tmp_path / "report.txt").read_text()


def test_is_inert_unless_asked_for(run_pytest):
    test = "import os\ndef test_plain():\n    assert 'clvet' not in open('/proc/self/maps').read()\n"
    assert run_pytest(files={"test_plain.py": test}).returncode == 0


@XDIST
def test_run_without_any_call_fails_and_says_why(run_pytest, workers):
    result = run_pytest("--clvet=api", *workers, files={"test_plain.py": "def test_plain(): pass"})
    assert result.returncode == 1
    assert "saw no OpenCL call" in result.stdout


LAUNCHES_A_BINARY = """
import pathlib, pytest, pyopencl as cl
@pytest.mark.clvet(ignore="kernel-not-found")  # pyopencl 2022 looks for a kernel '_source' in a binary
def test_binary():
    [device] = cl.get_platforms()[0].get_devices()[:1]
    context = cl.Context([device])
    program = cl.Program(context, [device], [pathlib.Path({binary!r}).read_bytes()]).build()
    program.ramp(cl.CommandQueue(context), (16,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)).wait()
"""


@XDIST
def test_run_with_no_kernel_checked_says_how_many_why_and_what_to_do(run_pytest, foreign_binary, workers):
    files = {"test_binary.py": LAUNCHES_A_BINARY.format(binary=str(foreign_binary[1]))}
    result = run_pytest("--clvet", *workers, files=files)
    assert result.returncode == 0, result.stdout
    assert "launches: 1 (0 proven, 0 instrumented, 1 unchecked" in result.stdout
    assert re.search("1 unchecked launch of 'ramp': its program came from a binary.*\n  help: let it", result.stdout)
    assert re.search("NoKernelCheckedWarning.*1 passed, \\d+ warning", result.stdout, re.S)
    assert run_pytest("--clvet", "-o", "clvet_fail_on=unchecked", *workers).returncode == 1


def test_summary_counts_the_launches_of_pytest_and_its_children(run_pytest, foreign_binary):
    child = [str(word) for word in foreign_binary]
    test = f"import device, subprocess\ndef test_both():\n    device.shift(0)\n    subprocess.run({child})\n"
    result = run_pytest("--clvet", files={"test_both.py": test})
    assert "launches: 3 (1 proven, 0 instrumented, 2 unchecked" in result.stdout
    assert "2 unchecked launches of 'ramp'" in result.stdout
    assert "no kernel was checked" not in result.stdout


def test_kernel_cache_of_a_native_run_hides_no_mistake(run_pytest, tmp_path):
    files = {"test_overrun.py": "import device, os\ndef test_overrun():\n    device.shift(int(os.environ['BY']))\n"}
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert run_pytest(files=files, env=cache | {"BY": "0"}).returncode == 0
    assert "error[kernel-out-of-bounds]" in run_pytest("--clvet", env=cache | {"BY": "1"}).stdout


def test_mistake_outside_any_test_fails_the_run(run_pytest):
    result = run_pytest("--clvet", files={"test_import.py": "import device\ndevice.shift(1)\ndef test_plain(): pass"})
    assert result.returncode == 1
    assert re.search("outside a test.*kernel-out-of-bounds.*1 passed", result.stdout, re.S)


def test_settings_come_from_pyproject(run_pytest):
    files = {
        "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--clvet'\nclvet_suppress = 'known.toml'\n",
        "known.toml": "[[suppress]]\nfunction = 'test_overrun'\nreason = 'known'\n",
        "test_overrun.py": OVERRUNS + "def test_other():\n    device.shift(1)\n",
    }
    assert re.search("FAILED test_overrun.py::test_other.*1 failed, 1 passed", run_pytest(files=files).stdout, re.S)


def test_works_from_pytest_main(run_pytest):
    launcher = ("-c", "import sys, pytest; print('only once'); sys.exit(pytest.main())")
    result = run_pytest("--clvet", files={"test_overrun.py": OVERRUNS}, launcher=launcher)
    assert (result.returncode, result.stdout.count("only once")) == (1, 1)
    assert "error[kernel-out-of-bounds]" in result.stdout


def test_bad_marker_is_refused(run_pytest):
    test = "import pytest\n@pytest.mark.clvet(expects='map-leak')\ndef test_typo(): pass"
    result = run_pytest("--clvet", files={"test_typo.py": test})
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "takes only expect" in result.stderr


PYTHON_STACK = """
import ctypes, sys, threading
opencl = getattr(ctypes, sys.argv[1])("libOpenCL.so.1")
def größe():
    opencl.clFinish(None)
def outer():
    sorted([1], key=lambda item: größe())
thread = threading.Thread(target=outer)
thread.start()
thread.join()
"""


@pytest.mark.parametrize("binding", ["PyDLL", "CDLL"], ids=["holding-the-gil", "without-the-gil"])
def test_python_frames_are_in_the_stack(clvet, tmp_path, binding):
    (tmp_path / "app.py").write_text(PYTHON_STACK)
    [finding] = clvet.run([sys.executable, tmp_path / "app.py", binding]).errors
    frames = [(frame.function, frame.line) for frame in finding.stack if frame.file == str(tmp_path / "app.py")]
    assert frames == [("größe", 5), ("<lambda>", 7), ("outer", 7)]


SAME_NATIVE_STACK = """
import ctypes
finish = ctypes.CDLL("libOpenCL.so.1").clFinish
def first():
    finish(None)
def second():
    finish(None)
for function in [first] * 50 + [second]:
    function()
"""


def test_python_lines_are_told_apart_above_one_native_stack(clvet, tmp_path):
    (tmp_path / "app.py").write_text(SAME_NATIVE_STACK)
    stacks = [finding.stack for finding in clvet.run([sys.executable, tmp_path / "app.py"]).errors]
    lines = [[frame.line for frame in stack if frame.file == str(tmp_path / "app.py")] for stack in stacks]
    assert lines == [[5, 9], [7, 9]]


@XDIST
def test_baseline_excuses_only_its_own_findings(run_pytest, workers):
    assert run_pytest("--clvet-log=old.jsonl", files={"test_old.py": OVERRUNS}).returncode == 1
    assert "in the baseline: 1" in (result := run_pytest("--clvet-baseline=old.jsonl", *workers)).stdout
    assert result.returncode == 0

    new = "import device\ndef test_new():\n    device.gather_without_waiting()\n    device.queue.finish()\n"
    result = run_pytest("--clvet-baseline=old.jsonl", *workers, files={"test_new.py": new})
    assert "1 failed, 1 passed" in result.stdout


def test_suppressed_findings_are_counted(run_pytest):
    known = "[[suppress]]\nid = 'kernel-out-of-bounds'\nreason = 'known'\n"
    files = {"test_old.py": OVERRUNS, "known.toml": known}
    result = run_pytest("--clvet", files=files, env={"CLVET_SUPPRESS": "known.toml"})
    assert (result.returncode, "suppressed: 1" in result.stdout) == (0, True), result.stdout


def test_arrays_pools_and_a_target(run_pytest):
    files = {"small.toml": "clvet_profile = 1\nmax_work_item_sizes = [1, 1, 1]\nmax_work_group_size = 1\n"}
    result = run_pytest("--clvet-target=small.toml", "-o", "clvet_fail_on=warning", "arrays.py", files=files)
    assert (result.returncode, " 21 passed" in result.stdout) == (0, True), result.stdout


def test_pools_can_be_left_alone(run_pytest):
    result = run_pytest("--clvet", "-o", "clvet_pool_limits=false", "arrays.py", "-k", "past_a_pooled and buffers")
    assert "expected kernel-out-of-bounds, but found nothing" in result.stdout
