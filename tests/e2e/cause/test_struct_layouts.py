"""The host's structs are compared with the kernel's."""

from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("structs.cpp")
HOST = "-DHOST_MEMBERS=cl_float mass; cl_float place[3]; cl_int age;"
WAYS = pytest.mark.parametrize("way", ["buffer", "value"])


@pytest.fixture
def alarms(clvet, compile_c):
    def run(kernel_members, way, *flags):
        result = clvet.run([compile_c(PROGRAM, HOST, *flags, compiler="c++"), kernel_members, way])
        return [finding for finding in result.errors + result.warnings if not finding.follows]

    return run


@WAYS
@pytest.mark.parametrize("members", ["float mass; float place[3]; int age;", "float mass, x, y, z; uint years;"])
def test_structs_that_agree_are_silent(alarms, members, way):
    assert alarms(members, way) == []


@WAYS
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("members", "difference"),
    [
        ("float mass; float3 place; int age;", "'place' is at offset 16 for the kernel, and 'place' at 4"),
        ("float mass; float place[3]; float age;", "the kernel has 'float age', and the host 'cl_int age'"),
    ],
)
def test_first_member_that_differs_is_named(alarms, members, difference, way, optimisation):
    [finding] = alarms(members, way, optimisation)
    assert (finding.id, finding.severity) == ("struct-layout-mismatch", "error")
    assert difference in finding.text


@pytest.mark.parametrize(
    ("members", "size"), [("float mass; float2 place; int age;", 24), ("float mass; float3 place; int age;", 48)]
)
def test_without_debug_information_sizes_give_a_warning(alarms, members, size):
    [finding] = alarms(members, "buffer", "-g0")
    assert (finding.id, finding.severity) == ("struct-layout-mismatch", "warning")
    assert f"20 for each, not {size}" in finding.text
