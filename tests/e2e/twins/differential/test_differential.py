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
FIRST_SEED, _, LAST_SEED = os.environ.get("TWIN_SEEDS", "0-4").partition("-")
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
    expected: dict  # by kernel, for those that the driver gets right


@pytest.fixture(scope="module", params=BATCHES, ids=lambda seeds: f"{seeds[0]}-{seeds[-1]}")
def batch(request, compile_c, tmp_path_factory):
    source = tmp_path_factory.mktemp("differential") / "kernels.cl"
    source.write_text(program_for(request.param))
    kernels = [f"k{seed}" for seed in request.param]
    listed = " ".join(f"KERNEL({kernel})" for kernel in kernels)
    on_host = compile_c(HERE / "run_on_host.c", f'-DPROGRAM="{source}"', f"-DKERNELS={listed}")
    reference = results_in(subprocess.run([on_host], check=True, stdout=subprocess.PIPE, text=True).stdout)
    assert list(reference) == kernels

    command = [compile_c(HERE / "run_on_device.c"), source]
    native = results_of(
        lambda some: subprocess.run([*command, *some], stdout=subprocess.PIPE, text=True).stdout, kernels
    )
    miscompiled = [kernel for kernel in kernels if native.get(kernel) != reference[kernel]]
    if miscompiled:
        warnings.warn(f"without clvet, the driver gets these wrong: {' '.join(miscompiled)}", stacklevel=1)
    assert native or len(kernels) == 1, "the driver ran no kernel at all"
    return Batch(command, {kernel: reference[kernel] for kernel in kernels if kernel not in miscompiled})


@pytest.mark.parametrize(("mode", "proofs"), [("default", "off"), ("deep", "on")], ids=["default", "deep"])
def test_twins_compute_what_their_kernels_compute(batch, clvet, mode, proofs):
    if not batch.expected:
        pytest.skip("the driver gets every kernel wrong without clvet")
    runs = []

    def run(kernels):
        runs.append(clvet.run([*batch.command, *kernels], mode=mode, options=["--proofs", proofs]))
        return runs[-1].stdout

    results = results_of(run, list(batch.expected))
    changed = [
        kernel if kernel in results else f"{kernel} (died)"
        for kernel, expected in batch.expected.items()
        if results.get(kernel) != expected
    ]
    assert not changed, f"twins changed the results of {' '.join(changed)} in {batch.command[1]}"
    (only_run,) = runs
    assert [finding.message for finding in only_run.errors + only_run.warnings] == []
    assert only_run.summary.launches.unchecked == 0, [finding.message for finding in only_run.findings]
    assert mode == "deep" or only_run.summary.launches.instrumented == len(batch.expected)
