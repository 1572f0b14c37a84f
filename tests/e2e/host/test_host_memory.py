"""The checks of host memory from C++ and Python, beside other allocators, and where they have to be off."""

import ctypes.util
import platform
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CASES = HERE.parent.parent / "cases/host"
SYSTEM_PYTHON = "/usr/bin/python3"
SKIP = 77


def marks_in(source):
    lines = enumerate(source.read_text().splitlines(), 1)
    return {(mark[1], number) for number, line in lines if (mark := re.search(r"(?://|#) (\w+-[\w-]+)$", line))}


def assert_marks_found(run, source):
    marks = marks_in(source)
    places = [
        {(finding.id, frame.line) for frame in finding.stack if Path(frame.file).name == source.name}
        for finding in run.errors + run.warnings
    ]
    assert marks <= set().union(*places), run.output
    marked_lines = {line for _, line in marks}
    assert all(marked_lines & {line for _, line in place} for place in places), run.output


def checks_off(run):
    [summary] = [record for record in run.records if record["type"] == "summary"]
    return {check["id"]: check["reason"] for check in summary["off"]}


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_cpp_containers(clvet, compile_c, optimisation):
    source = HERE / "containers.cpp"
    program = compile_c(source, optimisation, compiler="c++")
    assert clvet.run([program, "fixed"], mode="api").ids == []
    assert_marks_found(clvet.run([program], mode="api"), source)


def test_numpy_arrays(clvet):
    if subprocess.run(["sh", "-c", f"{SYSTEM_PYTHON} -c 'import numpy'"], capture_output=True).returncode != 0:
        pytest.skip("needs numpy")
    source = HERE / "arrays.py"
    assert_marks_found(clvet.run([SYSTEM_PYTHON, source], mode="api"), source)


@pytest.mark.parametrize("via", ["run", "layer"])
def test_single_words_are_caught_at_their_line(clvet, compile_c, via):
    if platform.machine() != "x86_64" or "Seccomp:\t0" not in Path("/proc/self/status").read_text():
        pytest.skip("clvet uses no debug registers here")
    source = HERE / "words.c"
    fixed = clvet.run([compile_c(source), "fixed"], mode="deep", via=via)
    if fixed.status == SKIP:
        pytest.skip("the system allows no hardware breakpoints")
    assert (fixed.status, fixed.ids) == (0, []), fixed.output
    assert_marks_found(clvet.run([compile_c(source)], mode="deep", via=via), source)


@pytest.fixture
def correct_program(compile_c):
    """It allocates, maps, transfers and starts threads, and checks its own results."""
    return lambda *flags: compile_c(CASES / "clean-guarded-memory.c", *flags)


def test_as_a_layer_only(clvet, correct_program):
    run = clvet.run([correct_program()], mode="deep", via="layer")
    assert (run.status, run.ids) == (0, []), run.output
    for check in ["host-ptr-too-small", "host-ptr-freed", "map-access-violation"]:
        assert "preloaded" in checks_off(run)[check]


def test_beside_jemalloc(clvet, correct_program):
    library = ctypes.util.find_library("jemalloc")
    if library is None:
        pytest.skip("needs jemalloc")
    run = clvet.run([correct_program()], mode="deep", env={"LD_PRELOAD": library})
    assert (run.status, run.ids) == (0, []), run.output
    assert "another allocator" in checks_off(run)["host-ptr-freed"]


def test_beside_address_sanitizer(clvet, correct_program):
    try:
        program = correct_program("-fsanitize=address")
    except subprocess.CalledProcessError:
        pytest.skip("the compiler has no AddressSanitizer")
    run = clvet.run([program], mode="deep", env={"ASAN_OPTIONS": "detect_leaks=0:protect_shadow_gap=0"})
    assert (run.status, run.ids) == (0, []), run.output
    assert "another allocator" in checks_off(run)["host-ptr-too-small"]


def test_heap_is_still_known_under_a_limit_on_address_space(clvet, compile_c, driver):
    driver.skip_on("NVIDIA", "finds no platform with so little address space")
    limited = ["sh", "-c", 'ulimit -v 2000000 && exec "$@"', "sh", compile_c(CASES / "pointers.c")]
    few_threads = {"POCL_MAX_PTHREAD_COUNT": "2", "MALLOC_ARENA_MAX": "2"}
    fixed = clvet.run([*limited, "fixed"], mode="deep", env=few_threads)
    assert (fixed.status, fixed.errors) == (0, []), fixed.output
    assert "host-ptr-too-small" not in checks_off(fixed)
    assert "host-ptr-too-small" in clvet.run(limited, mode="api", env=few_threads).ids


def test_summary_says_when_address_space_ran_out(clvet, compile_c):
    run = clvet.run([compile_c(HERE / "no_room.c")], mode="api")
    assert (run.status, run.ids) == (0, []), run.output
    assert "address space ran out" in checks_off(run)["host-ptr-too-small"]
