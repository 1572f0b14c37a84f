/* random_calls SEED STEPS: makes random calls, a fifth of whose handles are stale, NULL, garbage or of another type.
 * A call must fail exactly when it has such a handle, and so must leave the contents of buffers as a model says. */
#include <stdint.h>
#include <sys/mman.h>

#include "case.h"
#include "kernels.h"

enum { QUEUE, BUFFER, KERNEL, EVENT, TYPES };
enum { SLOTS = 4, STALE_KEPT = 64, COUNT = 64, BYTES = COUNT * sizeof(cl_uint) };

static Case c;
static cl_program program;
static unsigned seed;
static void* live[TYPES][SLOTS];
static void* stale[STALE_KEPT];
static cl_uint contents[SLOTS][COUNT];
static void* unreadable;
static int spoiled; /* whether the call being put together has a bad handle */

static int below(int limit) { return rand_r(&seed) % limit; }

static int is_live(void* handle) {
  for (int i = 0; i < TYPES * SLOTS; i++) {
    if (live[i / SLOTS][i % SLOTS] == handle) return 1;
  }
  return 0;
}

static void* bad_handle(int type) {
  static uintptr_t zeros[64];
  void* old = stale[below(STALE_KEPT)];
  void* choices[] = {is_live(old) ? NULL : old, /* drivers reuse addresses */
                     live[(type + 1 + below(TYPES - 1)) % TYPES][below(SLOTS)],
                     (char*)live[type][0] + 1,
                     &live[type][0],
                     (void*)(uintptr_t)(1 + below(1000)),
                     (void*)UINTPTR_MAX,
                     unreadable,
                     zeros,
                     NULL};
  return choices[below(3) ? below(sizeof choices / sizeof *choices) : 0];
}

static void* handle(int type, int slot) {
  if (below(5)) return live[type][slot];
  spoiled = 1;
  return bad_handle(type);
}

static void* any(int type) { return handle(type, below(SLOTS)); }

static int succeeded(cl_int status) {
  REQUIRE((status != CL_SUCCESS) == spoiled);
  spoiled = 0;
  return status == CL_SUCCESS;
}

static void* create(int type, int slot) {
  if (type == QUEUE) return clCreateCommandQueue(c.context, c.device, 0, NULL);
  if (type == KERNEL) return clCreateKernel(program, "advance", NULL);
  if (type == BUFFER) return case_buffer(&c, CL_MEM_COPY_HOST_PTR, BYTES, contents[slot]);
  cl_event event = clCreateUserEvent(c.context, NULL);
  OK(clSetUserEventStatus(event, CL_COMPLETE));
  return event;
}

static cl_int retain(int type, void* object) {
  if (type == QUEUE) return clRetainCommandQueue(object);
  if (type == KERNEL) return clRetainKernel(object);
  return type == BUFFER ? clRetainMemObject(object) : clRetainEvent(object);
}

static cl_int release(int type, void* object) {
  if (type == QUEUE) return clReleaseCommandQueue(object);
  if (type == KERNEL) return clReleaseKernel(object);
  return type == BUFFER ? clReleaseMemObject(object) : clReleaseEvent(object);
}

static void replace(void) {
  int type = below(TYPES), slot = below(SLOTS);
  /* It is made first, since some drivers would give it the very address that was released. */
  void* fresh = create(type, slot);
  REQUIRE(fresh);
  void* chosen = handle(type, slot);
  if (!succeeded(release(type, chosen == fresh ? NULL : chosen))) {
    OK(release(type, fresh));
    return;
  }
  void* released = live[type][slot];
  live[type][slot] = fresh;
  stale[below(STALE_KEPT)] = released;
}

static void retain_and_release(void) {
  int type = below(TYPES);
  void* object = any(type);
  if (succeeded(retain(type, object))) OK(release(type, object));
}

