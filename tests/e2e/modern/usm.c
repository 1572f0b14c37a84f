/* Unified shared memory and buffers with a device address. */
#define _GNU_SOURCE
#include "extension_scenes.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

static clDeviceMemAllocINTEL_fn device_alloc;
static clSharedMemAllocINTEL_fn shared_alloc;
static clHostMemAllocINTEL_fn host_alloc;
static clMemFreeINTEL_fn free_now, free_blocking;
static clSetKernelArgMemPointerINTEL_fn set_pointer;
static clEnqueueMemcpyINTEL_fn copy;
static clEnqueueMemFillINTEL_fn fill_usm;

static const cl_int kZero = 0;
static const cl_bool kYes = CL_TRUE;
static cl_int host[N + 1];

static cl_int* on_device(void) { return device_alloc(c.context, c.device, NULL, BYTES, 0, NULL); }
static void* shared(void) { return shared_alloc(c.context, c.device, NULL, BYTES, 0, NULL); }
#define RUN(kernel, items) clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &(size_t){items}, NULL, 0, NULL, NULL)

static void overruns(void) {
  cl_int* out = on_device();
  cl_int* at = host_alloc(c.context, NULL, BYTES, 0, NULL);
  cl_kernel count = kernel_named("count"), scatter = kernel_named("scatter");
  OK(set_pointer(count, 0, out + 1));
  OK(clSetKernelArg(count, 1, sizeof kZero, &kZero));
  OK(RUN(count, PICK(N - 1, N)));  // <- kernel-out-of-bounds: USM
  OK(fill_usm(c.queue, out, &kZero, sizeof kZero, sizeof kZero, 0, NULL, NULL));

  for (int i = 0; i < N; i++) at[i] = i;
  at[0] = PICK(0, -1);
  OK(set_pointer(scatter, 0, out));
  OK(set_pointer(scatter, 1, at));
  OK(RUN(scatter, N));  // <- kernel-out-of-bounds: scatter
  OK(copy(c.queue, CL_TRUE, host, out, BYTES, 0, NULL, NULL));
  REQUIRE(host[N - 1] == N - 2 + 7);
  OK(free_now(c.context, out));
  OK(free_now(c.context, at));
  RELEASE(count);
  RELEASE(scatter);
}

static void transfers(void) {
  cl_int* data = device_alloc(c.context, c.device, NULL, BYTES - 8, 0, NULL);
  if (!c.fixed) copy(c.queue, CL_TRUE, host, data, 8, 0, NULL, NULL);             // <- uninitialized-read: USM
  copy(c.queue, CL_TRUE, data, host, PICK(BYTES - 8, BYTES - 4), 0, NULL, NULL);  // <- svm-invalid-pointer: 4 bytes
  fill_usm(c.queue, data, &kZero, PICK(4, 3), 12, 0, NULL, NULL);                 // <- invalid-argument: pattern_size
  copy(c.queue, CL_TRUE, data + PICK(2, 1), data, 8, 0, NULL, NULL);              // <- transfer-out-of-bounds: overlap
  OK(free_blocking(c.context, data));
}

static void frees(void) {
  cl_int* data = on_device();
  if (!c.fixed) free_now(c.context, data + 1);  // <- svm-invalid-pointer: clDeviceMemAllocINTEL
  host[0] = 1;
  cl_int* result = host_alloc(c.context, NULL, BYTES, 0, NULL);
  result[0] = 0;
  OK(copy(c.queue, CL_TRUE, data, host, BYTES, 0, NULL, NULL));
  OK(copy(c.queue, CL_FALSE, result, data, sizeof(cl_int), 0, NULL, NULL));
  // The wrong variant must survive its free, so it waits for the copy in a way that OpenCL does not count.
  OK(clFlush(c.queue));
  while (!c.fixed && *(volatile cl_int*)result == 0) continue;
  OK(PICK(free_blocking, free_now)(c.context, data));  // <- svm-free-in-use: clMemBlockingFreeINTEL
  if (!c.fixed) free_blocking(c.context, data);        // <- svm-invalid-pointer: freed
  OK(free_blocking(c.context, result));

  // A dangling pointer may be set, as long as the kernel does not follow it.
  cl_kernel kernel = kernel_named(PICK("ignore", "count"));
  data = on_device();
  if (!c.fixed) OK(set_pointer(kernel, 0, data));
  OK(free_blocking(c.context, data));
  // Version 1.0.0 of the extension refuses it.
  if (c.fixed && set_pointer(kernel, 0, data) != CL_SUCCESS) OK(set_pointer(kernel, 0, NULL));
  if (!c.fixed) OK(clSetKernelArg(kernel, 1, sizeof kZero, &kZero));
  RUN(kernel, N);  // <- svm-invalid-pointer: count freed
  OK(clFinish(c.queue));
  RELEASE(kernel);
}

static void indirect_access(void) {
  cl_ulong* table = shared();
  // Where kernels may use any host memory, a stored pointer is caught only by an access that starts in its allocation.
  cl_int* target = device_alloc(c.context, c.device, NULL, PICK(BYTES, BYTES - 2), 0, NULL);
  cl_kernel follow = kernel_named("follow");
  table[0] = (cl_ulong)target;
  OK(set_pointer(follow, 0, table));
  OK(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof kYes, &kYes));
  if (!c.fixed) OK(RUN(follow, 1));  // <- svm-undeclared-pointer: CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
  OK(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof kYes, &kYes));
  OK(RUN(follow, N));  // <- kernel-out-of-bounds: follow
  OK(copy(c.queue, CL_TRUE, host, target, BYTES - 4, 0, NULL, NULL));
  REQUIRE(host[N - 2] == 5);
  OK(free_blocking(c.context, target));
  if (!c.fixed) OK(RUN(follow, 1));  // <- svm-invalid-pointer: follow freed
  OK(clFinish(c.queue));
  OK(free_blocking(c.context, table));
  RELEASE(follow);
}

