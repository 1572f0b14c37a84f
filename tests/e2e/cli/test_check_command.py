"""`clvet check` on files of OpenCL C."""

import re

import pytest

FLAWED = """\
float total(global const float *in) {
  float sum;
  for (int k = 0; k < 4; k++) sum += in[k];
  return sum;
}
kernel void add(global float *out) { out[0] = total(out); }
kernel void clean(global float *out) { if (isnan(out[0])) out[0] = 0; }
"""
NO_DRIVER = {"OCL_ICD_VENDORS": "/nonexistent"}


@pytest.fixture
def check(command, tmp_path):
    """`check(files, *arguments)` gives the status, and each line as (place, severity, message, id)."""

    def run(files, *arguments, env=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        result = command("check", *arguments, cwd=tmp_path, env=NO_DRIVER | (env or {}))
        lines = [re.fullmatch(r"(.+:\d+:\d+): (\w+): (.+) \[(.+)\]", line) for line in result.stdout.splitlines()]
        result.lines = [line.groups() for line in lines]
        result.found = [(place, id) for place, _, _, id in result.lines]
        return result

    return run


def test_warnings_follow_the_build_options(check):
    result = check({"a.cl": FLAWED}, "a.cl", "--", "-cl-fast-relaxed-math")
    assert result.found == [("a.cl:3:31", "kernel-warning"), ("a.cl:7:44", "fast-math-nonfinite")]
    assert result.lines[0][1:3] == ("warning", "in kernel 'add', variable 'sum' is uninitialized when used here")
    assert result.returncode == 66


def test_errors_in_several_files_and_their_headers(check):
    files = {
        "my src/a.cl": '#include "h.h"\nkernel void a(global int *out) { out[0] = missing; }\n',
        "my src/h.h": "int broken(void) { return 1 }\n",
        "b.cl": "\ufeffkernel void b(global int *out) {\r\n  out[0] == 1;\r\n}\r\n",
        "c.cl": '#include "absent.h"\n',
    }
    result = check(files, "my src/a.cl", "b.cl", "c.cl")
    assert [(place, severity) for place, severity, _, _ in result.lines] == [
        ("my src/a.cl:2:43", "error"),
        ("my src/h.h:1:28", "error"),
        ("b.cl:2:10", "warning"),
        ("c.cl:1:10", "error"),
    ]
    assert result.returncode == 66


@pytest.mark.parametrize("options", [["-DN=1 + 2", "-I", "a b"], ['-DN=3 -I "a b"'], ["-D", "N=3", "-Ia b"]])
def test_a_correct_file_is_silent(check, options):
    source = "#include <h.h>\nkernel void k(global real *out) { out[0] = work_group_reduce_add(N); }\n"
    result = check({"a.cl": source, "a b/h.h": "typedef double real;"}, "a.cl", "--", *options)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_findings_can_be_left_out(check):
    known = '[[suppress]]\nkernel = "add"\nfile = "a.cl"\ncode = "*sum += in*"\nreason = "legacy"\n'
    assert check({"a.cl": FLAWED, "known.toml": known}, "--suppress", "known.toml", "a.cl").returncode == 0
    assert check({}, "--disable", "kernel-*", "a.cl").returncode == 0
    assert check({}, "a.cl", env={"CLVET_DISABLE": "kernel-warning"}).returncode == 0
    assert check({}, "--disable", "build-failed", "a.cl").returncode == 66


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("kernel void k(global double2 *a) { a[0] *= 2; }", "cl_khr_fp64"),
        ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half *a) { a[0] *= 2; }", "cl_khr_fp16"),
        ("kernel void k(global long *a) { atom_add(a, 1L); }", "atom_add"),
        ("kernel void k(global int *a) { a[0] = work_group_reduce_add(1); }", "work_group_reduce_add"),
        ("kernel void k(read_only image2d_t in) {}", "no images"),
        ("kernel __attribute__((reqd_work_group_size(8, 8, 1))) void k() {}", "size of 64"),
        ("kernel void k(global int *a) { local int t[8193]; t[0] = 1; a[0] = t[0]; }", "32772 bytes"),
        ("kernel void k(global half *a, global float *b) { b[0] = vload_half(0, a) * 0.5; }", None),
        ("#ifdef __IMAGE_SUPPORT__\nkernel void k(read_only image2d_t in) {}\n#endif", None),
        ("#if __OPENCL_C_VERSION__ >= 200 || defined(cl_khr_subgroups)\nglobal int counter;\n#endif", None),
    ],
)
def test_against_the_least_device(check, source, words):
    result = check({"a.cl": source}, "--target", "minimum", "a.cl")
    assert [(id, words in message) for _, _, message, id in result.lines] == ([("not-portable", True)] if words else [])
    assert (result.returncode, result.stderr) == (66 if words else 0, "")


def test_a_target_has_the_features_that_it_lists(check):
    profile = 'clvet_profile = 1\nopencl_c_versions = ["1.2", "3.0"]\nextensions = ["cl_khr_fp64", "cl_new_thing"]\n'
    source = (
        "#ifndef cl_new_thing\nkernel void other(global int *a) { a[0] = sub_group_reduce_add(2); }\n#endif\n"
        "kernel void k(global double *a) { a[0] = work_group_reduce_add(1); }"
    )
    arguments = ["--target", "t.toml", "a.cl", "--", "-cl-std=CL3.0"]
    assert check({"a.cl": source, "t.toml": profile}, *arguments).found == [("a.cl:4:42", "not-portable")]
    profile += 'opencl_c_features = ["__opencl_c_work_group_collective_functions"]\n'
    assert check({"t.toml": profile}, *arguments).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "check what?"),
        (["absent.cl"], "absent.cl: No such file"),
        (["."], "Is a directory"),
        (["wide.cl"], "UTF-16"),
        (["module.spv"], "no text"),
        (["a.cl", "-DN=1"], "unknown option '-DN=1'"),
        (["a.cl", "--", "--fast"], "'--fast' is no build option"),
        (["a.cl", "--", "-cl-std=CL9"], "-cl-std=CL9"),
        (["a.cl", "--target", "absent.toml"], "absent.toml"),
        (["a.cl", "--disable", "kernel-warnings"], "did you mean"),
    ],
)
def test_misuse(check, arguments, cause):
    files = {"a.cl": FLAWED, "wide.cl": FLAWED.encode("utf-16"), "module.spv": b"\x03\x02\x23\x07\0\0\x01\0"}
    result = check(files, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
