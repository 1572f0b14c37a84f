#include "layer/results/readback.hpp"

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

#include "common/base/uncancellable.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/driver_query.hpp"

namespace clvet::results {
namespace {

constexpr std::array<size_t, 3> kImageOrigin{};

cl_int execution_status(cl_event event) {
  return query<cl_int>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS).value_or(CL_INVALID_EVENT);
}

bool can_be_read(const Memory& memory) {
  return memory.kind != MemoryKind::pipe && !memory.image.mipmapped && !memory.destroyed;
}

}  // namespace

uint64_t packed_size(const Memory& memory) {
  const ImageShape& image = memory.image;
  if (memory.kind != MemoryKind::image) return memory.size;
  return image.element_size * image.extent[0] * image.extent[1] * image.extent[2];
}

const Readback& Job::read(const Memory& memory, ByteRange bytes) {
  if (memory.kind == MemoryKind::image) bytes = {0, packed_size(memory)};
  Readback& readback = *readbacks_.emplace_back(std::make_unique<Readback>());
  readback.memory = share(memory);
  readback.offset = bytes.begin;
  const bool may_vanish = is_unattended && command_event_ != nullptr && memory.host_pointer != nullptr;
  if (!has_room || may_vanish || bytes.empty() || !can_be_read(memory) || memory.context != queue->context) {
    return readback;
  }
  readback.data.reset(new (std::nothrow) char[bytes.size()]);
  if (!readback.data) return readback;
  readback.size = bytes.size();
  if (enqueue(readback) != CL_SUCCESS) readback.event = nullptr;
  is_flushed_ = false;
  return readback;
}

cl_int Job::enqueue(Readback& readback) const {
  const Memory& memory = *readback.memory;
  const auto count = static_cast<cl_uint>(waits_.size());
  const cl_event* waits = count != 0 ? waits_.data() : nullptr;
  if (memory.kind == MemoryKind::svm) {
    const char* source = static_cast<const char*>(memory.handle) + readback.offset;
    return driver().clEnqueueSVMMemcpy(queue->id(), CL_FALSE, readback.data.get(), source, readback.size, count, waits,
                                       &readback.event);
  }
  if ((memory.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0) return enqueue_through_copy(readback);
  if (memory.kind == MemoryKind::image) {
    return driver().clEnqueueReadImage(queue->id(), memory.id(), CL_FALSE, kImageOrigin.data(),
                                       memory.image.extent.data(), 0, 0, readback.data.get(), count, waits,
                                       &readback.event);
  }
  return driver().clEnqueueReadBuffer(queue->id(), memory.id(), CL_FALSE, readback.offset, readback.size,
                                      readback.data.get(), count, waits, &readback.event);
}

cl_int Job::enqueue_through_copy(Readback& readback) const {
  const Memory& memory = *readback.memory;
  const auto count = static_cast<cl_uint>(waits_.size());
  const cl_event* waits = count != 0 ? waits_.data() : nullptr;
  cl_int status = CL_SUCCESS;
  cl_mem copy = driver().clCreateBuffer(queue->context->id(), CL_MEM_READ_WRITE, readback.size, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_event copied = nullptr;
  if (memory.kind == MemoryKind::image) {
    status = driver().clEnqueueCopyImageToBuffer(queue->id(), memory.id(), copy, kImageOrigin.data(),
                                                 memory.image.extent.data(), 0, count, waits, &copied);
  } else {
    status = driver().clEnqueueCopyBuffer(queue->id(), memory.id(), copy, readback.offset, 0, readback.size, count,
                                          waits, &copied);
  }
  if (status == CL_SUCCESS) {
    status = driver().clEnqueueReadBuffer(queue->id(), copy, CL_FALSE, 0, readback.size, readback.data.get(), 1,
                                          &copied, &readback.event);
    driver().clReleaseEvent(copied);
  }
  driver().clReleaseMemObject(copy);
  return status;
}

void Job::follow_command(cl_event event) {
  command_event_ = event;
  waits_ = {event};
  is_flushed_ = false;
}

bool Job::has_ended() {
  if (command_event_ != nullptr) {
    const cl_int status = execution_status(command_event_);
    if (status > CL_COMPLETE) return false;
    command_succeeded_ = status == CL_COMPLETE;
  }
  for (const auto& readback : readbacks_) {
    if (readback->event == nullptr || readback->succeeded) continue;
    const cl_int status = execution_status(readback->event);
    if (status > CL_COMPLETE) return false;
    readback->succeeded = status == CL_COMPLETE;
  }
  return true;
}

// This polls, because no OpenCL wait has a time limit.
bool Job::wait(std::chrono::milliseconds limit) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const Uncancellable uncancellable;
  if (!std::exchange(is_flushed_, true)) driver().clFlush(queue->id());
  const Clock::time_point start = Clock::now();
  while (!has_ended()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited >= limit) return false;
    if (waited < 200us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, 2ms));
    }
  }
  return true;
}

Job::~Job() {
  for (cl_event event : read_events()) driver().clReleaseEvent(event);
  if (command_event_ != nullptr) driver().clReleaseEvent(command_event_);
}

std::vector<cl_event> Job::read_events() const {
  std::vector<cl_event> events;
  for (const auto& readback : readbacks_) {
    if (readback->event != nullptr) events.push_back(readback->event);
  }
  return events;
}

uint64_t Job::bytes_held() const {
  uint64_t bytes = 0;
  for (const auto& readback : readbacks_) bytes += readback->size;
  return bytes;
}

bool Job::reads_from(const Storage& storage) const {
  return std::ranges::any_of(readbacks_, [&](const auto& each) { return each->memory->storage.get() == &storage; });
}

}  // namespace clvet::results
