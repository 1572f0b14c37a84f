"""What becomes of a launch after a bad access: it ends, and its findings reach the log."""

import signal

import pytest

RUNAWAY_KERNELS = [
    "search",
    "stand_still",
    "search_in_helper",
    "search_by_goto",
    "one_searches_while_the_others_wait",
    "one_reads_for_the_group",
]


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_a_loop_that_skipped_reads_keep_going_is_stopped(kernels, driver, mode):
    driver.need_cpu("these kernels end only if clvet stops them")
    result = kernels.checked("runaway.cl", *(f"{name} 16 8 zeros:16 ramp:8" for name in RUNAWAY_KERNELS), mode=mode)
    assert result.ids == ["kernel-out-of-bounds"]
    assert {finding.kernel.line for finding in result.errors} == kernels.lines_marked("runaway.cl", "bad")
    stopped = [note.kernel.name for note in result.with_id("not-checked") if "stopped it" in note.message]
    assert stopped == RUNAWAY_KERNELS
    assert result.stdout.splitlines()[::2] == ["1 " * 16] * len(RUNAWAY_KERNELS)


def test_a_long_loop_without_a_bad_access_runs_to_its_end(kernels, tmp_path):
    source = tmp_path / "long.cl"
    source.write_text("""
        __kernel void k(__global int* out, __global const int* in) {
          int alone = 0, together = 0;
          while (alone < 100000) alone += in[in[1]];
          while (together < 100000) { together += in[in[1]]; barrier(CLK_LOCAL_MEM_FENCE); }
          out[get_global_id(0)] = alone + together;
        }""")
    result = kernels.checked(source, "k 2 2 zeros:2 ramp:2")
    assert (result.findings, result.stdout.splitlines()[0]) == ([], "200000 200000 ")


@pytest.mark.parametrize("mode", ["default", "deep"])
def test_a_performed_access_is_reported_and_happens(kernels, driver, tmp_path, mode):
    driver.need_cpu("a GPU may hold a sub-buffer apart from its parent")
    source = tmp_path / "parent.cl"
    source.write_text("""__kernel void k(__global int* out, __global int* part) {
          out[0] = part[part[3] + 20];
          out[1] = vload4(0, part + part[3] + 11).w;
          part[part[3] + 30] = -1;
          atomic_add(&part[part[3] + 40], 100);
        }""")
    launch = "k 1 1 zeros:2 sub:16"
    result = kernels.checked(source, launch, mode=mode, options=["--bad-access", "perform"])
    assert [(finding.id, finding.kernel.line) for finding in result.errors] == [
        ("kernel-out-of-bounds", line) for line in (2, 3, 4, 5)
    ]
    out, parent = ([int(word) for word in line.split()] for line in result.stdout.splitlines()[:2])
    assert (out, parent[33], parent[43]) == ([23, 17], -1, 143)


def test_a_crash_does_not_wait_for_a_launch_that_never_ends(clvet, compile_c, driver):
    driver.need_cpu("the kernel never ends")
    program = compile_c(r"""
        #include "case.h"
        int main(int argc, char** argv) {
          Case c = case_open(1, argv);
          const char* source = "kernel void spin(volatile global int* p) { while (p[p[0]] == 0) {} }";
          cl_kernel spin = case_kernel(&c, source, "spin", "");
          int zeros[2] = {0};
          cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
          size_t one = 1;
          OK(clSetKernelArg(spin, 0, sizeof buffer, &buffer));
          OK(clEnqueueNDRangeKernel(c.queue, spin, 1, NULL, &one, &one, 0, NULL, NULL));
          abort();
        }""")
    result = clvet.run([program], via="preload")
    assert (result.status, result.ids) == (-signal.SIGABRT, ["crash"])
