// Wrong flags, sizes and regions for new buffers and sub-buffers.
// expect: marked
// mode: api
#include "marked.h"

static char data[256];

static void buffers(void) {
  const size_t limit = device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  // <- invalid-argument: CL_MEM_READ_ONLY CL_MEM_WRITE_ONLY
  MAKE(clCreateBuffer(c.context, PICK(0, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), 64, NULL, NULL));
  // <- invalid-argument: CL_MEM_HOST_READ_ONLY CL_MEM_HOST_NO_ACCESS
  MAKE(clCreateBuffer(c.context, CL_MEM_HOST_READ_ONLY | PICK(0, CL_MEM_HOST_NO_ACCESS), 64, NULL, NULL));
  // <- invalid-argument: CL_MEM_USE_HOST_PTR CL_MEM_COPY_HOST_PTR
  MAKE(clCreateBuffer(c.context, CL_MEM_COPY_HOST_PTR | PICK(CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR), 64, data,
                      NULL));
  // <- invalid-argument: host_ptr NULL CL_INVALID_HOST_PTR
  MAKE(clCreateBuffer(c.context, CL_MEM_USE_HOST_PTR, 64, PICK(data, NULL), NULL));
  // <- invalid-argument: host_ptr CL_MEM_ALLOC_HOST_PTR
  MAKE(clCreateBuffer(c.context, CL_MEM_ALLOC_HOST_PTR, 64, PICK(NULL, data), NULL));
  // <- invalid-argument: size 0
  MAKE(clCreateBuffer(c.context, 0, PICK(1, 0), NULL, NULL));
  // <- invalid-argument: CL_DEVICE_MAX_MEM_ALLOC_SIZE
  MAKE(clCreateBuffer(c.context, 0, PICK(1, limit + 1), NULL, NULL));
  // <- invalid-argument: negative
  MAKE(clCreateBuffer(c.context, 0, PICK(4, -4), NULL, NULL));
  // <- invalid-argument: 0x10000
  MAKE(clCreateBuffer(c.context, PICK(CL_MEM_READ_WRITE, 65536), PICK(65536, CL_MEM_READ_WRITE), NULL, NULL));
  const cl_mem_properties properties[] = {PICK(0, CL_MEM_SIZE), 64, 0};
  // <- invalid-argument: CL_MEM_SIZE
  MAKE(clCreateBufferWithProperties(c.context, properties, 0, 64, NULL, NULL));
}

static cl_mem part_of(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
  const cl_buffer_region region = {origin, size};
  return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

static void sub_buffers(void) {
  const size_t step = sub_buffer_step();
  cl_mem whole = new_buffer(CL_MEM_READ_ONLY, 4 * step), half = new_sub_buffer(whole, 0, 2 * step);
  // <- invalid-argument: origin 4 CL_DEVICE_MEM_BASE_ADDR_ALIGN
  MAKE(part_of(whole, 0, PICK(step, 4), 4));
  // <- invalid-argument: inside
  MAKE(part_of(whole, 0, 3 * step, step + PICK(0, 1)));
  // <- invalid-argument: size 0
  MAKE(part_of(whole, 0, 0, PICK(1, 0)));
  // <- invalid-argument: CL_MEM_READ_WRITE CL_MEM_READ_ONLY
  MAKE(part_of(whole, PICK(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_READ_WRITE), 0, 4));
  // <- invalid-argument: CL_MEM_COPY_HOST_PTR inherit
  MAKE(part_of(whole, PICK(0, CL_MEM_COPY_HOST_PTR), 0, 4));
  // <- invalid-argument: sub-buffer #1
  MAKE(part_of(PICK(whole, half), 0, 0, 4));
  RELEASE(half);
  RELEASE(whole);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  buffers();
  sub_buffers();
  return case_close(&c);
}
