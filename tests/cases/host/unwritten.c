// The host passes on bytes that it never wrote, and a kernel consumes them.
// expect: marked
// mode: deep
// needs: preload
#include "host.h"

static cl_kernel twice;
static cl_mem out;

static void consume(cl_mem in) {
  launch_on(twice, in, out);
  finish_and_release(in);
}

static int* filled_up_to(int* values, int count) {
  for (int i = 0; i < (c.fixed ? kCount : count); i++) values[i] = 0;
  return values;
}

static cl_mem mapped_and_filled_up_to(cl_mem buffer, cl_map_flags flags, int count) {
  unmap(buffer, filled_up_to(map(buffer, flags, 0, kBytes), count));
  return buffer;
}

static cl_mem uploaded(cl_bool blocking, int* values) {
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
  upload(buffer, blocking, kBytes, values);
  return buffer;
}

int main(int argc, char** argv) {
  int *early = malloc(kBytes), *late, *relay;
  c = case_open(argc, argv);
  twice = doubling_kernel();
  out = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
  late = malloc(kBytes);

  // <- uninitialized-read: twice clCreateBuffer
  consume(case_buffer(&c, CL_MEM_COPY_HOST_PTR, kBytes, filled_up_to(early, 0)));
  // <- uninitialized-read: 4096 16384 clEnqueueWriteBuffer
  consume(uploaded(CL_FALSE, filled_up_to(late, kCount / 4)));
  // <- uninitialized-read: 16380 16384
  consume(uploaded(CL_TRUE, filled_up_to(late, kCount - 1)));
  // <- uninitialized-read: 12288 16384
  consume(uploaded(CL_TRUE, filled_up_to(realloc(counting(kCount * 3 / 4), kBytes), 0)));
  // <- uninitialized-read: 8192 16384 clEnqueueMapBuffer
  consume(mapped_and_filled_up_to(case_buffer(&c, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL), CL_MAP_WRITE, kCount / 2));
  // <- uninitialized-read: 40 16384
  consume(mapped_and_filled_up_to(counting_buffer(kCount), CL_MAP_WRITE_INVALIDATE_REGION, 10));

  /* Without CL_MAP_WRITE_INVALIDATE_REGION the old contents stay, and a download fills memory as the host does. */
  consume(mapped_and_filled_up_to(counting_buffer(kCount), CL_MAP_WRITE, 10));
  relay = malloc(kBytes);
  download(out, CL_FALSE, kBytes, relay);
  consume(uploaded(CL_FALSE, relay));
  consume(uploaded(CL_TRUE, calloc(kCount, sizeof(int))));

  finish_and_release(out);
  OK(clReleaseKernel(twice));
  return case_close(&c);
}
