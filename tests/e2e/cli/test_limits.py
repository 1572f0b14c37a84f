"""clvet_limit in SPIR-V and USM, and without clvet. tests/cases/beyond/declared-limits.c has the rest."""

import subprocess

import pytest
from clvet import NO_LIMIT, limit

KERNEL = "kernel void put(global int *out, global const int *index) { out[index[0]] = index[0]; }\n"
PROGRAM = """
#include <CL/cl_ext.h>
#include <clvet/clvet.h>
int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  static char module[1 << 16];
  const size_t size = fread(module, 1, sizeof module, fopen(argv[1], "rb"));
  cl_program program = clCreateProgramWithIL(c.context, module, size, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "put", NULL);
  int index = atoi(argv[3]);
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof index, &index);
  void *out = NULL;
#define FIND(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(c.platform, #name))
  if (strcmp(argv[2], "usm") == 0) {
    out = FIND(clDeviceMemAllocINTEL)(c.context, c.device, NULL, 1024, 0, NULL);
    OK(FIND(clSetKernelArgMemPointerINTEL)(kernel, 0, out));
  } else {
    out = case_buffer(&c, 0, 1024, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  }
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  clvet_limit(out, 400, 400);
  OK(clEnqueueTask(c.queue, kernel, 0, NULL, NULL));
  return clFinish(c.queue);
}
"""
BEFORE_THE_START = "4 bytes before the start of 'out', by the bound that the program declared"
PAST_THE_END = "4 bytes past the end of 'out', by the bound that the program declared"


@pytest.mark.parametrize("memory", ["buffer", "usm"])
@pytest.mark.parametrize(("index", "words"), [(99, BEFORE_THE_START), (100, None), (199, None), (200, PAST_THE_END)])
def test_in_a_twin_of_spirv(clvet, on_modern_driver, compile_c, compile_spirv, tmp_path, memory, index, words):
    (tmp_path / "put.cl").write_text(KERNEL)
    module = compile_spirv(tmp_path / "put.cl", "-g")
    result = clvet.run([compile_c('#include "case.h"' + PROGRAM), module, memory, str(index)])
    assert [finding.message for finding in result.errors] == ([f"kernel 'put' writes {words}"] if words else [])
    assert result.summary.launches.instrumented == 1


def test_without_clvet(compile_c):
    source = "#include <clvet/clvet.h>\nint main(void) { clvet_limit(NULL, 0, SIZE_MAX); return clvet_is_loaded(); }"
    assert subprocess.run([compile_c(source, "-std=c99")]).returncode == 0
    assert limit(4096, 0, NO_LIMIT) is None


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (("weights",), TypeError, "not str"),
        ((4096, 0, -1), ValueError, "the size is -1"),
        ((4096, 0.5, 1), TypeError, "float"),
        ((4096, 8), ValueError, "does not tell its size"),
    ],
)
def test_bad_arguments_in_python(arguments, error, cause):
    with pytest.raises(error, match=cause):
        limit(*arguments)
