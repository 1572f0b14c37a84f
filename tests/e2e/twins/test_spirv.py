"""Modules of SPIR-V get proofs and twins, optimised or not."""

from pathlib import Path

import pytest

POINTERS = Path(__file__).resolve().parent / "pointers.cl"
LAUNCHES = ["spaces 1 1 zeros:8 ramp:16 local:8 int:{}", "builtins 1 1 zeros:16 ramp:16 local:8 int:{}"]

pytestmark = pytest.mark.usefixtures("on_modern_driver")


@pytest.fixture(params=["-O0", "-O2"])
def module(request, compile_spirv):
    return compile_spirv(POINTERS, request.param, "-g")


def test_accesses_at_the_very_end_give_native_results(kernels, module):
    launches = [launch.format(0) for launch in LAUNCHES]
    result = kernels.on_device(module, *launches)
    assert (result.ids, result.summary.launches.instrumented) == ([], 2)
    assert result.stdout == kernels.native(module, *launches)


def test_each_access_past_the_end_is_reported_at_its_line(kernels, module):
    result = kernels.on_device(module, *(launch.format(1) for launch in LAUNCHES))
    assert set(result.ids) == {"kernel-out-of-bounds"}
    assert {finding.kernel.line for finding in result.errors} == kernels.lines_marked("pointers.cl", "bad")
    assert all(finding.kernel.text.endswith("// bad") for finding in result.errors)


def test_a_loop_is_proven_or_has_a_witness(kernels, module):
    result = kernels.checked(module, "scale 8 8 ramp:100 int:100", "scale 8 8 ramp:100 int:101")
    (finding,) = result.errors
    assert (finding.kernel.evidence, result.summary.launches.proven) == ("proof", 1)
    assert "4 bytes past the end of 'out'" in finding.message


def test_misaligned_and_null_pointers_are_survived(kernels, module):
    result = kernels.checked(module, "misaligned 1 1 zeros:1 ramp:4", "misaligned 1 1 null:0 zeros:4")
    assert sorted(result.ids) == ["kernel-misaligned", "kernel-out-of-bounds"]
    assert "NULL" in result.with_id("kernel-out-of-bounds")[0].message


def test_a_loop_that_a_skipped_read_keeps_going_is_stopped(kernels, module):
    result = kernels.checked(module, "search 1 1 zeros:1 ramp:16")
    assert result.ids == ["kernel-out-of-bounds"]
    assert "stopped" in result.with_id("not-checked")[0].text


def test_without_debug_information_the_instruction_is_named(kernels, compile_spirv):
    (finding,) = kernels.checked(compile_spirv(POINTERS, "-O2"), "scale 8 8 ramp:100 int:101").errors[:1]
    assert "(argument 0)" in finding.text
    assert "at word" in finding.text


def test_deep_mode_lists_the_checks_that_are_off(kernels, compile_spirv):
    result = kernels.checked(compile_spirv(POINTERS, "-O2"), "scale 8 8 ramp:100 int:100", mode="deep")
    assert result.summary.launches.proven == 1
    assert "data-race" in result.output
    assert "SPIR-V" in result.output


def test_a_binary_of_a_module_is_recognised(kernels, compile_spirv):
    module = compile_spirv(POINTERS, "-O2", "-g")
    result = kernels.checked(module, "scale 8 8 ramp:100 int:101", env={"THROUGH_BINARY": "1"})
    assert (result.ids, result.summary.launches.unchecked) == (["kernel-out-of-bounds"], 0)
