/* Ends, or survives a fault, in the way that its argument names. A launch of 'fill' is in flight throughout. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"

static const char* source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";
static Case c;
static cl_event gate;
static int* volatile null;

static void store_through_null(void) { null[4] = 1; /* null */ }

static void call_through_null(void) { ((void (*)(void))null)(); /* jump */ }

static int recurse(int depth) {
  volatile char frame[512] = {depth};
  return recurse(depth + 1) + frame[0]; /* recursion */
}

static void* overflow(void* unused) { return (char*)unused + recurse(0); }

static void overflow_on_a_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, overflow, NULL);
  pthread_join(thread, NULL);
}

/* With a second thread, glibc aborts with the heap's lock held. */
static void damage_the_heap(void) {
  char* volatile block = malloc(2000);
  memset(block + 2000, 0, 64);
  REQUIRE(realloc(block, 2100)); /* heap */
}

static void CL_CALLBACK crash_in_native_kernel(void* unused) { *null = !unused; /* native */ }

static void crash_on_driver_thread(void) {
  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_event start = clCreateUserEvent(c.context, NULL);
  int argument = 0;
  if (clEnqueueNativeKernel(queue, crash_in_native_kernel, &argument, sizeof argument, 0, NULL, NULL, 1, &start, NULL))
    exit(CASE_SKIP);
  clSetUserEventStatus(start, CL_COMPLETE);
  clFinish(queue);
}

static void crash_in_kernel(void) {
  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_kernel kernel = case_kernel(&c, "kernel void stray(global int *out) { out[4] = 1; }", "stray", "");
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
  /* Without the event, the kernel could crash before its enqueue has returned. */
  cl_event start = clCreateUserEvent(c.context, NULL);
  OK(clEnqueueTask(queue, kernel, 1, &start, NULL)); /* kernel */
  OK(clSetUserEventStatus(start, CL_COMPLETE));
  clFinish(queue);
}

static void crash_in_call(void) {
  cl_uint* wild = (cl_uint*)64;
  clGetContextInfo(c.context, CL_CONTEXT_NUM_DEVICES, sizeof *wild, wild, NULL); /* call */
}

/* Large enough that the C library gives the pages back. */
enum { kLarge = 64 << 20 };

static void read_released_buffer(void) {
  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, kLarge, NULL);
  volatile char* bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, kLarge, 0, NULL, NULL, NULL);
  OK(clEnqueueUnmapMemObject(queue, buffer, (void*)bytes, 0, NULL, NULL));
  OK(clFinish(queue));
  OK(clReleaseMemObject(buffer));
  for (;;) usleep(1000 + !bytes[8192]); /* released */
}

static void write_freed_svm(void) {
  volatile char* bytes = clSVMAlloc(c.context, CL_MEM_READ_WRITE, kLarge, 0);
  if (!bytes) exit(CASE_SKIP);
  clSVMFree(c.context, (void*)bytes);
  bytes[8192] = 1; /* svm */
}

static void read_truncated_file(void) {
  volatile char* bytes = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
  exit(bytes[0]); /* bus */
}

static void raise_again(int number) {
  puts("handler ran");
  fflush(stdout);
  signal(number, SIG_DFL);
  raise(number);
}

static void crash_past_own_handler(void) {
  signal(SIGSEGV, raise_again);
  clGetPlatformIDs(1, &c.platform, NULL);
  store_through_null();
}

static void do_nothing(int number) { (void)number; }

static void abort_past_own_handler(void) {
  signal(SIGABRT, do_nothing);
  clGetPlatformIDs(1, &c.platform, NULL);
  raise(SIGABRT);
  abort(); /* abort */
}

static sigjmp_buf recovery;
static char* page;

static void recover(int number, siginfo_t* info, void* context) {
  if (info->si_addr != page) siglongjmp(recovery, number + !context);
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

/* As a virtual machine does, for its null checks and its collector. */
static void handle_own_faults(void) {
  struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, seen;
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGSEGV, NULL, &seen);
  REQUIRE(seen.sa_sigaction == recover);
  clGetPlatformIDs(1, &c.platform, NULL);
  for (int round = 0; round < 3; round++) {
    if (sigsetjmp(recovery, 1) == 0) store_through_null();
  }
  *(volatile char*)page = 1;
}

static void make_calls(void) {
  cl_uint count;
  for (int call = 0; call < 5000; call++) {
    OK(clGetContextInfo(c.context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL));
  }
}

static void vanish_after_many_calls(void) {
  make_calls();
  _exit(3);
}

/* As a clean-up script might. The next store into the recorder's pages raises SIGBUS. */
static void lose_the_recorder(void) {
  char path[4096];
  snprintf(path, sizeof path, "%s.%d.rec", getenv("CLVET_LOG"), getpid());
  REQUIRE(truncate(path, 0) == 0);
  make_calls();
}

static void crash_in_child(void) {
  int status = 0;
  if (fork() == 0) {
    store_through_null();
    _exit(0);
  }
  REQUIRE(wait(&status) > 0 && WTERMSIG(status) == SIGSEGV);
}

static void* crash_at_once(void* barrier) {
  pthread_barrier_wait(barrier);
  store_through_null();
  return NULL;
}

static void crash_on_many_threads(void) {
  pthread_t thread;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 4);
  for (int i = 0; i < 3; i++) pthread_create(&thread, NULL, crash_at_once, &barrier);
  crash_at_once(&barrier);
}

/* No more memory can be mapped, so the full report fails. */
static void crash_without_memory(void) {
  struct rlimit none = {0, 0};
  setrlimit(RLIMIT_AS, &none);
  store_through_null();
}

static const struct {
  const char* name;
  void (*function)(void);
} ways[] = {{"null", store_through_null},
            {"jump", call_through_null},
            {"overflow", (void (*)(void))overflow},
            {"thread-overflow", overflow_on_a_thread},
            {"heap", damage_the_heap},
            {"native", crash_on_driver_thread},
            {"kernel", crash_in_kernel},
            {"vanish", vanish_after_many_calls},
            {"truncated", lose_the_recorder},
            {"call", crash_in_call},
            {"released", read_released_buffer},
            {"svm", write_freed_svm},
            {"bus", read_truncated_file},
            {"reraise", crash_past_own_handler},
            {"abort", abort_past_own_handler},
            {"handled", handle_own_faults},
            {"child", crash_in_child},
            {"threads", crash_on_many_threads},
            {"no-memory", crash_without_memory}};

int main(int argc, char** argv) {
  struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  c = case_open(argc, argv);
  size_t items = 16;
  cl_kernel kernel = case_kernel(&c, source, "fill", "");
  cl_mem out = case_buffer(&c, CL_MEM_WRITE_ONLY, items * sizeof(int), NULL);
  gate = clCreateUserEvent(c.context, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 1, &gate, NULL)); /* launch */

  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    if (strcmp(argv[1], ways[i].name) == 0) ways[i].function();
  }

  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clReleaseEvent(gate));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