static void undeclared_by_sycl(void) {
  cl_device_svm_capabilities svm = 0;
  OK(clGetDeviceInfo(c.device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL));
  if (!(svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) return;
  const char* source = "kernel void _ZTS6Follow(global ulong* table) { *(global int*)table[0] = 5; }";
  cl_kernel follow = case_kernel(&c, source, "_ZTS6Follow", "");
  cl_ulong* table = shared();
  cl_int* target = shared();
  table[0] = (cl_ulong)target;
  OK(set_pointer(follow, 0, table));
  OK(RUN(follow, 1));
  OK(clFinish(c.queue));
  REQUIRE(*target == 5);
  OK(free_blocking(c.context, target));
  OK(free_blocking(c.context, table));
  RELEASE(follow);
}

static void device_addresses(void) {
  enum { PRIVATE_ADDRESS = 0x5000, DEVICE_ADDRESS = 0x5001, DEVICE_POINTERS = 0x5002 };
  cl_int (*set_address)(cl_kernel, cl_uint, cl_ulong);
  LOOK_UP(set_address, "clSetKernelArgDevicePointerEXT");
  const cl_mem_properties properties[] = {PRIVATE_ADDRESS, CL_TRUE, 0};
  cl_mem buffer = clCreateBufferWithProperties(c.context, properties, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
  cl_ulong* address = shared();
  OK(clGetMemObjectInfo(buffer, DEVICE_ADDRESS, sizeof *address, address, NULL));
  cl_kernel count = kernel_named("count"), follow = kernel_named("follow");
  OK(set_pointer(follow, 0, address));
  if (!c.fixed) OK(RUN(follow, 1));  // <- svm-undeclared-pointer: CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT
  OK(clSetKernelExecInfo(follow, DEVICE_POINTERS, sizeof *address, address));
  OK(RUN(follow, N));
  OK(set_address(count, 0, *address + 8));
  OK(clSetKernelArg(count, 1, sizeof kZero, &kZero));
  OK(RUN(count, PICK(N - 2, N - 1)));  // <- kernel-out-of-bounds: count
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, BYTES - 4, host, 0, NULL, NULL));
  REQUIRE(host[1] == 5 && host[N - 2] == N - 4);
  OK(free_blocking(c.context, address));
  RELEASE(count);
  RELEASE(follow);
  RELEASE(buffer);
}

static void buffer_with_properties(void) {
  clCreateBufferWithPropertiesINTEL_fn create;
  LOOK_UP(create, "clCreateBufferWithPropertiesINTEL");
  cl_int* source = calloc(1, PICK(BYTES, BYTES - 4));
  cl_mem buffer = create(c.context, NULL, CL_MEM_COPY_HOST_PTR, BYTES, source, NULL);  // <- host-ptr-too-small
  RELEASE(buffer);
  free(source);
}

static void suggested_size(void) {
  clGetKernelSuggestedLocalWorkSizeKHR_fn suggest;
  LOOK_UP(suggest, "clGetKernelSuggestedLocalWorkSizeKHR");
  cl_kernel kernel = kernel_named("ignore");
  size_t global = N, local = 0;
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
  TRY(suggest(c.queue, kernel, PICK(1, 0), NULL, &global, &local));  // <- invalid-argument: work_dim
  REQUIRE(!c.fixed || local > 0);

  cl_version version = 0;
  OK(clGetPlatformInfo(c.platform, CL_PLATFORM_NUMERIC_VERSION, sizeof version, &version, NULL));
  clGetKernelSuggestedLocalWorkSizeKHR_fn in_core = dlsym(RTLD_DEFAULT, "clGetKernelSuggestedLocalWorkSize");
  if (c.fixed && in_core != NULL && version >= CL_MAKE_VERSION(3, 1, 0)) {
    size_t same = 0;
    OK(in_core(c.queue, kernel, 1, NULL, &global, &same));
    REQUIRE(same == local);
  }
  RELEASE(kernel);
}

#define SCENE_WITH(function, scene) \
  (clGetExtensionFunctionAddressForPlatform(c.platform, function) != NULL ? scene() : (void)puts("skipped " #scene))

int main(int argc, char** argv) {
  open_scenes(argc, argv);
  LOOK_UP(device_alloc, "clDeviceMemAllocINTEL");
  LOOK_UP(shared_alloc, "clSharedMemAllocINTEL");
  LOOK_UP(host_alloc, "clHostMemAllocINTEL");
  LOOK_UP(free_now, "clMemFreeINTEL");
  LOOK_UP(free_blocking, "clMemBlockingFreeINTEL");
  LOOK_UP(set_pointer, "clSetKernelArgMemPointerINTEL");
  LOOK_UP(copy, "clEnqueueMemcpyINTEL");
  LOOK_UP(fill_usm, "clEnqueueMemFillINTEL");
  overruns();
  transfers();
  frees();
  indirect_access();
  undeclared_by_sycl();
  SCENE_WITH("clSetKernelArgDevicePointerEXT", device_addresses);
  SCENE_WITH("clCreateBufferWithPropertiesINTEL", buffer_with_properties);
  SCENE_WITH("clGetKernelSuggestedLocalWorkSizeKHR", suggested_size);
  return close_scenes();
}
