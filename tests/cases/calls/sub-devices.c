// Wrong partitions, and sub-devices that are used outside their context, after their release, or never released.
// expect: marked
// mode: api
// not-on: Intel, which cannot give a sub-device all the compute units
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  const cl_device_partition_property units = device_number(CL_DEVICE_MAX_COMPUTE_UNITS);
  SKIP_UNLESS(units >= 2 && device_number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2);
  cl_uint count = 0;
  const cl_device_partition_property equal[] = {CL_DEVICE_PARTITION_EQUALLY, units + PICK(0, 1), 0};
  // <- invalid-argument: CL_DEVICE_PARTITION_EQUALLY
  TRY(clCreateSubDevices(c.device, equal, 0, NULL, &count));
  const cl_device_partition_property greedy[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, units - PICK(1, 0), 0, 0};
  // <- invalid-argument: CL_INVALID_DEVICE_PARTITION_COUNT
  TRY(clCreateSubDevices(c.device, greedy, 0, NULL, &count));

  const cl_device_partition_property two[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  cl_device_id parts[2];
  // <- object-leak: device clReleaseDevice
  OK(clCreateSubDevices(c.device, two, 2, parts, NULL));
  cl_context context = clCreateContext(NULL, 1, &parts[0], NULL, NULL, NULL);
  // <- context-mismatch: device #3 context #2
  MAKE(clCreateCommandQueue(context, parts[PICK(0, 1)], 0, NULL));
  cl_device_id listed;
  OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof listed, &listed, NULL));
  MAKE(clCreateCommandQueue(context, listed, 0, NULL));
  RELEASE(context);

  if (c.fixed) OK(clRetainDevice(parts[0]));
  RELEASE(parts[0]);
  // <- use-after-release: device #2
  TRY(clReleaseDevice(parts[0]));
  if (c.fixed) RELEASE(parts[1]);
  RELEASE(c.device); /* A root device is not counted. */
  return case_close(&c);
}
