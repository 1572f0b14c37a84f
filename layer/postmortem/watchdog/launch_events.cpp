#include "layer/postmortem/watchdog/launch_events.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <ctime>

#include "common/base/forever.hpp"
#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::watchdog {
namespace {

// An event costs some drivers microseconds. A kernel gets a burst of them, and after that one in each interval.
constexpr int64_t kNanosecondsPerEvent = 2'000'000;
constexpr int64_t kEventsInBurst = 64;
constexpr size_t kMostWatched = 1024;
constexpr size_t kMostWatchedForHangs = 16 << 10;

/// The state's lock guards this.
std::vector<WatchedLaunch>& watched() {
  static Forever<std::vector<WatchedLaunch>> launches;
  return *launches;
}

constinit std::atomic<size_t> watched_count{0};

/// These carry a launch's event from one step of its call to the next.
struct PendingEvent {
  const CallFrame* frame = nullptr;
  cl_event event = nullptr;
};
constinit thread_local PendingEvent pending __attribute__((tls_model("initial-exec")));

int64_t coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

bool may_watch(KernelTally& tally) {
  if (settings().hang_after) return watched_count < kMostWatchedForHangs;
  if (!wants_event(tally)) return false;
  const int64_t until = std::max(tally.watched_until.load(std::memory_order_relaxed), coarse_time());
  tally.watched_until.store(until + kNanosecondsPerEvent, std::memory_order_relaxed);
  return true;
}

template <class Call>
void ask_for_event(Forwarding<Call>& forwarding) {
  const Command& command = *forwarding.command;
  // A driver may run a callback, and a launch in it, within this call.
  if (pending.frame != nullptr || !command.launch || command.blocking || !may_watch(*command.launch->kernel->tally))
    return;
  pending = {&forwarding.frame};
  forwarding.frame.event_is_clvets = forwarding.call.event == nullptr;
  if (forwarding.frame.event_is_clvets) forwarding.call.event = &pending.event;
}

template <class Call>
void take_event(Forwarded<Call>& forwarded) {
  if (pending.frame != this_thread.frame) return;
  if (this_thread.frame->event_is_clvets) {
    forwarded.call.event = nullptr;
  } else if (forwarded.result == CL_SUCCESS && forwarded.call.event != nullptr &&
             driver().clRetainEvent(*forwarded.call.event) == CL_SUCCESS) {
    pending.event = *forwarded.call.event;
  }
  if (forwarded.result != CL_SUCCESS || pending.event == nullptr) pending = {};
}

template <class Call>
void keep_event(Returned<Call>& returned) {
  if (pending.frame != &returned.frame) return;
  std::shared_ptr<_cl_event> event(std::exchange(pending, {}).event,
                                   [](cl_event own) { driver().clReleaseEvent(own); });
  const Command& command = *returned.command;
  const LockedState lock;
  const auto [listed, entry] = recorder::describe_command(command);
  watched().push_back({listed, entry, command.position, std::move(event)});
  if (settings().hang_after) watched().back().launch = std::make_shared<const Launch>(*command.launch);
  watched_count = watched().size();
}

template <class Test>
void drop_launches(Test is_dropped) {
  if (!has_watched_launches()) return;
  std::vector<WatchedLaunch> dropped;  // These are released after the lock.
  const LockedState state;
  const auto rest =
      std::ranges::stable_partition(watched(), [&](const WatchedLaunch& each) { return !is_dropped(each, *state); });
  std::ranges::move(rest, std::back_inserter(dropped));
  watched().erase(rest.begin(), rest.end());
  watched_count = watched().size();
}

void drop_completed(Completed& completed) {
  // A driver may hold its own locks around a callback, so the release waits for the next completion.
  if (completed.in_callback || this_thread.in_event_callback) return;
  drop_launches(
      [](const WatchedLaunch& each, const State& state) { return state.order.is_complete(each.command.tick); });
}

/// An event of clvet's must not keep a queue, and so its context, alive.
void drop_with_queue(ObjectDestroyed& destroyed) {
  if (destroyed.object.type != ObjectType::queue) return;
  drop_launches([&](const WatchedLaunch& each, const State&) {
    return each.command.queue_number == destroyed.object.label.number;
  });
}

void hide_own_reference(Returned<call::GetEventInfo>& returned) {
  const call::GetEventInfo& call = returned.call;
  if (returned.result != CL_SUCCESS || call.param_name != CL_EVENT_REFERENCE_COUNT || call.param_value == nullptr)
    return;
  const LockedState lock;
  cl_uint count = 0;
  std::memcpy(&count, call.param_value, sizeof count);
  const auto is_asked_about = [&](const WatchedLaunch& each) { return each.event.get() == call.event; };
  if (count > 1 && std::ranges::any_of(watched(), is_asked_about)) --count;
  std::memcpy(call.param_value, &count, sizeof count);
}

/// The child of a fork must leave its parent's events alone.
void forget_launches(Forked& /*event*/) {
  new (&watched()) std::vector<WatchedLaunch>();
  watched_count = 0;
}

template <class Call>
void observe_launch_call() {
  observe(ask_for_event<Call>);
  observe(take_event<Call>);
  observe(keep_event<Call>);
}

}  // namespace

bool wants_event(const KernelTally& tally) {
  return watched_count.load(std::memory_order_relaxed) < kMostWatched &&
         tally.watched_until.load(std::memory_order_relaxed) - coarse_time() < kEventsInBurst * kNanosecondsPerEvent;
}

std::vector<WatchedLaunch> watched_launches() { return watched(); }
bool has_watched_launches() { return watched_count.load(std::memory_order_relaxed) != 0; }

void observe_launches() {
  watched();
  if (settings().hang_after) forbid_repeats();
  observe_launch_call<call::EnqueueNDRangeKernel>();
  observe_launch_call<call::EnqueueTask>();
  observe(drop_completed);
  observe(drop_with_queue);
  observe(hide_own_reference);
  observe(forget_launches);
}

}  // namespace clvet::watchdog
