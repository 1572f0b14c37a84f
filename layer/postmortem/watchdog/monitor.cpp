#include "layer/postmortem/watchdog/monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <set>
#include <thread>

#include "common/base/forever.hpp"
#include "layer/postmortem/watchdog/thread_owners.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"

namespace clvet::watchdog {
namespace {

constexpr auto kSampleInterval = std::chrono::milliseconds(500);
constexpr int kIdleSamplesForDeadlock = 4;

struct BlockedCall {
  Deadlock wait;
  bool reported = false;
};

/// The state's lock guards this.
struct Monitor {
  std::map<pid_t, BlockedCall> calls;
  bool running = false;
};

Monitor& monitor() {
  static Forever<Monitor> instance;
  return *instance;
}

constinit std::atomic<int> ungated_waits{0};

bool is_stuck(const BlockedCall& call) {
  return std::ranges::any_of(call.wait.gates, [](const auto& gate) { return !gate->open; });
}

bool has_running_build(const Object* object) {
  if (object->type != ObjectType::program) return false;
  const std::vector<ProgramBuild>& builds = static_cast<const Program*>(object)->builds;
  return std::ranges::find(builds, ProgramBuild::Status::running, &ProgramBuild::status) != builds.end();
}

/// Returns nothing while some thread or callback could still set an event.
std::optional<std::string> sample_threads() {
  ThreadIds blocked;
  ThreadIds of_drivers;
  {
    const LockedState state;
    if (ungated_waits != 0 || std::ranges::any_of(state->live_objects(), has_running_build)) return std::nullopt;
    if (!std::ranges::all_of(state->awaited_by_callbacks, Order::is_gated)) return std::nullopt;
    for (const auto& [thread, call] : monitor().calls) {
      if (!is_stuck(call)) return std::nullopt;
      blocked.insert(thread);
    }
    of_drivers = driver_threads();
  }
  const std::optional<std::string> threads = describe_idle_threads(blocked, of_drivers);
  const LockedState lock;
  return threads ? std::optional(*threads + std::to_string(calls_seen.total())) : std::nullopt;
}

std::set<const Gate*> gates_of_live_events(const State& state) {
  std::set<const Gate*> gates;
  for (const Object* object : state.live_objects()) {
    if (object->type == ObjectType::event) gates.insert(static_cast<const Event*>(object)->gate.get());
  }
  return gates;
}

/// Tells whether the application has released one of the user events, so that no thread at all can set it.
bool has_released_gate(const BlockedCall& call, const std::set<const Gate*>& live) {
  return std::ranges::any_of(call.wait.gates,
                             [&](const auto& gate) { return !gate->open && !live.contains(gate.get()); });
}

void report_stuck_calls(bool all_threads_idle) {
  std::vector<Deadlock> deadlocks;
  {
    const LockedState state;
    const std::set<const Gate*> live = gates_of_live_events(*state);
    for (auto& [thread, call] : monitor().calls) {
      if (call.reported || !(all_threads_idle ? is_stuck(call) : has_released_gate(call, live))) continue;
      call.reported = true;
      Deadlock& deadlock = deadlocks.emplace_back(call.wait);
      std::erase_if(deadlock.gates, [](const auto& gate) { return gate->open; });
      deadlock.released = !all_threads_idle;
    }
  }
  for (const Deadlock& deadlock : deadlocks) check_and_report(deadlock);
}

bool has_unreported_calls() {
  const LockedState lock;
  monitor().running = std::ranges::any_of(monitor().calls, [](const auto& entry) { return !entry.second.reported; });
  return monitor().running;
}

void run_monitor() {
  std::optional<std::string> previous;
  int unchanged = 0;
  while (has_unreported_calls()) {
    std::this_thread::sleep_for(kSampleInterval);
    std::optional<std::string> now = sample_threads();
    unchanged = now && now == previous ? unchanged + 1 : 0;
    previous = std::move(now);
    report_stuck_calls(unchanged >= kIdleSamplesForDeadlock);
  }
}

}  // namespace

void add_blocked_call(Deadlock wait) {
  monitor().calls[gettid()] = {std::move(wait)};
  if (!monitor().running) monitor().running = start_own_thread([] { catch_exceptions(run_monitor); });
}

void remove_blocked_call() { monitor().calls.erase(gettid()); }

void begin_ungated_wait() { ++ungated_waits; }
void end_ungated_wait() { --ungated_waits; }

void forget_blocked_calls() {
  monitor() = {};
  ungated_waits = 0;
}

}  // namespace clvet::watchdog
