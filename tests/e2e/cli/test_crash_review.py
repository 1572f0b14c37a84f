"""`clvet report` on a process that hangs or has died."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("dies.c")
LAUNCH_LINE = next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if "the launch" in line)


@pytest.fixture(scope="module")
def death(build_dir, command, compile_c, tmp_path_factory):
    """`death(way)` gives the state folder of a run that died so, and the report from while it still hung."""

    def run(way):
        state = {"XDG_STATE_HOME": str(tmp_path_factory.mktemp(way))}
        program = [build_dir / "bin/clvet", "run", "--quiet", "--", compile_c(SOURCE), way]
        with subprocess.Popen(program, env=os.environ | state, stdin=subprocess.PIPE) as process:
            try:
                deadline = time.monotonic() + 120
                while not re.search(r"in progress\n.*clFinish", hanging := command("report", env=state).stdout):
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.2)
                process.communicate(b"\n", timeout=120)
            finally:
                process.kill()
        return state, hanging

    return run


@pytest.fixture(scope="module")
def killed(death):
    return death("kill")[0]


@pytest.mark.parametrize(
    ("way", "ending"),
    [("segv", "died on SIGSEGV"), ("abort", "died on SIGABRT"), ("exit", "status 3"), ("kill", "by SIGKILL")],
)
def test_names_the_death_the_call_and_the_kernel(command, death, way, ending):
    state, hanging = death(way)
    assert "still running, or hangs" in hanging.splitlines()[0]
    report = command("report", env=state).stdout
    assert ending in report.splitlines()[0]
    assert re.search(r"Calls in progress\n  thread 1 +main dies.c:\d+ +clFinish", report)
    assert re.search(rf"Commands in flight\n  queue #1 +main dies.c:{LAUNCH_LINE} .* of kernel 'blur'", report)
    # The kernel has an overrun, but it never started, so it did not cause the death.
    assert re.search(r"Other findings\n.*kernel-out-of-bounds", report)
    assert "likely cause" not in report
    assert re.search(r"Live objects\n(.+\n)*  buffer #3 +4096 bytes", report)
    assert re.search(r"Open mappings\n  buffer #3 +4096 bytes .*CL_MAP_WRITE", report)


def test_every_format_shows_the_death(command, killed):
    [review] = json.loads(command("report", "--format", "json", env=killed).stdout)["unfinished"]
    assert [call["name"] for call in review["calls"] if call["in_progress"]] == ["clFinish"]
    assert 'errors="1"' in command("report", "--format", "junit", env=killed).stdout
    assert "SIGKILL" in command("report", "--format", "sarif", env=killed).stdout
    page = command("report", "--format", "html", env=killed).stdout
    assert re.search(r"buffer #3 mapped.*launch blur</span> <em>in flight.*class=\"mapped\"", page, re.S)


def test_history_of_one_object(command, killed):
    history = command("report", "--object", "buffer3", env=killed).stdout
    assert re.findall(r" (cl\w+)\(", history) == ["clCreateBuffer", "clEnqueueMapBuffer"]


def test_recorder_is_found_after_a_move_and_its_damage_is_named(command, killed, tmp_path):
    [run] = Path(killed["XDG_STATE_HOME"]).glob("clvet/runs/*")
    copy = shutil.copytree(run, tmp_path / "copy")
    [recorder] = [file for file in copy.iterdir() if file.name != "log.jsonl"]
    recorder.write_bytes(b"garbage")
    result = command("report", copy)
    assert result.returncode == 0
    assert "cut short within its header" in result.stderr
    assert "kernel-out-of-bounds" in result.stdout


def test_download_that_crashes_is_named_as_the_cause(clvet, command, compile_c, driver):
    driver.need_cpu("a GPU's driver may refuse the transfer instead of crashing")
    source = """
        #include <sys/mman.h>
        #include "case.h"
        int main(int argc, char **argv) {
          Case c = case_open(argc, argv);
          static char zeros[1 << 16];
          char *pages = mmap(NULL, sizeof zeros, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
          mprotect(pages + 4096, sizeof zeros - 4096, PROT_NONE);
          return clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, sizeof zeros, pages, 0, NULL, NULL);
        }"""
    report = command("report", clvet.run([compile_c(source)]).log).stdout
    assert re.search(r"Most likely cause, because .*\n.*host-ptr-", report), report
