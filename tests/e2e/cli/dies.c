/* Dies in the way that its argument names, inside clFinish, with a kernel in flight and a mapping open. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "case.h"

static const char* source =
    "kernel void blur(global const int *in, global int *out) {\n"
    "  size_t i = get_global_id(0);\n"
    "  out[i] = (in[i] + in[i + 1]) / 2;\n"
    "}\n";

static const char* way;
static pthread_t main_thread;

static void die(int signal) {
  (void)signal;
  if (!strcmp(way, "segv")) *(volatile int*)0 = 1;
  if (!strcmp(way, "abort")) abort();
  if (!strcmp(way, "exit")) _exit(3);
  if (!strcmp(way, "kill")) raise(SIGKILL);
}

/* The test writes a line once `clvet report` shows the program waiting. */
static void* interrupt_when_told(void* unused) {
  getchar();
  pthread_kill(main_thread, SIGUSR2);
  return unused;
}

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  cl_int data[15] = {0}, status;
  size_t items = 15;
  cl_kernel kernel = case_kernel(&c, source, "blur", "");
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, sizeof data, NULL);
  cl_mem preview = case_buffer(&c, CL_MEM_READ_WRITE, 4096, NULL);
  cl_event never = clCreateUserEvent(c.context, &status);
  clEnqueueMapBuffer(c.queue, preview, CL_TRUE, CL_MAP_WRITE, 0, 4096, 0, NULL, NULL, &status);
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 1, &never, NULL)); /* the launch */
  clEnqueueUnmapMemObject(c.queue, out, data, 0, NULL, NULL);

  pthread_t helper;
  way = argv[1];
  main_thread = pthread_self();
  signal(SIGUSR2, die);
  pthread_create(&helper, NULL, interrupt_when_told, NULL);
  return clFinish(c.queue);
}
