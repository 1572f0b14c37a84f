"""A launch that is repeated gets the findings that it would get if it were checked in full."""

import os
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FIRST_SEED, LAST_SEED = map(int, os.environ.get("LOOP_SEEDS", "1-16").split("-"))


def repeated_calls(result):
    return sum(record.get("repeated_calls", 0) for record in result.records)


def findings_of(result):
    return sorted((each.id, each.severity, each.text, each.count, repr(each.launch)) for each in result.findings)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_random_loops_get_the_same_findings_either_way(clvet, compile_c, driver, seed):
    driver.need_cpu("the loops use memory that is mapped or gone")
    command = [compile_c(HERE / "loops.c"), str(seed)]
    in_full = clvet.run(command, options=["--quiet", "--prepared-launches", "off"])
    prepared = clvet.run(command, options=["--quiet"])

    assert in_full.summary.processes == 1, in_full.output
    assert findings_of(prepared) == findings_of(in_full) != []
    assert prepared.summary == in_full.summary
    assert repeated_calls(in_full) == 0
    assert repeated_calls(prepared) > 0


@pytest.mark.parametrize("threads", [1, 8, 70])
def test_threads_on_their_own_queues_repeat_their_launches(clvet, compile_c, threads):
    rounds = 600
    result = clvet.run([compile_c(HERE.parents[1] / "bench/threads.c"), str(threads), str(rounds)])
    assert (result.status, result.findings) == (0, []), result.output
    assert result.summary.launches.proven == threads * (rounds + 1)
    assert repeated_calls(result) >= 4 * threads * (rounds - 4)
