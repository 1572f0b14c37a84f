"""`clvet profile`, and the files that --target reads. tests/cases/beyond/least-device.c has the other checks."""

import pytest

LAUNCH = """
#include "case.h"
int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  size_t size[] = {2, 2, 4};
  cl_kernel kernel = case_kernel(&c, "kernel void idle(void) { double unused = 1; }", "idle", "");
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 3, NULL, size, size, 0, NULL, NULL));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
"""


@pytest.fixture(scope="module")
def own_profile(command):
    result = command("profile")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_a_device_is_portable_to_itself(clvet, compile_c, own_profile, tmp_path):
    (tmp_path / "own.toml").write_text(own_profile)
    result = clvet.run([compile_c(LAUNCH)], options=["--target", tmp_path / "own.toml"])
    assert (result.status, result.findings) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("\nmax_work_group_size =", "\nmax_work_group_size = 15 #", "work-group size of 16"),
        ("\nmax_work_item_sizes =", "\nmax_work_item_sizes = [64, 64, 3] #", "4 in dimension 2"),
        ('"cl_khr_fp64",', "", "needs cl_khr_fp64"),
    ],
)
def test_an_edited_profile(clvet, compile_c, own_profile, tmp_path, old, new, words):
    (tmp_path / "edited.toml").write_text(own_profile.replace(old, new))
    in_other_folder = ["sh", "-c", f"cd / && {compile_c(LAUNCH)}"]
    result = clvet.run(in_other_folder, env={"CLVET_TARGET": "edited.toml"}, cwd=tmp_path)
    assert [(finding.id, words in finding.message) for finding in result.warnings] == [("not-portable", True)]


def test_the_minimum_can_be_saved(clvet, command, compile_c, tmp_path):
    (tmp_path / "least.toml").write_text(command("profile", "--minimum").stdout)
    runs = [clvet.run([compile_c(LAUNCH)], options=["--target", name]) for name in (tmp_path / "least.toml", "minimum")]
    saved, built_in = ([finding.message for finding in run.warnings] for run in runs)
    assert (saved, len(saved)) == (built_in, 2)


def test_the_choice_of_device(command, own_profile, driver):
    assert command("profile", "--device", driver.platform.upper()).stdout == own_profile
    result = command("profile", "--device", "abacus")
    assert (result.returncode, "no device is named like 'abacus'" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "t.toml:1: it is no profile"),
        ("clvet_profile = 2\nnovel = 1", "reads only version 1"),
        ("clvet_profile = 1\nlocal_mem_size = 48K", "t.toml:2: "),
        ("clvet_profile = 1\nlocal_mem_size = -1", "'local_mem_size' needs a whole number"),
        ("clvet_profile = 1\nlocal_mem_sise = 1", "did you mean 'local_mem_size'"),
        ("clvet_profile = 1\nmax_work_item_sizes = [8]", "three dimensions"),
        ('clvet_profile = 1\nextensions = ["a b"]', "not one name"),
        ('clvet_profile = 1\nopencl_version = "new"', 'such as "1.2"'),
        ('clvet_profile = 1\n[image_formats]\nCL_R = ["CL_FLAOT"]', "t.toml:3: 'CL_FLAOT' is no cl_channel_type"),
        ("clvet_profile = 1\n[image_formats]\nlocal_mem_size = 1", "other keys go above"),
        pytest.param("#" * (2 << 20), "larger than 1 MiB", id="large"),
    ],
)
def test_a_bad_profile_is_refused(command, tmp_path, text, cause):
    (tmp_path / "t.toml").write_text(text)
    result = command("run", "--target", "t.toml", "--", "echo", "ran", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_bad_variable_is_reported_and_the_program_runs(clvet, compile_c):
    result = clvet.run([compile_c(LAUNCH)], env={"CLVET_TARGET": "/nonexistent"})
    assert (result.status, "CLVET_TARGET: /nonexistent: cannot read" in result.stderr) == (0, True)
