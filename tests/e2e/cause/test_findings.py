"""A finding names the user's line and values, gives only advice that works, and folds what follows from it."""

import json
from pathlib import Path

import pytest

SCALE = "kernel void k(global int *a, int n) {\n  int i = get_global_id(0);\n  a[i] *= n;\n}\n"
FROM_A_LITERAL = """#include "case.h"
static const char *source = SOURCE;
int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  cl_kernel kernel = case_kernel(&c, source, "k", "");
  int zeros[4] = {0};
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof(int), zeros);
  clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, (size_t[]){5}, NULL, 0, NULL, NULL);
  return case_close(&c);
}
"""


def kernel_with(parameters, body):
    return f"kernel void k({parameters}) {{\n  int i = get_global_id(0);\n  {body}\n}}\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_finding_has_the_line_of_the_file_and_the_launch(launch, command, report_as_json, tmp_path, line_end):
    run = launch(SCALE.replace("\n", line_end), "16/4", "b56", "14")
    [finding] = run.errors
    assert (finding.kernel.file, finding.kernel.line) == (str(tmp_path / "k.cl"), 3)
    assert (finding.launch.number, finding.launch.global_size, finding.launch.local_size) == (1, (16,), (4,))
    assert finding.launch.arguments["n"] == "14"
    assert "i = 14" in finding.text

    assert command("report", run.log, "--format", "gnu").stdout.startswith(f"{tmp_path}/k.cl:3:3: error: kernel 'k' ")
    [result] = report_as_json(run.log, "--format", "sarif")["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].endswith("k.cl")
    assert place["region"]["startLine"] == 3


def test_line_directive_names_the_file(clvet, compile_c):
    source = json.dumps('#line 40 "generator.tpl"\n' + SCALE)
    [finding] = clvet.run([compile_c(FROM_A_LITERAL.replace("SOURCE", source))]).errors
    assert (finding.kernel.file, finding.kernel.line) == ("generator.tpl", 42)


def test_literal_is_found_in_the_file_that_holds_it(clvet, compile_c):
    source = "\n".join(json.dumps(line + "\n") for line in SCALE.splitlines())
    [finding] = clvet.run([compile_c(FROM_A_LITERAL.replace("SOURCE", source))]).errors
    assert (Path(finding.kernel.file).name, finding.kernel.line) == ("program.c", 4)


def test_failed_build_shows_the_line_of_the_file(launch, tmp_path):
    [finding] = launch(SCALE.replace("*= n", "*= m"), "16", "b64", "1").with_id("build-failed")
    assert (finding.kernel.file, finding.kernel.line) == (str(tmp_path / "k.cl"), 3)
    assert "k.cl:3:11" in finding.text


ADVICE = {
    "guard": ("global int *a, int n", "a[i] = n;", ["16/4", "b56", "14"], "add 'if (get_global_id(0) >= n) return;'"),
    "guard-beside-barrier": (
        "global int *a, int n",
        "barrier(CLK_LOCAL_MEM_FENCE); a[i] = n;",
        ["16/4", "b56", "14"],
        "put the access under 'if (get_global_id(0) < n)'",
    ),
    "larger-buffer": (
        "global int *a, int n",
        "if (i < n) a[i] = n;",
        ["16/4", "b40", "14"],
        "room for 14 int: 56 bytes",
    ),
    "comparison": ("global int *a, int n", "if (i <= n) a[i] = n;", ["16/4", "b56", "14"], "'<' in place of '<='"),
    "guard-of-a-square": (
        "global int *a, int w, int h",
        "a[get_global_id(1) * w + i] = 1;",
        ["16x16/8x8", "b400", "10", "10"],
        "get_global_id(0) >= w || get_global_id(1) >= h",
    ),
    "bytes": ("global int *a", "a[i] = 1;", ["16", "b16"], "16 * sizeof(int) is 64"),
    "smaller-groups": (
        "global int *a",
        "local int t[4]; t[get_local_id(0)] = 1; a[i] = t[0];",
        ["16/8", "b64"],
        "room for a local size of 4, not 8",
    ),
    "none-for-a-neighbour": ("global int *a, int n", "if (i < n) a[i] = a[i + 1];", ["16/4", "b56", "14"], ""),
    "none-for-a-stride": ("global int *a", "a[i] = 1; a[3 * i] = 2;", ["16/4", "b64"], ""),
}


@pytest.mark.parametrize("name", ADVICE)
def test_advice_is_a_repair_or_absent(launch, name):
    parameters, body, words, advice = ADVICE[name]
    run = launch(kernel_with(parameters, body), *words)
    [finding] = [finding for finding in run.errors if not finding.follows]
    assert advice in finding.help if advice else not finding.help, run.output


@pytest.mark.parametrize(
    ("body", "is_private"),
    [
        ("s = 0; for (int j = 0; j < 4; j++) s += i + j; a[i] = s;", True),
        ("if (get_local_id(0) == 0) s = 5; a[i] = s;", False),
        ("s = 0; s += i; barrier(CLK_LOCAL_MEM_FENCE); a[i] = s;", False),
    ],
)
def test_only_a_variable_that_is_not_meant_to_be_shared_should_be_private(launch, body, is_private):
    run = launch(kernel_with("global int *a", "local int s; " + body), "16/8", "b64", mode="deep")
    assert (run.errors[0].id, "make 's' private" in run.output) == ("data-race", is_private), run.output


def test_overruns_with_one_cause_fold(launch):
    run = launch(kernel_with("global int *a, global int *b, int n", "a[i] = b[i] + n;"), "16/4", "b56", "b56", "14")
    first, second = run.errors
    assert (first.follows, second.follows) == (None, first.identity)
    assert run.output.count("rule:") == 1
    assert run.status == 66


def test_overruns_with_two_causes_stand_apart(launch):
    run = launch(kernel_with("global int *a, global int *b", "a[i - 1] = b[2 * i];"), "16/4", "b64", "b64")
    assert [finding.follows for finding in run.errors] == [None, None]


def test_one_byte_is_singular(launch):
    assert "1 byte past the end" in launch(kernel_with("global char *a", "a[i] = 1;"), "16", "b15").errors[0].message


def test_list_of_launches_says_why_a_twin_ran(launch, command):
    run = launch(kernel_with("global int *a, global int *b", "a[b[i]] = 1;"), "1", "b64", "b64")
    listing = command("report", run.log, "--launches").stdout
    assert "k: 2 launches: 0 proven, 2 instrumented" in listing
    assert "k.cl:3" in listing


def test_trace_shows_scalars_as_values(launch):
    run = launch(SCALE, "16", "b64", "-1234", options=["--trace"])
    calls = [record for record in run.records if record.get("name") == "clSetKernelArg"]
    assert "-1234" in str(calls[1])


def test_generated_suppression_leaves_a_new_write_alone(launch, command, tmp_path):
    old = launch(kernel_with("global int *a", "a[i + 1] = 1;"), "16", "b64")
    (tmp_path / "known.toml").write_text(command("report", old.log, "--gen-suppressions").stdout)
    source = kernel_with("global int *a", "a[i + 2] = 2;\n  a[i + 1] = 1;")
    new = launch(source, "16", "b64", options=["--suppress", "known.toml"])
    assert ([finding.kernel.line for finding in new.errors], new.summary.suppressed) == ([3], 1)
