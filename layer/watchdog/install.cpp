// Watches calls that block behind a user event, from a thread that exists only while there are any.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "layer/log/emit.hpp"
#include "layer/log/shield.hpp"
#include "layer/log/tally.hpp"
#include "layer/support/forever.hpp"
#include "layer/support/observers.hpp"
#include "layer/support/settings.hpp"
#include "layer/watchdog/deadlock.hpp"
#include "layer/watchdog/threads.hpp"

namespace clvet::watchdog {
namespace {

constexpr auto kLookInterval = std::chrono::milliseconds(500);
constexpr int kLooksOfStandstill = 4;

struct BlockedCall {
  Deadlock wait;
  bool reported = false;
};

/// Guarded by the state's lock.
struct Watch {
  std::map<pid_t, BlockedCall> calls;
  ThreadIds of_drivers;  // those that appeared during a call that sets a driver up, and never called OpenCL
  ThreadIds of_application;
  bool running = false;
};

Watch& watch() {
  static Forever<Watch> instance;
  return *instance;
}

constinit thread_local const CallFrame* watched_frame __attribute__((tls_model("initial-exec"))) = nullptr;
constinit thread_local bool known_as_application __attribute__((tls_model("initial-exec"))) = false;
constinit thread_local ThreadIds* threads_before = nullptr;

bool is_stuck(const BlockedCall& call) {
  return std::ranges::any_of(call.wait.gates, [](const auto& gate) { return !gate->open; });
}

/// Nothing while some thread or callback could still set an event.
std::optional<std::string> look() {
  ThreadIds blocked;
  ThreadIds of_drivers;
  {
    const LockedState state;
    if (!std::ranges::all_of(state->awaited_by_callbacks, Order::is_gated)) return std::nullopt;
    for (const auto& [thread, call] : watch().calls) {
      if (!is_stuck(call)) return std::nullopt;
      blocked.insert(thread);
    }
    std::ranges::set_difference(watch().of_drivers, watch().of_application,
                                std::inserter(of_drivers, of_drivers.end()));
  }
  const std::optional<std::string> threads = standstill(blocked, of_drivers);
  const LockedState lock;
  return threads ? std::optional(*threads + std::to_string(calls_seen)) : std::nullopt;
}

void report_stuck_calls() {
  std::vector<Deadlock> deadlocks;
  {
    const LockedState lock;
    for (auto& [thread, call] : watch().calls) {
      if (!is_stuck(call) || std::exchange(call.reported, true)) continue;
      std::erase_if(deadlocks.emplace_back(call.wait).gates, [](const auto& gate) { return gate->open; });
    }
  }
  for (const Deadlock& deadlock : deadlocks) announce(deadlock);
}

bool has_calls_to_watch() {
  const LockedState lock;
  watch().running = std::ranges::any_of(watch().calls, [](const auto& entry) { return !entry.second.reported; });
  return watch().running;
}

void keep_watch() {
  std::optional<std::string> previous;
  int unchanged = 0;
  while (has_calls_to_watch()) {
    std::this_thread::sleep_for(kLookInterval);
    std::optional<std::string> now = look();
    unchanged = now && now == previous ? unchanged + 1 : 0;
    previous = std::move(now);
    if (unchanged >= kLooksOfStandstill) report_stuck_calls();
  }
}

void on_waiting(Waiting& waiting) {
  const auto has_gates = [](const Position& position) { return position.after && !position.after->gates.empty(); };
  if (std::ranges::none_of(waiting.positions, has_gates)) return;
  BlockedCall call{{this_thread.frame->site()}};
  const LockedState lock;
  for (const Position& position : waiting.positions) {
    std::ranges::copy(Order::closed_gates(position), std::back_inserter(call.wait.gates));
  }
  if (call.wait.gates.empty()) return;
  watch().calls[gettid()] = std::move(call);
  watched_frame = this_thread.frame;
  if (!watch().running) watch().running = start_own_thread([] { shield(keep_watch); });
}

void on_left(CallLeft& left) {
  if (known_as_application && watched_frame != &left.frame) return;
  const LockedState lock;
  if (watched_frame == &left.frame) {
    watch().calls.erase(gettid());
    watched_frame = nullptr;
  }
  if (!known_as_application && !this_thread.in_event_callback) watch().of_application.insert(gettid());
  known_as_application = true;
}

template <class Call>
void note_threads_started_by() {
  observe<Entering<Call>>([](Entering<Call>&) {
    delete threads_before;
    threads_before = new ThreadIds(list_threads());
  });
  observe<Returned<Call>>([](Returned<Call>&) {
    const std::unique_ptr<ThreadIds> before(std::exchange(threads_before, nullptr));
    if (!before) return;
    const ThreadIds now = list_threads();
    const LockedState lock;
    ThreadIds& of_drivers = watch().of_drivers;
    std::ranges::set_difference(now, *before, std::inserter(of_drivers, of_drivers.end()));
    for (ThreadIds* threads : {&of_drivers, &watch().of_application}) {
      std::erase_if(*threads, [&](pid_t thread) { return !now.contains(thread); });
    }
  });
}

}  // namespace

void install() {
  if (!is_enabled("event-deadlock")) return;
  observe(on_waiting);
  observe(on_left);
  observe<Forked>([](Forked&) { watch() = {}; });
  note_threads_started_by<call::GetPlatformIDs>();
  note_threads_started_by<call::GetDeviceIDs>();
  note_threads_started_by<call::CreateContext>();
  note_threads_started_by<call::CreateContextFromType>();
  note_threads_started_by<call::CreateCommandQueue>();
  note_threads_started_by<call::CreateCommandQueueWithProperties>();
}

}  // namespace clvet::watchdog
