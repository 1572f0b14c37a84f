// Unwinds the stack through clvet, and then goes on using OpenCL. The argument says how.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

#include "case.h"

namespace {

Case c;
sem_t waiting;

/// The driver calls back at once for an event that is complete.
void throw_from_event_callback() {
  cl_event done = nullptr;
  OK(clEnqueueMarkerWithWaitList(c.queue, 0, nullptr, &done));
  OK(clFinish(c.queue));
  try {
    clSetEventCallback(done, CL_COMPLETE, [](cl_event, cl_int, void*) { throw std::runtime_error("event"); }, nullptr);
  } catch (const std::runtime_error& error) {
    std::printf("caught %s\n", error.what());
  }
}

void throw_from_destructor_callback() {
  cl_mem buffer = case_buffer(&c, 0, 64, nullptr);
  OK(clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { throw std::runtime_error("destructor"); }, nullptr));
  try {
    clReleaseMemObject(buffer);
  } catch (const std::runtime_error& error) {
    std::printf("caught %s\n", error.what());
  }
}

void* wait_for_good(void* event) {
  struct Cleanup {
    ~Cleanup() { std::printf("cleaned up\n"); }
  };
  const Cleanup cleanup;
  sem_post(&waiting);
  clWaitForEvents(1, static_cast<cl_event*>(event));
  return nullptr;
}

void cancel_waiting_thread() {
  cl_event never = clCreateUserEvent(c.context, nullptr);
  pthread_t thread{};
  sem_init(&waiting, 0, 0);
  REQUIRE(pthread_create(&thread, nullptr, wait_for_good, &never) == 0);
  sem_wait(&waiting);
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  REQUIRE(result == PTHREAD_CANCELED);
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  c = case_open(argc, argv);
  const std::string how = argv[1];
  if (how == "event-callback") throw_from_event_callback();
  if (how == "destructor-callback") throw_from_destructor_callback();
  if (how == "cancellation") cancel_waiting_thread();
  std::printf("%d\n", clRetainSampler(nullptr));
  // The driver may have been left holding a lock, so nothing more is asked of it.
  std::fflush(stdout);
  _exit(0);
}
