#include "layer/postmortem/watchdog/waits.hpp"

#include <algorithm>

#include "layer/postmortem/watchdog/monitor.hpp"

namespace clvet::watchdog {
namespace {

constinit thread_local const CallFrame* ungated_frame __attribute__((tls_model("initial-exec"))) = nullptr;
constinit thread_local const CallFrame* blocked_frame __attribute__((tls_model("initial-exec"))) = nullptr;

void enter_ungated_wait() {
  if (ungated_frame != nullptr) return;
  ungated_frame = this_thread.frame;
  begin_ungated_wait();
}

}  // namespace

void on_waiting(Waiting& waiting) {
  const auto has_gates = [](const Position& position) { return position.after && position.after->latch; };
  if (std::ranges::none_of(waiting.positions, has_gates)) return enter_ungated_wait();
  Deadlock wait{this_thread.frame->call_stack()};
  const LockedState lock;
  for (const Position& position : waiting.positions) {
    std::ranges::copy(Order::closed_gates(position), std::back_inserter(wait.gates));
  }
  if (wait.gates.empty()) return enter_ungated_wait();
  add_blocked_call(std::move(wait));
  blocked_frame = this_thread.frame;
}

void on_call_left(CallLeft& left) {
  if (ungated_frame == &left.frame) {
    ungated_frame = nullptr;
    end_ungated_wait();
  }
  if (blocked_frame != &left.frame) return;
  blocked_frame = nullptr;
  const LockedState lock;
  remove_blocked_call();
}

}  // namespace clvet::watchdog
