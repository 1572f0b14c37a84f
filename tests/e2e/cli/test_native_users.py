"""clvet.h, the GoogleTest listener and the CMake package."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.fixture
def annotated(compile_c):
    return compile_c(HERE / "annotated.c")


@pytest.mark.parametrize("via", ["run", "preload", "layer"])
def test_annotations_reach_the_layer(clvet, annotated, via):
    result = clvet.run([annotated], via=via)
    assert result.stdout == "1 0 1 'clvet: error[invalid-unmap]'"
    [finding] = result.errors
    assert finding.region == "training / epoch 1"
    assert "'weights'" in finding.text


def test_annotations_do_nothing_without_the_layer(annotated):
    assert subprocess.check_output([annotated], text=True) == "0 0 0 ''"


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_header_is_free_of_warnings(language):
    header = f'#include "{HERE.parents[2]}/include/clvet/clvet.h"\n'
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-"]
    assert subprocess.run([*language, *strict], input=header, text=True).returncode == 0


GOOGLETEST = """
#include <CL/cl.h>
#include <clvet/gtest.hpp>
static const bool installed = clvet::GoogleTestListener::install();
static void finish_null() { clFinish(nullptr); }
TEST(Suite, Wrong) { finish_null(); }
TEST(Suite, Right) { cl_uint count; clGetPlatformIDs(0, nullptr, &count); }
TEST(Suite, WrongAgain) { finish_null(); }
"""


def test_googletest_listener_fails_the_current_test(clvet, compile_c):
    program = compile_c(GOOGLETEST, "-lgtest_main", "-lgtest", compiler="c++")
    result = clvet.run([program, "--gtest_repeat=2"], options=["--quiet"])
    assert result.status == 1
    outcomes = re.findall(r"\[ +(OK|FAILED) +\] Suite\.(\w+) \(", result.stdout)
    assert outcomes == [("FAILED", "Wrong"), ("OK", "Right"), ("FAILED", "WrongAgain")] * 2
    assert "error[invalid-handle]" in result.stdout


PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(clvet 0.1 REQUIRED)
add_executable(app "{here}/overrun.c")
target_include_directories(app PRIVATE "{here}/../../cases")
target_link_libraries(app PRIVATE OpenCL clvet::headers)
enable_testing()
clvet_add_test(NAME wrong COMMAND app)
clvet_add_test(NAME right COMMAND app fixed)
clvet_add_test(NAME lenient COMMAND app MODE api)
"""


def test_ctest_fails_only_the_test_with_the_mistake(build_dir, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT.format(here=HERE))
    subprocess.run(["cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={build_dir}"], cwd=tmp_path, check=True)
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    output = subprocess.run(["ctest"], cwd=tmp_path / "build", capture_output=True, text=True).stdout
    outcomes = re.findall(r"Test +#\d: (\w+) [ .*]+(\w+)", output)
    assert outcomes == [("wrong", "Failed"), ("right", "Passed"), ("lenient", "Passed")]
