"""On PoCL a large twin has routines in place of its checks, and one barrier for many. It must behave as a small one."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent

# These checks never run, but they are nested so deeply that no others are left in place.
PADDING = f"""
void pad(void) {{
  int cells[4] = {{0}};
  for (uint a = 3; a < get_work_dim(); a++) for (uint b = 0; b < a; b++) for (uint c = 0; c < b; c++) {{
    {"cells[c] = 1; " * 80}
  }}
}}
"""

ACCESSES = [
    "lvalues 1 1 zeros:16 ramp:16 ramp:16 local:16 int:{}",
    "builtins 1 1 zeros:16 ramp:16 local:16 int:{}",
    "gather 64 8 zeros:64 ramp:16 int:{}",
]
DEEP = [
    "missing_barrier 32 16 zeros:32 int:{}",
    "plain_beside_atomics 32 16 zeros:1 int:{}",
    "unfilled_tile 32 16 zeros:32 int:{}",
    "moved_padding 32 16 zeros:32 int:{}",
]


def padded(name, folder):
    """Gives a copy of the source in which every kernel is large, and every line keeps its number."""
    source = re.sub(r"(kernel void [^{]*\{)", r"\1 pad();", (HERE / name).read_text())
    (folder / name).write_text(f"void pad(void); {source}{PADDING}")
    return folder / name


def facts(result):
    """The distance from one buffer to another differs from run to run, so a message that gives one is left out."""
    return sorted(
        (finding.id, finding.kernel.line, "" if re.search(r"\d{4}", finding.message) else finding.message)
        for finding in result.errors + result.warnings
    )


def test_bad_accesses_are_reported_and_skipped_as_in_a_small_twin(kernels, tmp_path):
    launches = [launch.format(over) for launch in ACCESSES for over in (0, 1)]
    launches.append("pointers 1 1 zeros:16 ramp:16 ramp:100 int:0")  # With system SVM, some of its overruns happen.
    small = kernels.on_device("accesses.cl", *launches)
    large = kernels.on_device(padded("accesses.cl", tmp_path), *launches)
    assert large.summary.launches.instrumented == len(launches)
    assert facts(large) == facts(small) != []
    assert large.stdout == small.stdout


def test_deep_checks_find_what_they_find_in_a_small_twin(kernels, tmp_path):
    source = padded("deep.cl", tmp_path)
    right = [launch.format(0) for launch in DEEP]
    result = kernels.on_device(source, *right, mode="deep")
    assert (result.ids, result.stdout) == ([], kernels.native("deep.cl", *right))

    result = kernels.on_device(source, *(launch.format(1) for launch in DEEP), mode="deep")
    assert set(result.ids) == {"data-race", "uninitialized-read"}
    for launch in DEEP:
        assert kernels.lines_marked("deep.cl", launch.split()[0]) & {finding.kernel.line for finding in result.findings}


def test_the_last_of_many_value_checks_is_reported(kernels, tmp_path):
    steps = "".join(f"sum += in[{step}] * 2;\n" for step in range(60))
    source = tmp_path / "sums.cl"
    header = "__kernel void k(__global int* out, __global int* in, int last)"
    source.write_text(f"{header} {{ int sum = 0;\n{steps}out[0] = sum + last; }}")
    launches = [f"k 1 1 zeros:1 ramp:60 int:{last}" for last in (1, 2**31 - 1)]
    result = kernels.on_device(source, *launches, mode="deep")
    assert [(finding.id, finding.kernel.line) for finding in result.findings] == [("signed-overflow", 62)]
    assert result.stdout.split()[0] == str(2 * sum(range(60)) + 1)


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_a_long_series_of_conditional_barriers_is_built(kernels, tmp_path, mode):
    """PoCL would make 2 ** 24 copies of the end of this kernel."""
    steps, lanes = range(24), range(8)
    exchanges = "".join(
        f"if (in[{step}] % 3) {{ tile[lane] = sum; barrier(CLK_LOCAL_MEM_FENCE); "
        f"sum += tile[(lane + {step}) % 8] % 100; barrier(CLK_LOCAL_MEM_FENCE); }}\n"
        for step in steps
    )
    source = tmp_path / "series.cl"
    source.write_text(
        "__kernel void k(__global uint* out, __global const uint* in) {\n"
        f"__local uint tile[8]; uint lane = get_local_id(0), sum = lane;\n{exchanges}out[in[lane]] = sum; }}"
    )
    sums = list(lanes)
    for step in (step for step in steps if step % 3):
        sums = [sums[lane] + sums[(lane + step) % 8] % 100 for lane in lanes]

    result = kernels.on_device(source, "k 8 8 zeros:8 ramp:24", mode=mode)
    assert (result.ids, result.summary.launches.instrumented) == ([], 1)
    assert result.stdout.splitlines()[0].split() == [str(each) for each in sums]
