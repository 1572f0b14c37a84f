// The host touches coarse-grained SVM outside its mappings.
// expect: marked
// mode: deep
#include "host.h"

static int* allocate(size_t size) {
  int* values = clSVMAlloc(c.context, CL_MEM_READ_WRITE, size, 0);
  if (!values) exit(CASE_SKIP);
  return values;
}

static void svm_map(int* values, cl_map_flags flags, size_t size) {
  OK(clEnqueueSVMMap(c.queue, CL_TRUE, flags, values, size, 0, NULL, NULL));
}

static void svm_unmap(int* values) { OK(clEnqueueSVMUnmap(c.queue, values, 0, NULL, NULL)); }

static void finish_and_free(int* values) {
  OK(clEnqueueSVMFree(c.queue, 1, (void*[]){values}, NULL, NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
}

static void fill_without_map(void) {
  int* values = allocate(12);
  if (c.fixed) svm_map(values, CL_MAP_WRITE, 12);
  values[2] = 1;  // <- svm-unmapped-access: writes 8 12
  if (c.fixed) svm_unmap(values);
  finish_and_free(values);
}

static void write_after_unmap(void) {
  int* values = allocate(kBytes);
  svm_map(values, CL_MAP_WRITE, kBytes);
  if (!c.fixed) svm_unmap(values);
  values[0] = 1;  // <- svm-unmapped-access: writes clEnqueueSVMUnmap
  if (c.fixed) svm_unmap(values);
  finish_and_free(values);
}

static void map_too_little(void) {
  int* values = allocate(kBytes);
  svm_map(values, CL_MAP_WRITE, c.fixed ? kBytes : kCount);
  for (int i = 0; i < kCount; i++) values[i] = i;  // <- svm-unmapped-access: writes 4096 16384
  sink = values[c.fixed ? kCount - 1 : kCount];    // <- map-access-violation: reads past 16384
  svm_unmap(values);
  finish_and_free(values);
}

static void use_results(void) {
  cl_kernel twice = doubling_kernel();
  int *in = allocate(kBytes), *out = allocate(kBytes), seven = 7;
  OK(clEnqueueSVMMemFill(c.queue, in, &seven, sizeof seven, kBytes, 0, NULL, NULL));
  OK(clSetKernelArgSVMPointer(twice, 0, in));
  OK(clSetKernelArgSVMPointer(twice, 1, out));
  launch(twice);
  if (c.fixed) svm_map(out, CL_MAP_READ, kBytes);
  REQUIRE(out[1] == 14 || !c.fixed);  // <- svm-unmapped-access: reads 4
  if (c.fixed) svm_unmap(out);

  svm_map(in, c.fixed ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ, kBytes);
  in[0]++;  // <- map-access-violation: writes CL_MAP_READ
  svm_unmap(in);

  cl_mem view = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, out);
  int* values = map(view, CL_MAP_READ, 0, kBytes);
  REQUIRE(values[kCount - 1] == 14);
  unmap(view, values);
  finish_and_release(view);
  OK(clReleaseKernel(twice));
  clSVMFree(c.context, in);
  clSVMFree(c.context, out);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(c.device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  if (svm == 0) return CASE_SKIP;
  fill_without_map();
  write_after_unmap();
  map_too_little();
  use_results();
  return case_close(&c);
}
