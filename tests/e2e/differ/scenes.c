/* Runs the scene that the first argument names. The second is a number that changes something in it. */
#include <pthread.h>
#include <semaphore.h>

#include "case.h"

static Case c;
static int variant;

static cl_kernel kernel_with(const char* source, cl_mem first, cl_mem second) {
  cl_kernel kernel = case_kernel(&c, source, "k", getenv("OPTIONS"));
  if (first) OK(clSetKernelArg(kernel, 0, sizeof first, &first));
  if (second) OK(clSetKernelArg(kernel, 1, sizeof second, &second));
  return kernel;
}

static void launch(cl_kernel kernel, size_t items) {
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static cl_mem zeros(size_t size) { return case_buffer(&c, CL_MEM_COPY_HOST_PTR, size, calloc(size, 1)); }
static cl_command_queue new_queue(int properties) {
  return clCreateCommandQueue(c.context, c.device, properties, NULL);
}

/* The kernels are the same in each variant, and only the build option -D V differs. */
static cl_kernel variant_kernel(const char* source, cl_mem first, cl_mem second) {
  char options[32];
  snprintf(options, sizeof options, "-D V=%d", variant);
  setenv("OPTIONS", options, 1);
  return kernel_with(source, first, second);
}

/* Padding, the tail of a buffer and an address differ with the variant, and none of it matters. */
static void noise(void) {
  struct {
    char tag;
    float mass;
  } bodies[32];
  memset(bodies, variant, sizeof bodies);
  for (int i = 0; i < 32; i++) bodies[i].tag = i, bodies[i].mass = i + (variant == 9 && i == 5);
  cl_mem in = case_buffer(&c, 0, sizeof bodies, NULL), out = case_buffer(&c, CL_MEM_HOST_NO_ACCESS, 4096, NULL);
  OK(clEnqueueWriteBuffer(c.queue, in, CL_TRUE, 0, sizeof bodies, bodies, 0, NULL, NULL));
  cl_kernel kernel = kernel_with(
      "typedef struct { char tag; float mass; } Body;"
      "kernel void k(global const Body* in, global Body* out, ulong cookie) {"
      "  out[in[get_global_id(0)].tag * 3] = in[get_global_id(0)]; }",
      in, out);
  void* cookie = (char*)bodies + variant;
  OK(clSetKernelArg(kernel, 2, sizeof cookie, &cookie));
  launch(kernel, 32);
  cl_mem_flags flags;
  OK(clGetMemObjectInfo(out, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
  REQUIRE(!(flags & CL_MEM_COPY_HOST_PTR));
}

static void unwritten(void) {
  launch(kernel_with("kernel void k(global float* sum) { sum[get_global_id(0)] += 1; }", case_buffer(&c, 0, 256, NULL),
                     NULL),
         64);
}

static void large(void) {
  launch(variant_kernel("kernel void k(global float* x) { size_t i = get_global_id(0);"
                        "  x[i] = V == 1 && i == 700001 ? 5 : V == 2 ? 1.0000002f : 1; }",
                        case_buffer(&c, 0, 4 << 20, NULL), NULL),
         1 << 20);
}

static void atomics(void) {
  cl_mem list = zeros(256), count = zeros(4);
  launch(variant_kernel("kernel void k(global int* list, global int* count) { int i = get_global_id(0);"
                        "  list[atomic_inc(count)] = V == 0 ? i : V == 1 ? 63 - i : 7; }",
                        list, count),
         64);
  setenv("OPTIONS", "", 1);
  launch(kernel_with("kernel void k(global int* x) { x[get_global_id(0)] *= get_global_id(0); }", list, NULL), 64);
}

static void image(void) {
  const cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_mem picture = clCreateImage2D(c.context, CL_MEM_WRITE_ONLY, &format, 16, 8, 0, NULL, NULL);
  cl_kernel kernel = variant_kernel(
      "kernel void k(write_only image2d_t picture) { int2 at = (int2)(get_global_id(0), get_global_id(1));"
      "  write_imagef(picture, at, (float4)(1, at.x == 3 && at.y == 5 ? V : 0, 0, 1)); }",
      picture, NULL);
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 2, NULL, (size_t[]){16, 8}, NULL, 0, NULL, NULL));
}

static const char* adding = "kernel void k(global int* x, int by) { x[get_global_id(0)] += by; }";

static void* add_in_own_queue(void* number) {
  cl_command_queue queue = new_queue(0);
  cl_kernel kernel = kernel_with(adding, zeros(256), NULL);
  for (int round = 1; round <= 20; round++) {
    const int by = (int)(size_t)number + (variant == 2 && number == (void*)2 && round == 12 ? 50 : 0);
    OK(clSetKernelArg(kernel, 1, sizeof by, &by));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){64}, NULL, 0, NULL, NULL));
  }
  OK(clFinish(queue));
  return NULL;
}

static void threads(void) {
  pthread_t all[3];
  for (size_t i = 0; i < 3; i++) {
    pthread_create(&all[i], NULL, add_in_own_queue, (void*)(variant ? 3 - i : i + 1));
    if (variant == 0) pthread_join(all[i], NULL);
  }
  for (int i = 0; variant != 0 && i < 3; i++) pthread_join(all[i], NULL);
}

static sem_t launched;
static void CL_CALLBACK launch_from_callback(cl_event event, cl_int status, void* kernel) {
  launch(kernel, 64);
  OK(clFlush(c.queue));
  sem_post(&launched);
}

