"""Objects that merely live until exit share one warning, whose places are still matched one by one."""

import json

import pytest

PROGRAM = r"""
    #include "case.h"
    static void keep_table(const Case* c) { case_buffer(c, CL_MEM_READ_ONLY, 64, NULL); }
    static void keep_event(const Case* c) { clSetUserEventStatus(clCreateUserEvent(c->context, NULL), CL_COMPLETE); }
    static void keep_queue(const Case* c) { clCreateCommandQueue(c->context, c->device, 0, NULL); }
    static void each_step(const Case* c) { case_buffer(c, CL_MEM_READ_WRITE, 16, NULL); }
    int main(int argc, char** argv) {
      Case c = case_open(1, argv);
      if (strchr(argv[1], 't')) keep_table(&c);
      if (strchr(argv[1], 'e')) keep_event(&c);
      if (strchr(argv[1], 'q')) keep_queue(&c);
      for (int step = 0; strchr(argv[1], 's') && step < 5; step++) each_step(&c);
      return case_close(&c);
    }"""


@pytest.fixture
def leak(clvet, compile_c):
    return lambda what, *options: clvet.run([compile_c(PROGRAM), what], mode="api", options=list(options))


def makers_of(related):
    return [next(frame["function"] for frame in place["stack"] if "keep" in frame["function"]) for place in related]


def test_one_warning_lists_them_and_a_repeated_leak_keeps_its_own(leak):
    repeated, listed = leak("teqs").warnings
    assert repeated.message == "5 buffers made by clCreateBuffer were never released"
    assert listed.message == "objects made at 3 places live until exit, and were never released"
    assert makers_of(listed.record["related"]) == ["keep_table", "keep_event", "keep_queue"]


def test_suppressions_of_single_leaks_shorten_the_list(leak, command, tmp_path):
    known = tmp_path / "known.toml"
    known.write_text(command("report", "--gen-suppressions", leak("e").log).stdout)
    run = leak("teq", "--suppress", known)
    assert (makers_of(run.warnings[0].record["related"]), run.summary.suppressed) == (["keep_table", "keep_queue"], 1)
    known.write_text(command("report", "--gen-suppressions", leak("teq").log).stdout)
    assert leak("teq", "--suppress", known).warnings == []


def test_a_baseline_excuses_each_place_that_it_has(leak, command):
    def against(baseline, log):
        result = command("report", "--format", "json", "--baseline", baseline, log)
        return result.returncode, [makers_of(finding["related"]) for finding in json.loads(result.stdout)["findings"]]

    alone, listed = leak("t").log, leak("teq").log
    assert against(alone, listed) == (66, [["keep_event", "keep_queue"]])
    assert against(listed, alone) == (0, [])
    assert against(listed, listed) == (0, [])
