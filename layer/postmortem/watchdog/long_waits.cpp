#include "layer/postmortem/watchdog/long_waits.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "common/base/forever.hpp"
#include "layer/model/events.hpp"
#include "layer/postmortem/watchdog/launch_events.hpp"
#include "layer/postmortem/watchdog/progress.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::watchdog {
namespace {

using Clock = ProgressSampler::Clock;

constexpr auto kLongWait = std::chrono::milliseconds(250);

struct OpenWait {
  const CallFrame* frame;
  Clock::time_point began;
  CallStack call_stack;  // It is kept only with --hang-after, like the next.
  std::vector<Position> positions;
};

/// The state's lock guards this.
struct OpenWaits {
  std::vector<OpenWait> list;  // the oldest first
  bool has_thread = false;
  bool had_wait = false;  // since the thread last looked
};

OpenWaits& open_waits() {
  static Forever<OpenWaits> waits;
  return *waits;
}

constinit thread_local const CallFrame* waiting_frame __attribute__((tls_model("initial-exec"))) = nullptr;

bool ends_hangs() { return settings().hang_after && is_enabled(CheckId::hang); }

[[noreturn]] void end_hang(const OpenWait& wait, std::vector<CommandProgress> commands) {
  Hang hang{wait.call_stack, *settings().hang_after, std::move(commands)};
  {
    const LockedState lock;
    for (const Position& position : wait.positions)
      std::ranges::copy(Order::closed_gates(position), std::back_inserter(hang.gates));
  }
  check_and_report(hang);
  log_final_repeats();
  // Exit handlers would wait for the same command, so only the streams are flushed.
  std::fflush(stdout);
  _exit(settings().error_exitcode.value_or(kFindingsStatus));
}

void watch_waits() {
  ProgressSampler sampler;
  while (true) {
    std::this_thread::sleep_for(kLongWait);
    std::optional<OpenWait> oldest;
    {
      const LockedState lock;
      OpenWaits& waits = open_waits();
      waits.has_thread = std::exchange(waits.had_wait, false) || !waits.list.empty();
      if (!waits.has_thread) return;
      if (!waits.list.empty()) oldest = waits.list.front();
    }
    const std::chrono::duration<double> waited = oldest ? Clock::now() - oldest->began : Clock::duration();
    if (waited < kLongWait) continue;
    std::vector<CommandProgress> commands = sampler.sample();
    if (ends_hangs() && waited.count() >= *settings().hang_after) end_hang(*oldest, std::move(commands));
  }
}

void begin_wait(Waiting& waiting) {
  if (waiting_frame != nullptr || (!has_watched_launches() && !settings().hang_after)) return;
  OpenWait wait{this_thread.frame, Clock::now()};
  if (ends_hangs()) {
    wait.call_stack = wait.frame->call_stack();
    wait.positions.assign(waiting.positions.begin(), waiting.positions.end());
  }
  waiting_frame = wait.frame;
  const LockedState lock;
  OpenWaits& waits = open_waits();
  waits.list.push_back(std::move(wait));
  waits.had_wait = true;
  if (!waits.has_thread) waits.has_thread = start_own_thread([] { catch_exceptions(watch_waits); });
}

void end_wait(CallLeft& left) {
  if (waiting_frame != &left.frame) return;
  waiting_frame = nullptr;
  const LockedState lock;
  std::erase_if(open_waits().list, [&](const OpenWait& wait) { return wait.frame == &left.frame; });
}

}  // namespace

void observe_long_waits() {
  open_waits();
  observe(begin_wait);
  observe(end_wait);
  observe<Forked>([](Forked&) { open_waits() = {}; });
}

}  // namespace clvet::watchdog
