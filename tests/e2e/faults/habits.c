/* Legal things that programs do around their OpenCL calls. The argument names one; each includes one mistake. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "case.h"

static Case c;
static sem_t started;

static void mistake(void) { printf("%d\n", clRetainSampler(NULL)); }

static void* run_mistake(void* unused) {
  mistake();
  return unused;
}

static void on_small_stack(void) {
  pthread_t thread;
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 32 << 10);
  REQUIRE(pthread_create(&thread, &small, run_mistake, NULL) == 0);
  pthread_join(thread, NULL);
}

static void* keep_calling(void* unused) {
  for (cl_uint platforms, round = 0;; round++) {
    clGetPlatformIDs(0, NULL, &platforms);
    if (round == 0) sem_post(&started);
  }
}

static void exit_while_threads_call(void) {
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, keep_calling, NULL);
    sem_wait(&started);
  }
  mistake();
}

/* The cancellation is pending, and OpenCL's call has no point at which it would act. */
static void* mistake_while_cancelled(void* unused) {
  pthread_cancel(pthread_self());
  return (void*)(size_t)-clRetainSampler(NULL);
}

static void cancel_thread(void) {
  pthread_t thread;
  void* status;
  pthread_create(&thread, NULL, mistake_while_cancelled, NULL);
  pthread_join(thread, &status);
  printf("%d\n", -(int)(size_t)status);
}

static void ignore(int signal) {}

static void under_a_timer(void) {
  struct sigaction interrupting = {.sa_handler = ignore};
  struct itimerval often = {{0, 500}, {0, 500}}, never = {0};
  sigaction(SIGALRM, &interrupting, NULL);
  setitimer(ITIMER_REAL, &often, NULL);
  mistake();
  setitimer(ITIMER_REAL, &never, NULL);
}

static void ignoring_children(void) {
  signal(SIGCHLD, SIG_IGN);
  mistake();
}

static void without_environment(void) {
  clearenv();
  mistake();
}

static void with_broken_stderr(void) {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
  mistake();
}

/* The numbers go to the program's own files, which nothing else may read, write or close. */
static void after_closing_all_descriptors(void) {
  enum { FIRST = 3, END = 32 };
  for (int descriptor = FIRST; descriptor < 1024; descriptor++) close(descriptor);
  for (int own = FIRST; own < END; own++) REQUIRE(memfd_create("own", 0) == own && pwrite(own, "data", 4, 0) == 4);
  on_small_stack();
  for (int own = FIRST; own < END; own++) {
    char text[8] = "";
    REQUIRE(read(own, text, sizeof text) == 4 && !strcmp(text, "data"));
  }
}

static void in_exit_handler(void) { atexit(mistake); }

static void without_free_descriptors(void) {
  struct rlimit few = {64, 64};
  setrlimit(RLIMIT_NOFILE, &few);
  while (open("/dev/null", O_RDONLY) >= 0) continue;
  mistake();
  for (int descriptor = 32; descriptor < 64; descriptor++) close(descriptor);
}

#define HABIT(name) \
  if (!strcmp(argv[1], #name)) name()

int main(int argc, char** argv) {
  sem_init(&started, 0, 0);
  c = case_open(argc, argv);
  HABIT(on_small_stack);
  HABIT(exit_while_threads_call);
  HABIT(cancel_thread);
  HABIT(under_a_timer);
  HABIT(ignoring_children);
  HABIT(without_environment);
  HABIT(with_broken_stderr);
  HABIT(after_closing_all_descriptors);
  HABIT(in_exit_handler);
  HABIT(without_free_descriptors);
  return case_close(&c);
}
