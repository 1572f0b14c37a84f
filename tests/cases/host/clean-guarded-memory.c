// Correct uses of memory that deep mode protects or copies.
// expect: none
// mode: deep
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "host.h"

static void require_counting(cl_mem buffer) {
  int* values = malloc(kBytes);
  download(buffer, CL_TRUE, kBytes, values);
  for (int i = 0; i < kCount; i++) REQUIRE(values[i] == i);
  free(values);
}

static void fill_mappings_by_system_calls(void) {
  int *values = counting(kCount), ends[2];
  FILE* file = tmpfile();
  REQUIRE(write(fileno(file), values, kBytes) == kBytes && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  REQUIRE(send(ends[0], values, kBytes, 0) == kBytes);
  for (int way = 0; way < 5; way++) {
    cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
    int* target = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, kBytes);
    const struct iovec halves[] = {{target, kBytes / 2}, {target + kCount / 2, kBytes / 2}};
    REQUIRE(lseek(fileno(file), 0, SEEK_SET) == 0);
    if (way == 0) REQUIRE(read(fileno(file), target, kBytes) == kBytes);
    if (way == 1) REQUIRE(pread(fileno(file), target, 2 * kBytes, 0) == kBytes);
    if (way == 2) REQUIRE(readv(fileno(file), halves, 2) == kBytes);
    if (way == 3) REQUIRE(recv(ends[1], target, kBytes, MSG_WAITALL) == kBytes);
    if (way == 4) REQUIRE(fread(target, sizeof(int), kCount, file) == kCount);
    REQUIRE(target[0] == 0 && target[kCount - 1] == kCount - 1);
    unmap(buffer, target);
    require_counting(buffer);
    finish_and_release(buffer);
  }
  free(values);
}

static void stage_through_mappings(void) {
  cl_mem source = counting_buffer(kCount), target = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
  cl_mem pinned = case_buffer(&c, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL);
  int* staging = map(pinned, CL_MAP_WRITE_INVALIDATE_REGION, 0, kBytes);
  REQUIRE((uintptr_t)staging % 64 == 0);
  download(source, CL_FALSE, kBytes, staging);
  upload(target, CL_FALSE, kBytes, staging);
  unmap(pinned, staging);
  require_counting(target);
  require_counting(pinned);
  finish_and_release(source);
  finish_and_release(target);
  finish_and_release(pinned);
}

static void hold_commands_behind_a_user_event(void) {
  cl_mem source = counting_buffer(kCount), pinned = case_buffer(&c, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL);
  cl_event gate = clCreateUserEvent(c.context, NULL);
  int* staging = map(pinned, CL_MAP_WRITE, 0, kBytes);
  OK(clEnqueueReadBuffer(c.queue, source, CL_FALSE, 0, kBytes, staging, 1, &gate, NULL));
  unmap(pinned, staging);
  int* late = clEnqueueMapBuffer(c.queue, pinned, CL_FALSE, CL_MAP_READ, 0, kBytes, 0, NULL, NULL, NULL);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(c.queue));
  REQUIRE(late[kCount - 1] == kCount - 1);
  unmap(pinned, late);
  require_counting(pinned);
  OK(clReleaseEvent(gate));
  finish_and_release(source);
  finish_and_release(pinned);
}

static void overlap_read_mappings(cl_mem buffer) {
  const char *first = (char*)map(buffer, CL_MAP_READ, 1, 9000),
             *second = (char*)map(buffer, CL_MAP_READ, 4, kBytes - 4);
  const char* third = clEnqueueMapBuffer(c.queue, buffer, CL_FALSE, CL_MAP_READ, 8, 9000, 0, NULL, NULL, NULL);
  REQUIRE(memcmp(first + 3, second, 8997) == 0);
  unmap(buffer, (void*)first);
  require_counting(buffer);
  REQUIRE(memcmp(second + 4, third, 9000) == 0 && write(fileno(tmpfile()), second, 9000) == 9000);
  unmap(buffer, (void*)second);
  unmap(buffer, (void*)third);
  finish_and_release(buffer);
}

enum { kThreads = 4 };
static int* shared_mapping;

static void* work_with_signals_blocked(void* number) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  for (int i = (intptr_t)number; i < kCount; i += kThreads) shared_mapping[i] = i;

  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
  int* values = counting(kCount);
  for (int round = 0; round < 20; round++) {
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, values, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, values, 0, NULL, NULL));
    OK(clFinish(queue));
    REQUIRE(values[0]++ == round);
  }
  OK(clReleaseMemObject(buffer));
  OK(clReleaseCommandQueue(queue));
  free(values);
  return NULL;
}

static void share_a_mapping_between_threads(void) {
  pthread_t threads[kThreads];
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, kBytes, NULL);
  shared_mapping = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, kBytes);
  for (intptr_t i = 0; i < kThreads; i++) pthread_create(&threads[i], NULL, work_with_signals_blocked, (void*)i);
  for (int i = 0; i < kThreads; i++) pthread_join(threads[i], NULL);
  unmap(buffer, shared_mapping);
  require_counting(buffer);
  finish_and_release(buffer);
}

static void use_the_neighbours_of_transfers(void) {
  struct {
    char label[12];
    int target[5];
    int after;
  } local = {"eleven long"};
  int* rows = calloc(kCount, sizeof(int));
  cl_mem buffer = counting_buffer(kCount);
  const size_t origin[] = {0, 0, 0}, region[] = {16, 8, 1};
  download(buffer, CL_FALSE, sizeof local.target, local.target);
  local.after = strlen(local.label);
  OK(clEnqueueReadBufferRect(c.queue, buffer, CL_FALSE, origin, origin, region, 0, 0, 32, 0, rows, 0, NULL, NULL));
  rows[4] = rows[7] + 1;
  OK(clFinish(c.queue));
  REQUIRE(local.target[4] == 4 && local.after == 11 && rows[4] == 1 && rows[8] == 4);
  finish_and_release(buffer);
  free(rows);
}

static void upload_from_read_only_memory(void) {
  static const int table[kCount] = {1};
  cl_mem buffer = counting_buffer(kCount);
  upload(buffer, CL_FALSE, kBytes, table);
  finish_and_release(buffer);
  int ends[2];
  REQUIRE(pipe(ends) == 0 && write(ends[1], table, 1) == 1 && read(ends[0], (void*)&table[kCount / 2], 1) == -1);
}

static void CL_CALLBACK take_result(cl_event event, cl_int status, void* values) {
  REQUIRE(event && status == CL_COMPLETE);
  sink = ((int*)values)[kCount - 1];
}

static void read_in_a_callback(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* values = malloc(kBytes);
  cl_event read;
  sink = 0;
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_FALSE, 0, kBytes, values, 0, NULL, &read));
  OK(clSetEventCallback(read, CL_COMPLETE, take_result, values));
  OK(clFlush(c.queue));
  while (sink == 0) usleep(100);
  REQUIRE(values[1] == 1);
  OK(clReleaseEvent(read));
  finish_and_release(buffer);
  free(values);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  int* own = counting(kCount);
  fill_mappings_by_system_calls();
  stage_through_mappings();
  hold_commands_behind_a_user_event();
  overlap_read_mappings(counting_buffer(kCount));
  overlap_read_mappings(case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, own));
  share_a_mapping_between_threads();
  use_the_neighbours_of_transfers();
  upload_from_read_only_memory();
  read_in_a_callback();
  free(own);
  return case_close(&c);
}
