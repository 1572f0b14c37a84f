/* For programs that hold many mistakes. Such a program sets `c` first, and goes on whatever a wrong call returns. */
#ifndef MARKED_H
#define MARKED_H
#include "case.h"

static Case c;
static cl_int status;

#define PICK(right, wrong) (c.fixed ? (right) : (wrong))

/* A call that has to succeed only in the correct variant. */
#define TRY(call)                \
  do {                           \
    const cl_int tried = (call); \
    if (c.fixed) OK(tried);      \
  } while (0)

#define RELEASE(object)                           \
  OK(_Generic((object),                           \
         cl_device_id: clReleaseDevice,           \
         cl_context: clReleaseContext,            \
         cl_command_queue: clReleaseCommandQueue, \
         cl_mem: clReleaseMemObject,              \
         cl_sampler: clReleaseSampler,            \
         cl_program: clReleaseProgram,            \
         cl_kernel: clReleaseKernel,              \
         cl_event: clReleaseEvent)(object))

/* The same as TRY for a call that makes an object, which is released at once. */
#define MAKE(call)                        \
  do {                                    \
    const __typeof__(call) made = (call); \
    REQUIRE(made || !c.fixed);            \
    if (made) RELEASE(made);              \
  } while (0)

/* A wait list. It is malformed in the wrong variant, so that even a lax driver refuses a command that would crash it.
 */
#define KEEP_FROM_DEVICE PICK(0, 1), NULL

#define SKIP_UNLESS(condition) \
  do {                         \
    if (!(condition)) {        \
      case_close(&c);          \
      exit(CASE_SKIP);         \
    }                          \
  } while (0)

/* A number of any width. It is 0 when the device does not know the query. */
static inline cl_ulong device_number(cl_device_info name) {
  union {
    cl_uint narrow;
    cl_ulong wide;
  } value = {.wide = 0};
  size_t size = 0;
  if (clGetDeviceInfo(c.device, name, 0, NULL, &size) != CL_SUCCESS) return 0;
  OK(clGetDeviceInfo(c.device, name, size, &value, NULL));
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

static inline int has_extension(const char* name) {
  static char names[1 << 16];
  OK(clGetDeviceInfo(c.device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
  return strstr(names, name) != NULL;
}

static inline size_t sub_buffer_step(void) { return device_number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8; }

/* Filled with zeros. */
static inline cl_mem new_buffer(cl_mem_flags flags, size_t size) {
  void* zeros = calloc(size, 1);
  cl_mem buffer = case_buffer(&c, flags | CL_MEM_COPY_HOST_PTR, size, zeros);
  free(zeros);
  return buffer;
}

static inline cl_mem new_sub_buffer(cl_mem parent, size_t origin, size_t size) {
  const cl_buffer_region region = {origin, size};
  cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  OK(status);
  return part;
}

static const cl_image_format kRgba8 = {CL_RGBA, CL_UNSIGNED_INT8};

/* 2D, of kRgba8, filled with zeros. */
static inline cl_mem new_image(cl_mem_flags flags, size_t width, size_t height) {
  void* zeros = calloc(width * height, 4);
  cl_mem image = clCreateImage2D(c.context, flags | CL_MEM_COPY_HOST_PTR, &kRgba8, width, height, 0, zeros, &status);
  OK(status);
  free(zeros);
  return image;
}

static inline cl_context new_context(void) {
  cl_context context = clCreateContext(NULL, 1, &c.device, NULL, NULL, &status);
  OK(status);
  return context;
}

static inline cl_command_queue new_queue(cl_command_queue_properties flags) {
  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, flags, &status);
  OK(status);
  return queue;
}

static inline cl_event new_user_event(void) {
  cl_event event = clCreateUserEvent(c.context, &status);
  OK(status);
  return event;
}

static inline cl_program new_program(const char* source) {
  cl_program program = clCreateProgramWithSource(c.context, 1, &source, NULL, &status);
  OK(status);
  return program;
}

static inline cl_program built_program(const char* source, const char* options) {
  cl_program program = new_program(source);
  OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return program;
}

static inline cl_kernel new_kernel(cl_program program, const char* name) {
  cl_kernel kernel = clCreateKernel(program, name, &status);
  OK(status);
  return kernel;
}

/* Writes `size` bytes at `offset` without waiting. `after` and `event` may be NULL. */
static inline cl_int fill(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size, cl_event after,
                          cl_event* event) {
  static const cl_char kSeven = 7;
  return clEnqueueFillBuffer(queue, buffer, &kSeven, 1, offset, size, after != NULL, after ? &after : NULL, event);
}

static inline cl_int launch(cl_kernel kernel, size_t items) {
  return clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

/* One source for all programs that only need some kernel, so that the driver's cache serves them. */
static const char* const kCountSource =
    "__kernel void count(__global int *out, int first) { out[get_global_id(0)] = first + get_global_id(0); }\n"
    "__kernel void idle(void) {}\n";
#endif
