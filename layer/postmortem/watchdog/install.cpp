// Watches calls that block behind a user event, from a thread that exists only while there are any.
#include "layer/postmortem/watchdog/install.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <thread>

#include "common/base/forever.hpp"
#include "layer/postmortem/watchdog/deadlock.hpp"
#include "layer/postmortem/watchdog/threads.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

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

// Threads in a wait that no user event holds. Each will go on by itself, however still it looks.
constinit std::atomic<int> free_waits{0};

constinit thread_local const CallFrame* free_frame __attribute__((tls_model("initial-exec"))) = nullptr;
constinit thread_local const CallFrame* watched_frame __attribute__((tls_model("initial-exec"))) = nullptr;
constinit thread_local bool known_as_application __attribute__((tls_model("initial-exec"))) = false;
constinit thread_local ThreadIds* threads_before = nullptr;

bool is_stuck(const BlockedCall& call) {
  return std::ranges::any_of(call.wait.gates, [](const auto& gate) { return !gate->open; });
}

bool has_running_build(const Object* object) {
  if (object->type != ObjectType::program) return false;
  const std::vector<ProgramBuild>& builds = static_cast<const Program*>(object)->builds;
  return std::ranges::find(builds, ProgramBuild::Status::running, &ProgramBuild::status) != builds.end();
}

/// Nothing while some thread or callback could still set an event.
std::optional<std::string> look() {
  ThreadIds blocked;
  ThreadIds of_drivers;
  {
    const LockedState state;
    if (free_waits != 0 || std::ranges::any_of(state->live_objects(), has_running_build)) return std::nullopt;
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

/// Whether the application has released one of the user events, so that no thread at all can set it.
bool has_lost_gate(const BlockedCall& call, std::span<const Object* const> objects) {
  return std::ranges::any_of(call.wait.gates, [&](const auto& gate) {
    return !gate->open && std::ranges::none_of(objects, [&](const Object* object) {
      return object->type == ObjectType::event && static_cast<const Event*>(object)->gate == gate;
    });
  });
}

void report_stuck_calls(bool at_standstill) {
  std::vector<Deadlock> deadlocks;
  {
    const LockedState state;
    const std::vector<const Object*> objects = state->live_objects();
    for (auto& [thread, call] : watch().calls) {
      if (call.reported || !(at_standstill ? is_stuck(call) : has_lost_gate(call, objects))) continue;
      call.reported = true;
      Deadlock& deadlock = deadlocks.emplace_back(call.wait);
      std::erase_if(deadlock.gates, [](const auto& gate) { return gate->open; });
      deadlock.released = !at_standstill;
    }
  }
  for (const Deadlock& deadlock : deadlocks) check_and_report(deadlock);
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
    report_stuck_calls(unchanged >= kLooksOfStandstill);
  }
}

void begin_free_wait() {
  if (free_frame != nullptr) return;
  free_frame = this_thread.frame;
  ++free_waits;
}

void on_waiting(Waiting& waiting) {
  const auto has_gates = [](const Position& position) { return position.after && !position.after->gates.empty(); };
  if (std::ranges::none_of(waiting.positions, has_gates)) return begin_free_wait();
  BlockedCall call{{this_thread.frame->call_stack()}};
  const LockedState lock;
  for (const Position& position : waiting.positions) {
    std::ranges::copy(Order::closed_gates(position), std::back_inserter(call.wait.gates));
  }
  if (call.wait.gates.empty()) return begin_free_wait();
  watch().calls[gettid()] = std::move(call);
  watched_frame = this_thread.frame;
  if (!watch().running) watch().running = start_own_thread([] { catch_exceptions(keep_watch); });
}

void on_left(CallLeft& left) {
  if (free_frame == &left.frame) {
    free_frame = nullptr;
    --free_waits;
  }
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
  if (!is_enabled(CheckId::event_deadlock)) return;
  observe(on_waiting);
  observe(on_left);
  observe<Forked>([](Forked&) {
    watch() = {};
    free_waits = 0;
  });
  note_threads_started_by<call::GetPlatformIDs>();
  note_threads_started_by<call::GetDeviceIDs>();
  note_threads_started_by<call::CreateContext>();
  note_threads_started_by<call::CreateContextFromType>();
  note_threads_started_by<call::CreateCommandQueue>();
  note_threads_started_by<call::CreateCommandQueueWithProperties>();
}

}  // namespace clvet::watchdog
