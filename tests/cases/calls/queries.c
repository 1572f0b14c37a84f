// Queries with a wrong name, or a size that suits neither the value nor its destination.
// expect: marked
// mode: api
// needs: preload
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  union {
    cl_uint narrow;
    cl_ulong wide;
  } number;
  // <- query-size-mismatch: CL_DEVICE_MAX_COMPUTE_UNITS 8 4
  TRY(clGetDeviceInfo(c.device, CL_DEVICE_MAX_COMPUTE_UNITS, PICK(4, 8), &number, NULL));
  // <- query-size-mismatch: CL_DEVICE_GLOBAL_MEM_SIZE 4 8
  TRY(clGetDeviceInfo(c.device, CL_DEVICE_GLOBAL_MEM_SIZE, PICK(8, 4), &number, NULL));
  // <- query-size-mismatch: CL_DEVICE_IMAGE_SUPPORT 1 cl_bool
  TRY(clGetDeviceInfo(c.device, CL_DEVICE_IMAGE_SUPPORT, PICK(4, 1), &number, NULL));

  char* text = malloc(1024);
  OK(clGetDeviceInfo(c.device, CL_DEVICE_TYPE, 1024, text, NULL)); /* One buffer may serve every query. */
  // <- query-size-mismatch: 1025 1024
  TRY(clGetDeviceInfo(c.device, CL_DEVICE_NAME, PICK(1024, 1025), text, NULL));
  // <- invalid-argument: CL_PLATFORM_VERSION 8
  TRY(clGetPlatformInfo(c.platform, CL_PLATFORM_VERSION, PICK(1024, sizeof text), text, NULL));
  // <- invalid-argument: CL_PLATFORM_NAME clGetPlatformInfo
  TRY(clGetDeviceInfo(c.device, PICK(CL_DEVICE_NAME, CL_PLATFORM_NAME), 1024, text, NULL));
  // <- invalid-argument: CL_DEVICE_MAX_WORK_ITEM_SIZES 24 12
  TRY(clGetDeviceInfo(c.device, CL_DEVICE_MAX_WORK_ITEM_SIZES, PICK(3 * sizeof(size_t), 3 * sizeof(int)), text, NULL));
  // <- invalid-argument: CL_QUEUE_SIZE host
  TRY(clGetCommandQueueInfo(c.queue, PICK(CL_QUEUE_REFERENCE_COUNT, CL_QUEUE_SIZE), 4, &number, NULL));

  enum { kBoardNameAmd = 0x4038 };
  clGetDeviceInfo(c.device, kBoardNameAmd, 1024, text, NULL); /* Trying a vendor's query is no mistake. */
  free(text);
  return case_close(&c);
}
