// A loop is correct for a hundred rounds, which warms every shortcut for repeated calls, and only then goes wrong.
// expect: marked
// mode: default
#include "marked.h"

enum { kItems = 16, kRounds = 100 };

static cl_kernel kernel;

static cl_int set_buffer(cl_mem buffer) { return clSetKernelArg(kernel, 0, sizeof buffer, &buffer); }

static cl_int set_first(const void* value) { return clSetKernelArg(kernel, 1, sizeof(cl_int), value); }

static cl_int count_into(cl_mem buffer, cl_int first) {
  OK(set_buffer(buffer));
  OK(set_first(&first));
  return launch(kernel, kItems);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  kernel = case_kernel(&c, kCountSource, "count", "");
  cl_mem buffers[] = {new_buffer(0, kItems * sizeof(cl_int)), new_buffer(0, kItems * sizeof(cl_int))};
  for (cl_int round = 0; round < kRounds; round++) OK(count_into(buffers[round / 3 % 2], round));

  // The stack differs from the loop's in this line alone.
  cl_mem small = new_buffer(0, PICK(kItems, kItems - 1) * sizeof(cl_int));
  TRY(count_into(small, kRounds));  // <- kernel-out-of-bounds: 60
  cl_int last = 0;
  OK(clEnqueueReadBuffer(c.queue, small, CL_TRUE, sizeof last, sizeof last, &last, 0, NULL, NULL));
  REQUIRE(last == kRounds + 1);

  const cl_float real = 2.0f * kRounds;
  TRY(set_first(PICK((const void*)&last, (const void*)&real)));  // <- kernel-arg-mismatch: 200

  cl_context other = new_context();
  cl_mem foreign = clCreateBuffer(PICK(c.context, other), CL_MEM_READ_WRITE, kItems, NULL, &status);
  TRY(set_buffer(foreign));  // <- context-mismatch

  OK(set_buffer(small));
  OK(set_buffer(small));
  if (!c.fixed) RELEASE(small);
  TRY(set_buffer(small));  // <- use-after-release

  if (c.fixed) RELEASE(small);
  RELEASE(foreign);
  RELEASE(other);
  RELEASE(buffers[0]);
  RELEASE(buffers[1]);
  RELEASE(kernel);
  return case_close(&c);
}
