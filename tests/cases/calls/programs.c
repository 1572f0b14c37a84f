// Mistakes on the way from source to kernels, with and without build callbacks.
// expect: marked
// mode: api
#include <semaphore.h>

#include "marked.h"

static const char* const kBroken = "__kernel void count(__global int *out) { out[0] = missing; }\n";
static sem_t built;

static void making(void) {
  const char* source = PICK(kCountSource, NULL);
  // <- invalid-argument: strings NULL
  MAKE(clCreateProgramWithSource(c.context, 1, &source, NULL, NULL));
  source = kCountSource;
  // <- invalid-argument: count 0
  MAKE(clCreateProgramWithSource(c.context, PICK(1, 0), &source, NULL, NULL));
}

static void source_given_as_binary(void) {
  const size_t length = strlen(kCountSource);
  const unsigned char* text = (const unsigned char*)kCountSource;
  // <- invalid-argument: source clCreateProgramWithSource
  if (!c.fixed) MAKE(clCreateProgramWithBinary(c.context, 1, &c.device, &length, &text, NULL, NULL));
}

static void kernels(void) {
  cl_program program = new_program(kCountSource);
  // <- kernel-not-found: count never
  if (!c.fixed) MAKE(clCreateKernel(program, "count", NULL));
  // <- invalid-argument: num_devices 0
  if (!c.fixed) clBuildProgram(program, 0, &c.device, "", NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));
  // <- kernel-not-found: Count count idle
  MAKE(clCreateKernel(program, PICK("count", "Count"), NULL));
  cl_kernel all[2] = {0};
  // <- invalid-argument: num_kernels 1 2
  TRY(clCreateKernelsInProgram(program, PICK(2, 1), all, NULL));
  if (c.fixed) {
    RELEASE(all[0]);
    RELEASE(all[1]);
  }

  cl_kernel kernel = new_kernel(program, "idle");
  if (c.fixed) RELEASE(kernel);
  // <- invalid-argument: idle
  TRY(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  if (!c.fixed) RELEASE(kernel);
  RELEASE(program);
}

static void CL_CALLBACK announce(cl_program program, void* unused) { sem_post(&built); }

static void failed_build_with_callback(void) {
  cl_program program = new_program(PICK(kCountSource, kBroken));
  // <- build-failed: missing
  TRY(clBuildProgram(program, 0, NULL, "", announce, NULL));
  sem_wait(&built);
  // <- kernel-not-found: failed
  MAKE(clCreateKernel(program, "count", NULL));
  RELEASE(program);
}

static void linking(void) {
  cl_program object = new_program(kCountSource);
  // <- invalid-argument: input_programs never
  if (!c.fixed) MAKE(clLinkProgram(c.context, 0, NULL, "", 1, &object, NULL, NULL, NULL));
  OK(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  cl_program linked = clLinkProgram(c.context, 0, NULL, "", 1, &object, announce, NULL, &status);
  OK(status);
  sem_wait(&built);
  // <- kernel-not-found: compiled linked
  MAKE(clCreateKernel(PICK(linked, object), "count", NULL));
  RELEASE(linked);
  RELEASE(object);

  object =
      new_program(PICK(kCountSource, "int absent(void); __kernel void count(__global int *out) { *out = absent(); }"));
  OK(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  // <- build-failed: clLinkProgram
  MAKE(clLinkProgram(c.context, 0, NULL, "", 1, &object, NULL, NULL, NULL));
  RELEASE(object);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  sem_init(&built, 0, 0);
  making();
  kernels();
  failed_build_with_callback();
  linking();
  source_given_as_binary();
  return case_close(&c);
}
