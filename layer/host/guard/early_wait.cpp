#include "layer/host/guard/early_wait.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "common/base/forever.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kLongestWait = 10s;
constexpr auto kLongestWaitWithCallbacks = 3s;  // A callback may hold the driver up until this thread releases a lock.
constexpr auto kLongestPause = 2ms;

constinit std::atomic<bool> has_timed_out{false};

std::vector<Tick>& unpredictable_commands() {
  static Forever<std::vector<Tick>> ticks;
  return *ticks;
}

std::optional<Clock::duration> time_allowed(const Command& command) {
  const LockedState state;
  std::erase_if(unpredictable_commands(), [&](Tick tick) { return state->order.is_complete(tick); });
  if (has_timed_out || this_thread.in_event_callback || !unpredictable_commands().empty()) return std::nullopt;
  // The marker waits for the whole queue.
  if (state->unmodelled.ordering || Order::has_gated_command(command.queue->timeline)) return std::nullopt;
  return state->awaited_by_callbacks.empty() ? kLongestWait : kLongestWaitWithCallbacks;
}

/// This polls, because no OpenCL wait has a time limit.
cl_int await_marker(cl_event marker, Clock::duration limit) {
  const Uncancellable uncancellable;
  const auto start = Clock::now();
  for (;;) {
    const auto status = query<cl_int>(driver().clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS);
    const auto waited = Clock::now() - start;
    if (!status || *status <= CL_COMPLETE || waited > limit) return status.value_or(CL_INVALID_EVENT);
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, kLongestPause));
  }
}

}  // namespace

bool wait_early(const Command& command) {
  const auto limit = time_allowed(command);
  if (!limit) return false;
  cl_command_queue queue = command.queue->id();
  cl_event marker = nullptr;
  const cl_int enqueued = command.queue->device->limits.version >= 120
                              ? driver().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker)
                              : driver().clEnqueueMarker(queue, &marker);
  if (enqueued != CL_SUCCESS) return false;
  driver().clFlush(queue);
  const cl_int status = await_marker(marker, *limit);
  driver().clReleaseEvent(marker);
  if (status > CL_COMPLETE) {
    has_timed_out = true;
    for (const CheckId check :
         {CheckId::host_access_in_flight, CheckId::map_access_violation, CheckId::svm_unmapped_access}) {
      note_check_off(check, "in part, because a command took too long to wait for");
    }
  }
  return status == CL_COMPLETE;
}

void never_wait_behind(const Command& command) { unpredictable_commands().push_back(command.position.tick); }

}  // namespace clvet::guard