/* Launches wait behind a user event, on several queues, while a buffer is mapped. Then a callback launches. */
static void gated(void) {
  cl_command_queue queues[] = {c.queue, new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), new_queue(0)};
  cl_mem x = zeros(256), other = zeros(256);
  cl_kernel kernel = kernel_with(adding, x, NULL);
  cl_event gate = clCreateUserEvent(c.context, NULL), last = gate;
  int* mapped = clEnqueueMapBuffer(c.queue, other, CL_TRUE, CL_MAP_WRITE, 0, 256, 0, NULL, NULL, NULL);
  for (int round = 1; round <= 9; round++) {
    const int by = round == 5 ? variant : 1;
    cl_event before = last;
    OK(clSetKernelArg(kernel, 1, sizeof by, &by));
    OK(clEnqueueNDRangeKernel(queues[round % 3], kernel, 1, NULL, (size_t[]){64}, NULL, 1, &before, &last));
  }
  mapped[0] = 1;
  OK(clEnqueueUnmapMemObject(queues[1], other, mapped, 0, NULL, NULL));
  int values[64];
  sem_init(&launched, 0, 0);
  OK(clSetEventCallback(last, CL_COMPLETE, launch_from_callback, kernel));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int i = 0; i < 3; i++) OK(clFlush(queues[i]));
  sem_wait(&launched);
  for (int i = 0; i < 3; i++) OK(clFinish(queues[i]));
  OK(clEnqueueReadBuffer(c.queue, x, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  REQUIRE(values[63] == 9 + variant);
}

/* One launch has overlapping sub-buffers, an image with a sampler, local memory, a struct and a header. */
static void everything(void) {
  float values[1024];
  for (int i = 0; i < 1024; i++) values[i] = i;
  cl_mem whole = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof values, values);
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){2048, 1024}, NULL);
  const cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_mem picture = clCreateImage2D(c.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, 8, 4, 0, values, NULL);
  cl_sampler sampler = clCreateSampler(c.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  cl_kernel kernel = kernel_with(
      "#include \"scale.h\"\n"
      "kernel void k(global float* whole, global float* part, image2d_t picture, sampler_t sampler,\n"
      "              local float* tile, Scale scale, global int* none) {\n"
      "  int i = get_global_id(0);\n"
      "  tile[get_local_id(0)] = part[i] = read_imagef(picture, sampler, (int2)(i, 1)).y;\n"
      "  whole[i] = whole[512 + i] * scale.by + tile[get_local_id(0)] + (none == 0);\n"
      "}\n",
      whole, part);
  const float scale[2] = {3, 0};
  OK(clSetKernelArg(kernel, 2, sizeof picture, &picture));
  OK(clSetKernelArg(kernel, 3, sizeof sampler, &sampler));
  OK(clSetKernelArg(kernel, 4, 64, NULL));
  OK(clSetKernelArg(kernel, 5, sizeof scale, scale));
  OK(clSetKernelArg(kernel, 6, sizeof(cl_mem), NULL));
  for (int round = 0; round < 2; round++) {
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, (size_t[]){4}, (size_t[]){16}, (size_t[]){8}, 0, NULL, NULL));
  }
}

/* The third launch loads an index that is out of bounds, and the fourth overwrites the evidence. */
static void gather(void) {
  cl_kernel kernel = kernel_with("kernel void k(global int* index, global int* x) { x[index[0]] = 1; index[0] += 2; }",
                                 zeros(4), zeros(16));
  for (int round = 0; round < 4; round++) launch(kernel, 1);
}

/* In variant 1 the allocation holds a pointer to itself. */
static void svm(void) {
  cl_ulong* words = clSVMAlloc(c.context, CL_MEM_READ_WRITE, 64, 0);
  if (!words) exit(CASE_SKIP);
  const cl_ulong values[8] = {variant ? (cl_ulong)words : 0, 1, 2, 3};
  OK(clEnqueueSVMMemcpy(c.queue, CL_TRUE, words, values, sizeof values, 0, NULL, NULL));
  cl_kernel kernel = kernel_with("kernel void k(global ulong* words) { words[2] = words[-1] + words[0]; }", NULL, NULL);
  OK(clSetKernelArgSVMPointer(kernel, 0, words + 1));
  launch(kernel, 1);
}

/* Two units are compiled apart, one with a header from memory, and then linked. */
static void linked(void) {
  const char* texts[] = {"#include \"lib/twice.h\"\nkernel void k(global int* x) { x[0] = twice(21); }",
                         "int twice(int x) { return 2 * x; }", "int twice(int x);"};
  cl_program units[3];
  for (int i = 0; i < 3; i++) units[i] = clCreateProgramWithSource(c.context, 1, &texts[i], NULL, NULL);
  OK(clCompileProgram(units[0], 0, NULL, "", 1, &units[2], (const char*[]){"lib/twice.h"}, NULL, NULL));
  OK(clCompileProgram(units[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = clCreateKernel(clLinkProgram(c.context, 0, NULL, "", 2, units, NULL, NULL, NULL), "k", NULL);
  cl_mem x = zeros(4);
  OK(clSetKernelArg(kernel, 0, sizeof x, &x));
  launch(kernel, 1);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  variant = argc > 2 ? atoi(argv[2]) : 0;
#define SCENE(name) \
  if (strcmp(argv[1], #name) == 0) name()
  SCENE(noise);
  SCENE(unwritten);
  SCENE(large);
  SCENE(atomics);
  SCENE(image);
  SCENE(threads);
  SCENE(gated);
  SCENE(everything);
  SCENE(gather);
  SCENE(svm);
  SCENE(linked);
  return case_close(&c);
}
