"""Plants one mistake at a time in the example simulation, and expects one finding that leads to the line to change."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[3] / "docs/examples/particles"


@dataclass
class Mistake:
    file: str
    right: str
    wrong: str
    check: str
    says: list[str]
    mode: str = "default"


MISTAKES = {
    "no-guard": Mistake(
        "motion.cl",
        "  if (i >= settings.count) return;\n",
        "",
        "kernel-out-of-bounds",
        ["motion.cl:6", "add 'if (get_global_id(0) >= settings.count) return;'"],
    ),
    "guard-off-by-one": Mistake(
        "grid.cl", "if (i < count)", "if (i <= count)", "kernel-out-of-bounds", ["grid.cl:15", "'<' in place of '<='"]
    ),
    "cell-past-the-grid": Mistake(
        "grid.cl",
        "cell_of[i] = row *",
        "cell_of[i] = (row + 1) *",
        "kernel-out-of-bounds",
        ["grid.cl:15", "the index comes from cell_of[", "launch 1 of kernel 'assign_cells'"],
    ),
    "neighbour-before-the-grid": Mistake(
        "grid.cl",
        "row > 0 ? counts[cell - columns] : counts[cell]",
        "counts[cell - columns]",
        "kernel-out-of-bounds",
        ["grid.cl:24", "cell = 0", "columns = 16"],
    ),
    "misspelt-member": Mistake("motion.cl", "particle.age", "particle.aeg", "build-failed", ["motion.cl:11:12"]),
    "no-barrier": Mistake(
        "energy.cl",
        "    barrier(CLK_LOCAL_MEM_FENCE);\n",
        "",
        "data-race",
        ["energy.cl:9", "energy.cl:11", "put barrier(CLK_LOCAL_MEM_FENCE)"],
        "deep",
    ),
    "return-before-barrier": Mistake(
        "energy.cl",
        "  float energy = 0;\n",
        "  if (i >= count) return;\n  float energy = 0;\n",
        "barrier-divergence",
        ["energy.cl:12", "leave the barrier outside"],
    ),
    "member-only-in-kernel": Mistake(
        "types.h",
        "  float mass;\n",
        "  float2 force;\n  float mass;\n",
        "struct-layout-mismatch",
        ["kernel: Particle, 32 bytes", "host: Particle, 24 bytes", "the kernel has 'float2 force'"],
    ),
    "members-in-other-order": Mistake(
        "types.h",
        "  float time_step;\n  float damping;\n",
        "  float damping;\n  float time_step;\n",
        "struct-layout-mismatch",
        ["'damping' is at offset 12 for the kernel"],
    ),
    "elements-for-bytes": Mistake(
        "main.cpp",
        "cell_of(context, CL_MEM_READ_WRITE, count * sizeof(cl_int))",
        "cell_of(context, CL_MEM_READ_WRITE, count)",
        "kernel-out-of-bounds",
        ["{changed}", "1000 * sizeof(int) is 4000"],
    ),
    "swapped-range": Mistake(
        "main.cpp",
        "all_cells(settings.columns, settings.rows)",
        "all_cells(settings.rows, settings.columns)",
        "kernel-out-of-bounds",
        ["swapped: give a global size of (16, 12)"],
    ),
    "local-size-in-elements": Mistake(
        "main.cpp",
        "cl::Local(kGroupSize * sizeof(cl_float))",
        "cl::Local(kGroupSize)",
        "kernel-out-of-bounds",
        ["{changed}", "64 * sizeof(float) is 256"],
    ),
    "half-filled": Mistake(
        "main.cpp",
        "cl_int{0}, 0, cells * sizeof(cl_int)",
        "cl_int{0}, 0, cells * sizeof(cl_short)",
        "uninitialized-read",
        ["clEnqueueFillBuffer wrote only bytes [0, 384)", "{changed}"],
        "deep",
    ),
    "no-wait-across-queues": Mistake(
        "main.cpp", "energies.data(), &summed)", "energies.data())", "queue-hazard", ["{changed}", "sum_energy"]
    ),
    "argument-left-out": Mistake(
        "main.cpp", "  move.setArg(2, forces);\n", "", "kernel-arg-unset", ["'forces' (argument 2)", "motion.cl:3"]
    ),
}


@pytest.fixture
def simulate(clvet, compile_c, tmp_path):
    def run(mode, mistake=None):
        folder = shutil.copytree(EXAMPLE, tmp_path / "particles")
        if mistake:
            text = (folder / mistake.file).read_text()
            assert text.count(mistake.right) == 1
            (folder / mistake.file).write_text(text.replace(mistake.right, mistake.wrong))
        host = folder if mistake and mistake.file == "main.cpp" else EXAMPLE
        return clvet.run([compile_c(host / "main.cpp", compiler="c++")], mode=mode, cwd=folder)

    return run


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_simulation_is_correct(simulate, mode):
    run = simulate(mode)
    assert (run.status, run.errors + run.warnings) == (0, []), run.output
    assert run.summary.launches.unchecked == 0


@pytest.mark.parametrize("name", MISTAKES)
def test_one_mistake_gives_one_finding_that_names_it(simulate, name):
    mistake = MISTAKES[name]
    run = simulate(mistake.mode, mistake)
    roots = [finding for finding in run.errors + run.warnings if not finding.follows]
    assert [finding.id for finding in roots] == [mistake.check], run.output
    line = (EXAMPLE / mistake.file).read_text().partition(mistake.right)[0].count("\n") + 1
    expected = [words.format(changed=f"{mistake.file}:{line}") for words in mistake.says]
    assert [words for words in expected if words not in run.output] == [], run.output
    assert "opencl.hpp" not in run.output
