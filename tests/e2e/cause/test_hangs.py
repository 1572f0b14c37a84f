"""A run that hangs names the command that is running."""

import os
import subprocess
import time
from pathlib import Path

import pytest

PATIENCE = 120


@pytest.fixture
def endless(compile_c, driver):
    driver.need_cpu("its kernel never ends")
    return compile_c(Path(__file__).with_name("endless.c"))


def test_hang_after_ends_the_run_and_names_the_kernel(clvet, endless):
    run = clvet.run([endless, "5"], options=["--hang-after", "8"])
    [finding] = run.errors
    assert (run.status, finding.id, finding.call) == (66, "hang", "clFinish")
    assert (finding.kernel.name, finding.launch.number) == ("endless", 1)
    assert "10 commands have not started" in finding.text


def test_hang_behind_a_user_event_names_the_event(clvet, endless):
    run = clvet.run([endless, "gate"], options=["--hang-after", "8", "--disable", "event-deadlock"])
    [finding] = run.errors
    assert (finding.id, finding.kernel) == ("hang", None)
    assert "user event #1" in finding.text


@pytest.mark.parametrize("earlier_launches", ["5", "3000"])
def test_report_names_the_running_kernel_before_and_after_a_kill(
    endless, command, build_dir, tmp_path, earlier_launches
):
    log = tmp_path / "log.jsonl"
    watched = os.environ | {"LD_PRELOAD": str(build_dir / "lib/libclvet.so"), "CLVET_LOG": str(log)}
    running = "kernel 'endless' on queue #1 has run for at least"
    with subprocess.Popen([endless, earlier_launches], env=watched) as process:
        deadline = time.monotonic() + PATIENCE
        while running not in (live := command("report", log).stdout) and time.monotonic() < deadline:
            time.sleep(0.25)
        process.kill()
    assert running in live
    after_the_kill = command("report", log).stdout
    assert running in after_the_kill
    assert "likely cause" not in after_the_kill
