/* Command buffers, in whichever version the driver has. */
#include "extension_scenes.h"

typedef void* Commands;
static Commands (*create)(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*);
static cl_int (*finalize)(Commands), (*release)(Commands);
static cl_int (*enqueue)(cl_uint, cl_command_queue*, Commands, cl_uint, const cl_event*, cl_event*);
static cl_int (*record_launch)(Commands, cl_command_queue, const cl_ulong*, cl_kernel, cl_uint, const size_t*,
                               const size_t*, const size_t*, cl_uint, const cl_uint*, cl_uint*, void**);

/* These are called without a prototype, so their arguments need exact types. */
static cl_int (*record_fill)(), (*record_copy)(), (*record_barrier)();
static int has_properties;
#define RECORD(function, commands, ...) \
  (has_properties ? function(commands, NULL, NULL, __VA_ARGS__, NULL) : function(commands, NULL, __VA_ARGS__, NULL))
#define LAUNCH(commands, kernel, items, waits, wait_list) \
  record_launch(commands, NULL, NULL, kernel, 1, NULL, &(size_t){items}, NULL, waits, wait_list, NULL, NULL)

enum {
  COMMAND_BUFFER_TYPE = 0x12A8,
  FLAGS = 0x1293,
  MUTABLE = 2,
  ARGUMENTS = 8,
  CAPABILITIES = 0x12B0,
  UPDATABLE = 0x12B1
};
static const size_t kStart = 0, kBytes = BYTES;
static cl_int host[N];

static cl_mem empty_buffer(void) { return case_buffer(&c, CL_MEM_READ_WRITE, BYTES, NULL); }
static void download(cl_mem buffer) {
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
}

static cl_kernel counter(cl_mem out, cl_int first) {
  cl_kernel kernel = kernel_named("count");
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  return kernel;
}

static void proven(void) {
  cl_mem out = empty_buffer(), copied = empty_buffer();
  cl_kernel count = counter(out, 100);
  Commands commands = create(1, &c.queue, NULL, NULL);
  OK(LAUNCH(commands, count, PICK(N, N + 1), 0, NULL));  // <- kernel-out-of-bounds: count
  if (!c.fixed)
    RECORD(record_copy, commands, out, copied, (size_t)4, kStart, kBytes, 0, NULL, NULL);  // <- transfer-out-of-bounds
  cl_kernel unset = kernel_named("ignore");
  if (!c.fixed) LAUNCH(commands, unset, N, 0, NULL);  // <- kernel-arg-unset
  RELEASE(unset);
  OK(RECORD(record_copy, commands, out, copied, kStart, kStart, kBytes, 0, NULL, NULL));
  OK(finalize(commands));
  OK(enqueue(0, NULL, commands, 0, NULL, NULL));
  download(copied);
  REQUIRE(host[N - 1] == 100 + N - 1);
  OK(release(commands));
  RELEASE(count);
  RELEASE(out);
  RELEASE(copied);
}

/* The kernel and its input are released, and the pattern changed, before the buffer runs. */
static void with_a_twin(void) {
  cl_mem out = empty_buffer(), at = empty_buffer();
  cl_kernel count = counter(at, PICK(0, 1)), scatter = kernel_named("scatter");
  OK(clSetKernelArg(scatter, 0, sizeof out, &out));
  OK(clSetKernelArg(scatter, 1, sizeof at, &at));
  cl_int pattern = 3;
  Commands commands = create(1, &c.queue, NULL, NULL);
  OK(RECORD(record_fill, commands, out, &pattern, sizeof pattern, kStart, kBytes, 0, NULL, NULL));
  OK(LAUNCH(commands, count, N, 0, NULL));
  OK(LAUNCH(commands, scatter, N, 0, NULL));  // <- kernel-out-of-bounds: scatter
  pattern = 1000;
  OK(clSetKernelArg(count, 1, sizeof pattern, &pattern));
  RELEASE(count);
  RELEASE(scatter);
  RELEASE(at);
  REQUIRE(enqueue(0, NULL, commands, 0, NULL, NULL) == CL_INVALID_OPERATION);
  OK(finalize(commands));

  for (int round = 0; round < 2; round++) {
    cl_event gate = clCreateUserEvent(c.context, NULL), done;
    cl_command_type type = 0;
    OK(enqueue(0, NULL, commands, 1, &gate, &done));
    OK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    REQUIRE(type == COMMAND_BUFFER_TYPE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    download(out);
    REQUIRE(host[N - 1] == 10);
    RELEASE(done);
    RELEASE(gate);
  }
  OK(release(commands));
  RELEASE(out);
}

static void sync_points(void) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem out = empty_buffer(), copied = empty_buffer();
  cl_kernel count = counter(out, 1);
  const cl_int pattern = 0;
  cl_uint filled;
  Commands commands = create(1, &queue, NULL, NULL);
  OK(RECORD(record_fill, commands, out, &pattern, sizeof pattern, kStart, kBytes, 0, NULL, &filled));
  OK(LAUNCH(commands, count, N, PICK(1, 0), PICK(&filled, NULL)));  // <- queue-hazard: clCommandFillBufferKHR
  OK(RECORD(record_barrier, commands, 0, NULL, NULL));
  OK(RECORD(record_copy, commands, out, copied, kStart, kStart, kBytes, 0, NULL, NULL));
  OK(finalize(commands));
  cl_event done;
  OK(enqueue(0, NULL, commands, 0, NULL, &done));
  OK(clFlush(queue));
  // <- queue-hazard: clCommandCopyBufferKHR
  OK(clEnqueueReadBuffer(c.queue, copied, CL_TRUE, 0, BYTES, host, PICK(1, 0), PICK(&done, NULL), NULL));
  OK(clFinish(queue));
  OK(release(commands));
  RELEASE(done);
  RELEASE(count);
  RELEASE(out);
  RELEASE(copied);
  RELEASE(queue);
}

