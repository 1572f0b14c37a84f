// Launches with a range, or with local or constant memory, that the device or the kernel does not allow.
// expect: marked
// mode: api
// not-on: NVIDIA, which cannot build a kernel without parameters under -cl-kernel-arg-info
#include "marked.h"

static const char* const kSource =
    "__kernel void plain(void) {}\n"
    "__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eights(void) {}\n"
    "__kernel void tile(__local int *scratch, __constant int *table) { scratch[0] = table[0]; }\n";

static cl_int run(cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
                  const size_t* local) {
  return clEnqueueNDRangeKernel(c.queue, kernel, dimensions, offset, global, local, 0, NULL, NULL);
}

static void ranges(cl_kernel plain, cl_kernel eights) {
  const size_t eight[4] = {8, 1, 1, 1}, sixty_four[4] = {64, 1, 1, 1}, sixty[1] = {60}, zero[1] = {0};
  // <- invalid-work-size: work_dim 0
  TRY(run(plain, PICK(1, 0), NULL, sixty_four, eight));
  // <- invalid-work-size: work_dim 4
  TRY(run(plain, PICK(3, 4), NULL, sixty_four, eight));
  // <- invalid-work-size: 60 8 64
  TRY(run(plain, 1, NULL, PICK(sixty_four, sixty), eight));
  // <- invalid-work-size: work-groups
  TRY(run(plain, 1, NULL, PICK(sixty_four, eight), PICK(eight, sixty_four)));
  // <- invalid-work-size: local 0 NULL
  TRY(run(plain, 1, NULL, sixty_four, PICK(eight, zero)));
  const size_t square[2] = {128, 128};
  // <- invalid-work-size: 16384 CL_DEVICE_MAX_WORK_GROUP_SIZE
  TRY(run(plain, 2, NULL, square, PICK(eight, square)));
  const size_t offset[1] = {PICK(0, (size_t)-1)};
  // <- invalid-work-size: CL_INVALID_GLOBAL_OFFSET
  TRY(run(plain, 1, offset, sixty_four, eight));

  // <- invalid-work-size: eights 64 8 reqd_work_group_size
  TRY(run(eights, 1, NULL, sixty_four, PICK(eight, sixty_four)));
  // <- invalid-work-size: eights 60 8
  if (!c.fixed) run(eights, 1, NULL, sixty, NULL);
  // <- invalid-work-size: eights requires
  if (!c.fixed) clEnqueueTask(c.queue, eights, 0, NULL, NULL);
}

/* The first launch lacks an argument too, which keeps it from a driver that would abort. */
static void memory(cl_kernel tile) {
  const size_t local_limit = device_number(CL_DEVICE_LOCAL_MEM_SIZE);
  const size_t constant_limit = device_number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  cl_mem table = case_buffer(&c, CL_MEM_READ_ONLY, constant_limit + PICK(0, 4), NULL);
  OK(clSetKernelArg(tile, 0, PICK(4, 2 * local_limit), NULL));
  // <- invalid-work-size: CL_DEVICE_LOCAL_MEM_SIZE argument 0
  if (!c.fixed) launch(tile, 1);  // <- kernel-arg-unset: tile argument 1
  OK(clSetKernelArg(tile, 0, 4, NULL));
  OK(clSetKernelArg(tile, 1, sizeof table, &table));
  // <- invalid-work-size: CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE argument 1
  TRY(launch(tile, 1));
  OK(clFinish(c.queue));
  RELEASE(table);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_program program = built_program(kSource, "-cl-kernel-arg-info");
  cl_kernel plain = new_kernel(program, "plain"), eights = new_kernel(program, "eights"),
            tile = new_kernel(program, "tile");
  ranges(plain, eights);
  memory(tile);
  RELEASE(tile);
  RELEASE(eights);
  RELEASE(plain);
  RELEASE(program);
  return case_close(&c);
}
