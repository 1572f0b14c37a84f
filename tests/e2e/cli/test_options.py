"""What each option of the layer does to a real run."""

import re
import shutil
import signal
import socket

import pytest
from clvet.records import findings_in, read_records

REPEATS = """
#include "case.h"
int main(int argc, char **argv) {
  for (int left = atoi(argv[1]); left > 0; left--) clRetainSampler(NULL);
}
"""
RACE = """
#include "case.h"
int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  size_t items = 4;
  cl_kernel kernel = case_kernel(&c, "kernel void k(global int *out) { *out = 1.5f * get_global_id(0); }", "k", "");
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, 4, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  return case_close(&c);
}
"""


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--mode", "api"], ["object-leak"]),
        (["--disable", "object-*"], ["kernel-out-of-bounds"]),
        (["--disable", "kernel-out-of-bounds,object-leak"], []),
        (["--kernels", "-shift"], ["object-leak"]),
        (["--kernels", "other,sh*"], ["kernel-out-of-bounds", "object-leak"]),
        (["--mode", "api", "--enable", "kernel-out-of-bounds"], ["kernel-out-of-bounds", "object-leak"]),
    ],
)
def test_choice_of_checks(clvet, overrun, options, ids):
    assert clvet.run([overrun], options=options, env={"LEAK": "1"}).ids == ids


@pytest.mark.parametrize(("options", "ids"), [([], []), (["--enable", "data-race"], ["data-race"])])
def test_one_deep_check_in_the_default_mode(clvet, compile_c, options, ids):
    assert clvet.run([compile_c(RACE)], options=["--disable", "object-leak", *options]).ids == ids


@pytest.mark.parametrize(("proofs", "instrumented"), [("on", 0), ("off", 3)])
def test_proofs(clvet, overrun, proofs, instrumented):
    result = clvet.run([overrun, "fixed"], options=["--proofs", proofs])
    assert (result.status, result.summary.launches.instrumented) == (0, instrumented)


def test_abort_comes_once_the_error_is_logged(clvet, overrun):
    result = clvet.run([overrun], options=["--on-error", "abort"])
    assert (result.status, result.errors[0].id) == (-signal.SIGABRT, "kernel-out-of-bounds")


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_trap_stops_a_debugger_in_the_call(clvet, compile_c):
    debugger = ["gdb", "-nx", "-batch", "-ex", "run", "-ex", "backtrace", "--args"]
    result = clvet.run([*debugger, compile_c(REPEATS), "1"], options=["--on-error", "trap"])
    assert re.search(r"SIGTRAP.* clRetainSampler .* main ", result.stdout, re.S)


def test_unchecked_launch_fails_only_when_asked(clvet, overrun):
    unchecked = ["--kernels", "other"]
    assert clvet.run([overrun], options=unchecked).status == 0
    assert clvet.run([overrun], options=[*unchecked, "--fail-on", "unchecked"]).status == 66


@pytest.mark.parametrize("via", ["preload", "layer"])
@pytest.mark.parametrize(("variables", "status"), [({}, 0), ({"CLVET_ERROR_EXITCODE": "9"}, 9)])
def test_status_without_the_command(clvet, overrun, via, variables, status):
    assert clvet.run([overrun], via=via, env=variables).status == status


@pytest.mark.parametrize("via", ["run", "preload"])
def test_bad_variable_is_named_once_and_the_program_runs(clvet, overrun, via):
    result = clvet.run([overrun, "fixed"], via=via, env={"CLVET_MODE": "fast"})
    assert (result.status, result.summary.launches.proven) == (0, 3)
    assert len(re.findall("CLVET_MODE.*'fast'", result.stderr)) == 1


def test_terminal_output(clvet, overrun):
    quiet = clvet.run([overrun], options=["--quiet"])
    assert (quiet.output, quiet.ids) == ("", ["kernel-out-of-bounds"])
    assert "\x1b[" in clvet.run([overrun], options=["--color"]).stderr
    plain = clvet.run([overrun])
    assert plain.stdout == ""
    assert "\x1b" not in plain.stderr


def test_log_name_takes_pid_host_and_variables(clvet, overrun, tmp_path):
    clvet.run([overrun], via="preload", env={"CLVET_LOG": f"{tmp_path}/%q{{JOB}}-%h-%p", "JOB": "night"})
    [log] = tmp_path.iterdir()
    [finding] = findings_in(read_records(log))
    assert log.name == f"night-{socket.gethostname()}-{finding.pid}"


def test_many_repeats_give_one_finding_and_a_short_log(clvet, compile_c):
    result = clvet.run([compile_c(REPEATS), "20001"])
    assert [finding.count for finding in result.findings] == [20001]
    assert result.stderr.count("invalid-handle]") == 1
    assert len(result.records) < 10