static void query(void) {
  size_t size;
  succeeded(clGetMemObjectInfo(any(BUFFER), CL_MEM_SIZE, 0, NULL, &size));
  succeeded(clGetEventInfo(any(EVENT), CL_EVENT_COMMAND_EXECUTION_STATUS, 0, NULL, &size));
  succeeded(clGetKernelWorkGroupInfo(any(KERNEL), c.device, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, &size));
  succeeded(clGetCommandQueueInfo(any(QUEUE), CL_QUEUE_CONTEXT, 0, NULL, &size));
}

static void wait_for_work(void) {
  cl_event events[] = {any(EVENT), any(EVENT)};
  succeeded(clWaitForEvents(2, events));
  succeeded(clFinish(any(QUEUE)));
}

static void read_back(void) {
  cl_uint copy[COUNT];
  int slot = below(SLOTS);
  cl_command_queue queue = any(QUEUE);
  cl_event after = any(EVENT);
  if (succeeded(clEnqueueReadBuffer(queue, handle(BUFFER, slot), CL_TRUE, 0, BYTES, copy, 1, &after, NULL))) {
    REQUIRE(memcmp(copy, contents[slot], BYTES) == 0);
  }
}

static void copy_buffer(void) {
  int from = below(SLOTS), to = (from + 1) % SLOTS;
  cl_command_queue queue = any(QUEUE);
  cl_mem source = handle(BUFFER, from), target = handle(BUFFER, to);
  if (!succeeded(clEnqueueCopyBuffer(queue, source, target, 0, 0, BYTES, 0, NULL, NULL))) return;
  OK(clFinish(queue));
  memcpy(contents[to], contents[from], BYTES);
}

static void change_through_mapping(void) {
  cl_int status;
  int slot = below(SLOTS);
  cl_command_queue queue = any(QUEUE);
  cl_mem buffer = handle(BUFFER, slot);
  cl_uint* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &status);
  if (!succeeded(status)) return;
  mapped[0] = contents[slot][0] = below(1000);
  while (!succeeded(clEnqueueUnmapMemObject(queue, handle(BUFFER, slot), mapped, 0, NULL, NULL))) continue;
  OK(clFinish(queue));
}

static void launch(void) {
  size_t items = COUNT, group = 8;
  int slot = below(SLOTS), kernel = below(SLOTS);
  cl_uint by = below(1000);
  cl_mem buffer = handle(BUFFER, slot);
  if (!buffer) buffer = unreadable; /* NULL is a legal argument */
  if (!succeeded(clSetKernelArg(handle(KERNEL, kernel), 0, sizeof buffer, &buffer))) return;
  if (!succeeded(clSetKernelArg(handle(KERNEL, kernel), 1, sizeof by, &by))) return;
  cl_command_queue queue = any(QUEUE);
  cl_event after = any(EVENT);
  if (!succeeded(clEnqueueNDRangeKernel(queue, handle(KERNEL, kernel), 1, NULL, &items, &group, 1, &after, NULL))) {
    return;
  }
  OK(clFinish(queue));
  for (int i = 0; i < COUNT; i++) contents[slot][i] += by * i;
}

int main(int argc, char** argv) {
  static void (*const actions[])(void) = {replace,   retain_and_release,     query,       wait_for_work,
                                          read_back, change_through_mapping, copy_buffer, launch};
  seed = atoi(argv[1]);
  unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  c = case_open(argc, argv);
  program = clCreateProgramWithSource(c.context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  for (int i = 0; i < TYPES * SLOTS; i++) REQUIRE(live[i / SLOTS][i % SLOTS] = create(i / SLOTS, i % SLOTS));

  for (int steps = atoi(argv[2]); steps > 0; steps--) actions[below(sizeof actions / sizeof *actions)]();

  for (int i = 0; i < TYPES * SLOTS; i++) OK(release(i / SLOTS, live[i / SLOTS][i % SLOTS]));
  OK(clReleaseProgram(program));
  return case_close(&c);
}
