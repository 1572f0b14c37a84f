"""Twins find every bad access, skip it, and change nothing else."""

import re
import subprocess

import pytest

LAUNCHES = [
    "lvalues 1 1 zeros:16 ramp:16 ramp:16 local:16 int:{}",
    "builtins 1 1 zeros:16 ramp:16 local:16 int:{}",
    "pointers 1 1 zeros:16 ramp:16 ramp:100 int:{}",
    "images 1 1 zeros:16 image:4 image:4 sampler:0 sampler:1 int:{}",
    "loops 1 1 zeros:2 ramp:16 int:{}",
]


def launches(over):
    return [launch.format(over) for launch in LAUNCHES]


def rows(result):
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


def test_accesses_at_the_very_end_give_native_results(kernels):
    result = kernels.on_device("accesses.cl", *launches(0))
    assert result.findings == []
    assert result.stdout == kernels.native("accesses.cl", *launches(0))
    assert result.summary.launches.instrumented == len(LAUNCHES)


def test_each_access_past_the_end_is_reported_at_its_line(kernels, driver):
    result = kernels.on_device("accesses.cl", *launches(1))
    assert set(result.ids) == {"kernel-out-of-bounds"}
    expected = kernels.lines_marked("accesses.cl", "bad")
    if not driver.has_system_svm:
        expected |= kernels.lines_marked("accesses.cl", "bad without system SVM")
    assert {finding.kernel.line for finding in result.errors} == expected


def test_a_bad_read_gives_zero_and_the_valid_lanes_still_happen(kernels):
    result = kernels.on_device("accesses.cl", *launches(1)[:2])
    lvalues_out, _, _, builtins_out, _ = rows(result)
    assert lvalues_out[:12] == [0] * 12
    assert builtins_out[:4] == [13, 14, 15, 0]


def test_a_loop_that_is_run_again_starts_from_its_first_values(kernels):
    assert rows(kernels.on_device("accesses.cl", launches(1)[-1]))[0] == [120 + 36 + 120 + 24 + 120, 4]


def test_a_finding_names_the_lowest_work_item_and_counts_work_items(kernels):
    result = kernels.checked("accesses.cl", "gather 64 8 zeros:64 ramp:16 int:3")
    (finding,) = result.errors
    assert finding.kernel.evidence == "device"
    assert "work-item 13" in finding.text
    assert "12 work-items" in finding.text
    assert finding.call == "clEnqueueNDRangeKernel"


def test_a_sub_buffer_does_not_reach_into_its_parent(kernels):
    result = kernels.checked("accesses.cl", "gather 16 8 zeros:16 sub:16 int:1")
    assert result.ids == ["kernel-out-of-bounds"]
    assert rows(result)[0][14:] == [45, 0]


def test_a_null_argument_is_survived(kernels):
    result = kernels.on_device("accesses.cl", "gather 16 8 zeros:16 null:0 int:0")
    assert set(result.ids) == {"kernel-out-of-bounds"}
    assert rows(result) == [[0] * 16]


def test_objects_follow_pointers_between_linked_units(kernels, tmp_path):
    (tmp_path / "library.cl").write_text("int pick(__global const int* from, int i) {\n  return from[i];\n}\n")
    (tmp_path / "main.cl").write_text(
        "int pick(__global const int*, int);\n"
        "__kernel void k(__global int* out, __global int* in, int by) { out[0] = pick(in, in[3] + by); }\n"
    )
    files = [tmp_path / "main.cl", tmp_path / "library.cl"]
    result = kernels.checked(files, "k 1 1 zeros:1 ramp:8 int:4", "k 1 1 zeros:1 ramp:8 int:5")
    (finding,) = result.errors
    assert (finding.kernel.line, "'in'" in finding.message) == (2, True)
    assert [rows(result)[0], rows(result)[2]] == [[7], [0]]


@pytest.mark.parametrize("language", ["", "-cl-std=CL1.1"])
def test_odd_sources_are_preprocessed_as_the_driver_does(kernels, tmp_path, language):
    (tmp_path / "shift.h").write_text("#ifdef __clang__\n#define SHIFT(i) (i + BY)\n#endif\n")
    lines = [
        b"\xef\xbb\xbf// caf\xe9",
        b'#include "shift.h"',
        b"#if __OPENCL_C_VERSION__ >= 120 && !defined(__SPIR__)",
        b"#define MARK __OPENCL_C_VERSION__",
        b"#else",
        b"#define MARK 7",
        b"#endif",
        b"__kernel void k(__global int* p) { p[0] = MARK; p[1] = p[SHIFT(p[2])]; }",
    ]
    source = tmp_path / "odd.cl"
    source.write_bytes(b"\r\n".join(lines))
    options = f"{language} -I {tmp_path} -D BY=2 -Werror"
    result = kernels.checked(source, "k 1 1 ramp:5", "k 1 1 ramp:4", build_options=options)
    assert [finding.kernel.line for finding in result.errors] == [8]
    assert result.stdout.splitlines()[0] == kernels.native(source, "k 1 1 ramp:5", build_options=options).rstrip("\n")


def test_a_kernel_that_can_have_no_twin_runs_unchanged_with_a_note(kernels, tmp_path):
    source = tmp_path / "state.cl"
    source.write_text(
        "__kernel void inner(__global int* p) { __local int t[4]; t[p[1]] = 5; p[0] = t[1]; }\n"
        "__kernel void outer(__global int* p) { inner(p); }\n"
    )
    result = kernels.checked(source, "outer 1 1 ramp:2")
    assert rows(result) == [[5, 1]]
    assert result.summary.launches.unchecked == 1
    assert "'inner'" in result.with_id("not-checked")[0].message


def test_a_twin_passes_sampler_constants_by_name(build_dir, tmp_path):
    source = tmp_path / "sample.cl"
    source.write_text("""
        const sampler_t outer = CLK_FILTER_NEAREST;
        float texel(read_only image2d_t in, sampler_t how, int x) { return read_imagef(in, how, (int2)(x, 0)).x; }
        kernel void sample(read_only image2d_t in, global float* out, int x) {
          constant sampler_t inner = CLK_FILTER_NEAREST;
          out[0] = read_imagef(in, outer, (int2)(x, 0)).x + read_imagef(in, inner, (int2)(x, 1)).x;
          out[1] = texel(in, outer, x);
        }""")
    command = [build_dir / "lib/clvet/clvet-compiler", source, "--twin=sample"]
    twin = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert re.findall(r"\(in *, *(outer|inner|CLK_\w+)", twin) == ["outer", "inner", "outer"]


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_unusual_constructs_get_a_twin_that_gives_native_results(kernels, mode):
    launch = "constructs 4 4 zeros:32 ramp:16"
    result = kernels.on_device("constructs.cl", launch, mode=mode)
    assert (result.ids, result.summary.launches.instrumented) == ([], 1)
    assert result.stdout == kernels.native("constructs.cl", launch)


def test_the_subscript_of_an_unnamed_object_is_checked(kernels):
    result = kernels.checked("constructs.cl", "temporaries 1 1 zeros:3 ramp:16")
    assert {finding.kernel.line for finding in result.errors} == kernels.lines_marked("constructs.cl", "bad")