static void mutable_dispatch(void) {
  struct Argument {
    cl_uint index;
    size_t size;
    const void* value;
  };
  struct Config {
    void* command;
    cl_uint arguments, svm_arguments, exec_infos, work_dim;
    const struct Argument *argument_list, *svm_list, *exec_info_list;
    const size_t *offset, *global, *local;
  };
  cl_int (*update)(Commands, cl_uint, const cl_uint*, const void**);
  LOOK_UP(update, "clUpdateMutableCommandsKHR");
  cl_mem small = case_buffer(&c, CL_MEM_READ_WRITE, BYTES / 2, NULL), large = empty_buffer();
  const int can_set_arguments = (device_number(CAPABILITIES) & ARGUMENTS) != 0;
  cl_kernel count = counter(can_set_arguments ? small : large, 1);
  const size_t half = N / 2, all = PICK(N, N + 1), local = 1;
  const struct Argument argument = {0, sizeof large, &large};
  struct Config config = {.arguments = can_set_arguments,
                          .work_dim = 1,
                          .argument_list = can_set_arguments ? &argument : NULL,
                          .global = &all};
  Commands commands = create(1, &c.queue, (cl_ulong[]){FLAGS, MUTABLE, 0}, NULL);
  const cl_ulong fields[] = {UPDATABLE, device_number(CAPABILITIES), 0};
  // <- kernel-out-of-bounds: 256
  OK(record_launch(commands, NULL, fields, count, 1, NULL, &half, &local, 0, NULL, NULL, &config.command));
  OK(finalize(commands));
  OK(enqueue(0, NULL, commands, 0, NULL, NULL));
  OK(clFinish(c.queue));
  OK(update(commands, 1, (cl_uint[]){0}, (const void*[]){&config}));
  OK(enqueue(0, NULL, commands, 0, NULL, NULL));
  download(large);
  REQUIRE(host[N - 1] == N);
  OK(release(commands));
  RELEASE(count);
  RELEASE(small);
  RELEASE(large);
}

int main(int argc, char** argv) {
  open_scenes(argc, argv);
  if (version_of("cl_khr_command_buffer") == 0) return CASE_SKIP;
  has_properties = version_of("cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5);
  LOOK_UP(create, "clCreateCommandBufferKHR");
  LOOK_UP(finalize, "clFinalizeCommandBufferKHR");
  LOOK_UP(release, "clReleaseCommandBufferKHR");
  LOOK_UP(enqueue, "clEnqueueCommandBufferKHR");
  LOOK_UP(record_launch, "clCommandNDRangeKernelKHR");
  LOOK_UP(record_fill, "clCommandFillBufferKHR");
  LOOK_UP(record_copy, "clCommandCopyBufferKHR");
  LOOK_UP(record_barrier, "clCommandBarrierWithWaitListKHR");
  proven();
  with_a_twin();
  sync_points();
  if (version_of("cl_khr_command_buffer_mutable_dispatch") >= CL_MAKE_VERSION(0, 9, 2)) {
    mutable_dispatch();
  } else {
    puts("skipped mutable_dispatch");
  }
  return close_scenes();
}
