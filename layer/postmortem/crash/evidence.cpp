#include "layer/postmortem/crash/evidence.hpp"

#include <algorithm>
#include <csignal>

#include "common/base/forever.hpp"
#include "common/base/text.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/modules.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/resolved_addresses.hpp"
#include "layer/runtime/signal_stack.hpp"

namespace clvet::crash {
namespace {

constexpr size_t kMappingsKept = 128;

struct Evidence {
  std::array<std::shared_ptr<const Mapping>, kMappingsKept> mappings;       // The state's lock guards this ring.
  std::array<std::shared_ptr<const Memory>, kMappingsKept> mapped_objects;  // A mapping does not keep its object.
  size_t mappings_seen = 0;
  std::vector<std::string> hints;  // The reporter's lock guards these.
};

Evidence& evidence() {
  static Forever<Evidence> instance;
  return *instance;
}

void remember_mapping(Enqueued& event) {
  if (!event.command.maps) return;
  Evidence& known = evidence();
  const size_t slot = known.mappings_seen++ % kMappingsKept;
  known.mappings[slot] = event.command.maps;
  known.mapped_objects[slot] = event.command.maps->memory.lock();
}

template <class Event>
void on_slow_call(Event& /*event*/) {
  remember_call(this_thread.frame->call_stack());
}

void remember_hint(FindingLogged& event) {
  if (event.record.id == name_of(CheckId::svm_language_version) && evidence().hints.empty()) {
    evidence().hints.push_back(event.record.message);
  }
}

std::vector<std::shared_ptr<const Mapping>> latest_mappings() {
  const Evidence& known = evidence();
  std::vector<std::shared_ptr<const Mapping>> latest;
  for (size_t age = 1; age <= std::min(known.mappings_seen, known.mappings.size()); ++age) {
    latest.push_back(known.mappings[(known.mappings_seen - age) % known.mappings.size()]);
  }
  return latest;
}

std::vector<CallInProgress> calls_with_stacks() {
  std::vector<CallInProgress> calls;
  for (RecordedCall& call : recorder::calls_in_progress()) {
    const CallStack latest = call.thread < latest_calls.size() ? latest_calls[call.thread].call_stack : CallStack{};
    const bool is_that_call = latest.known() && name_of(latest.call) == call.name;
    calls.push_back({std::move(call), is_that_call ? latest : CallStack{}});
  }
  return calls;
}

/// Finds the enqueue of the command that a driver's thread was running, if only one can be meant.
CallStack enqueue_behind(const Crash& crash) {
  std::vector<CallStack> candidates;
  for (const CommandInFlight& command : crash.commands) {
    if (command.kernel != nullptr && quirks::is_library_of_kernel(base_name(crash.module), *command.kernel)) {
      return command.call_stack;
    }
    candidates.push_back(command.call_stack);
  }
  for (const auto& [call, call_stack] : crash.calls_in_progress) {
    if (call_stack.known() && call.name.starts_with("clEnqueue")) candidates.push_back(call_stack);
  }
  const auto is_first = [&](const CallStack& call_stack) { return call_stack.id == candidates.front().id; };
  return !candidates.empty() && std::ranges::all_of(candidates, is_first) ? candidates.front() : CallStack{};
}

CallStack stack_of(std::span<const uintptr_t> native, const Crash& crash) {
  std::vector<uintptr_t> frames(native.begin(), native.end());
  if (const CallStack enqueue = crash.on_driver_thread ? enqueue_behind(crash) : CallStack{}; enqueue.known()) {
    while (frames.size() > 1 && resolved_addresses.libc.contains(frames.back())) frames.pop_back();
    std::ranges::copy(addresses_of(enqueue.id), std::back_inserter(frames));
    return {intern_stack(frames), enqueue.region, enqueue.call};
  }
  const CallStack here = capture_call_stack(this_thread.frame != nullptr ? this_thread.frame->id : CallId::none);
  std::ranges::copy_if(addresses_of(here.id), std::back_inserter(frames), is_interned_frame);
  return {intern_stack(frames), here.region, here.call};
}

/// glibc keeps a reason such as "double free or corruption (out)", or the text of a failed assertion.
std::string abort_message() {
  if (resolved_addresses.abort_message == nullptr || *resolved_addresses.abort_message == nullptr) return {};
  // The text follows its size.
  const std::string text = static_cast<const char*>(*resolved_addresses.abort_message) + sizeof(unsigned);
  return text.substr(0, text.find('\n'));
}

}  // namespace

void describe_crash(const FatalSignal& fatal, std::span<const uintptr_t> stack) {
  Crash crash{fatal};
  if (const auto module = host::find_module(fatal.instruction)) crash.module = module->path();
  crash.thread = this_thread.number;
  crash.on_driver_thread = signals::is_driver_thread && !this_thread.in_event_callback;
  if (fatal.signal == SIGABRT) crash.abort_message = abort_message();
  crash.calls_in_progress = calls_with_stacks();
  crash.commands = recorder::commands_in_flight();
  crash.call_stack = stack_of(stack, crash);
  crash.mappings = latest_mappings();
  crash.hints = evidence().hints;

  Findings found;
  notify_observers(Crashing{state_without_lock(), found});
  run_checks(crash, state_without_lock(), found);
  report(found);
}

void collect_evidence() {
  evidence();
  observe(remember_mapping);
  observe(on_slow_call<Submitting>);
  observe(on_slow_call<Waiting>);
  observe(remember_hint);
}

}  // namespace clvet::crash
