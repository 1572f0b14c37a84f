"""clvet reads a program as its driver does, or says that it has not checked it."""

import subprocess

import pytest


def assert_twin_gives_native_results(kernels, source, launch, build_options="", **settings):
    command = kernels.command(source, [launch], build_options)
    native = subprocess.run(command, capture_output=True, text=True, cwd=settings.get("cwd"))
    if native.returncode != 0:
        pytest.skip("the driver does not build this program")
    result = kernels.on_device(source, launch, build_options=build_options, **settings)
    assert ([finding.message for finding in result.findings], result.summary.launches.instrumented) == ([], 1)
    assert result.stdout == native.stdout


def reason_for_not_checking(kernels, source, launch, build_options=""):
    result = kernels.checked(source, launch, build_options=build_options)
    if result.with_id("build-failed") or result.summary.launches.total == 0:
        pytest.skip("the driver does not build this program")
    assert result.summary.launches.unchecked == 1
    return result.summary.unchecked[0].reason


@pytest.mark.parametrize("options", ["", "-cl-fast-relaxed-math -cl-std=CL1.2"])
def test_predefined_macros_have_the_drivers_values(kernels, options):
    definitions = '-D QUOTED="1 + 2" -DTWICE(x)=2*x '
    assert_twin_gives_native_results(kernels, "predefined.cl", "predefined 1 1 zeros:16", definitions + options)


@pytest.mark.parametrize("name", ['"config.h"', "<config.h>", '"outer.h"'])
def test_the_header_that_the_driver_finds_first_is_read(kernels, tmp_path, name):
    for number, folder in enumerate([".", "first", "second"], 1):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "config.h").write_text(f"#define VALUE {number}\n")
    (tmp_path / "third").mkdir()
    (tmp_path / "third/outer.h").write_text('#include "config.h"\n')
    source = tmp_path / "k.cl"
    source.write_text(f"#include {name}\n__kernel void k(__global int* out) {{ out[0] = VALUE; }}")
    before = sorted(tmp_path.iterdir())
    assert_twin_gives_native_results(kernels, source, "k 1 1 zeros:1", "-I first -I second -I third", cwd=tmp_path)
    assert [path for path in tmp_path.iterdir() if path not in before and path.suffix == ".h"] == []


def test_a_weak_definition_yields_to_another_units(kernels, tmp_path):
    first, second = tmp_path / "first.cl", tmp_path / "second.cl"
    first.write_text("""
        __attribute__((weak)) int value(__global const int* in) { return in[1]; }
        __kernel void k(__global int* out, __global const int* in) { out[0] = value(in); }""")
    second.write_text("int value(__global const int* in) { return in[2]; }")
    assert_twin_gives_native_results(kernels, [first, second], "k 1 1 zeros:1 ramp:3")


def test_cpp_for_opencl_is_proven_through_a_reference(kernels, tmp_path):
    source = tmp_path / "k.clcpp"
    source.write_text("void set(__global int& cell) { cell = 1; }\n__kernel void k(__global int* out) { set(*out); }")
    result = kernels.checked(source, "k 1 1 zeros:1", build_options="-cl-std=CLC++")
    if result.with_id("build-failed"):
        pytest.skip("the driver does not build C++ for OpenCL")
    assert (result.ids, result.summary.launches.proven) == ([], 1)


def test_text_that_only_the_driver_knows_spoils_only_the_kernels_that_use_it(kernels, tmp_path):
    source = tmp_path / "k.cl"
    source.write_text("""
        __kernel void named(__global int* out) { out[sizeof __FILE__ % 2] = 1; }
        __kernel void plain(__global int* out) { out[0] = 1; }""")
    assert "__FILE__" in reason_for_not_checking(kernels, source, "named 1 1 zeros:2")
    assert kernels.checked(source, "plain 1 1 zeros:1").summary.launches.proven == 1
