"""A twin computes what its kernel computes, bit for bit, on seeded kernels with barriers, guards, helpers and loops.

TWIN_SEEDS=1000-1499 picks other seeds, and more. Processes with different ranges can run side by side.
A kernel that the driver gets wrong without clvet is not held against its twin, and is named in a warning.
"""

import os
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from kernel_generator import program_for

HERE = Path(__file__).resolve().parent
KERNELS_PER_PROGRAM = 10
# PoCL 7 miscompiles the deep twin of seed 33 unless all jumps below a barrier meet.
FIRST_SEED, _, LAST_SEED = os.environ.get("TWIN_SEEDS", "30-34").partition("-")
SEEDS = range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1)
BATCHES = [SEEDS[start : start + KERNELS_PER_PROGRAM] for start in range(0, len(SEEDS), KERNELS_PER_PROGRAM)]


def results_in(output):
    return dict(line.split() for line in output.splitlines() if line.startswith("k") and line.count(" ") == 1)


def results_of(run, kernels):
    """`run(kernels)` gives what it printed. A kernel that ends the process gets no result, and the rest run anew."""
    results = {}
    while kernels:
        printed = results_in(run(kernels))
        results |= printed
        kernels = kernels[len(printed) + 1 :]
    return results


@dataclass
class Batch:
    command: list
    expected: dict  # by kernel, as the host computes it

    def wrong_without_clvet(self, kernels):
        native = results_of(
            lambda some: subprocess.run([*self.command, *some], stdout=subprocess.PIPE, text=True).stdout, kernels
        )
        return [kernel for kernel in kernels if native.get(kernel) != self.expected[kernel]]


@pytest.fixture(scope="module", params=BATCHES, ids=lambda seeds: f"{seeds[0]}-{seeds[-1]}")
def batch(request, compile_c, tmp_path_factory):
    source = tmp_path_factory.mktemp("differential") / "kernels.cl"
    source.write_text(program_for(request.param))
    kernels = [f"k{seed}" for seed in request.param]
    listed = " ".join(f"KERNEL({kernel})" for kernel in kernels)
    on_host = compile_c(HERE / "run_on_host.c", f'-DPROGRAM="{source}"', f"-DKERNELS={listed}")
    reference = results_in(subprocess.run([on_host], check=True, stdout=subprocess.PIPE, text=True).stdout)
    assert list(reference) == kernels
    return Batch([compile_c(HERE / "run_on_device.c"), source], reference)


@pytest.mark.parametrize(("mode", "proofs"), [("default", "off"), ("deep", "on")], ids=["default", "deep"])
def test_twins_compute_what_their_kernels_compute(batch, clvet, mode, proofs):
    assert_twins_agree(batch, clvet, mode, proofs)


# The whole optimiser would narrow the selector of a switch to a width that SPIR-V does not have.
@pytest.mark.usefixtures("on_modern_driver")
@pytest.mark.parametrize(
    "passes", [None, "cgscc(inline),function(sroa,simplifycfg,loop-rotate,gvn)"], ids=["plain", "optimised"]
)
def test_twins_of_spirv_compute_what_their_kernels_compute(batch, clvet, compile_spirv, passes):
    runner, source = batch.command
    module = compile_spirv(source, "-O1", "-Xclang", "-disable-llvm-passes", passes=passes)
    assert_twins_agree(Batch([runner, module], batch.expected), clvet, "default", "off")


def assert_twins_agree(batch, clvet, mode, proofs):
    runs = []

    def run(kernels):
        runs.append(clvet.run([*batch.command, *kernels], mode=mode, options=["--proofs", proofs]))
        return runs[-1].stdout

    results = results_of(run, list(batch.expected))
    wrong = [kernel for kernel, expected in batch.expected.items() if results.get(kernel) != expected]
    miscompiled = batch.wrong_without_clvet(wrong)
    changed = [kernel if kernel in results else f"{kernel} (died)" for kernel in wrong if kernel not in miscompiled]
    assert not changed, f"twins changed the results of {' '.join(changed)} in {batch.command[1]}"
    if miscompiled:
        warnings.warn(f"without clvet too, the driver gets these wrong: {' '.join(miscompiled)}", stacklevel=1)
        sound = [kernel for kernel in batch.expected if kernel not in miscompiled]
        assert sound or len(miscompiled) == 1, "the driver ran no kernel at all"
        run(sound)
    last_run = runs[-1]
    assert [finding.message for finding in last_run.errors + last_run.warnings] == []
    assert last_run.summary.launches.unchecked == 0, [finding.message for finding in last_run.findings]
    assert mode == "deep" or last_run.summary.launches.instrumented == len(batch.expected) - len(miscompiled)
