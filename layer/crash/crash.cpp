#include "layer/crash/crash.hpp"

#include <algorithm>

#include "clvet/text.hpp"
#include "layer/crash/landmarks.hpp"
#include "layer/crash/threads.hpp"
#include "layer/host/modules.hpp"
#include "layer/log/emit.hpp"
#include "layer/support/forever.hpp"
#include "layer/support/observers.hpp"

namespace clvet::crash {
namespace {

constexpr size_t kMappingsKept = 128;
constexpr size_t kThreadsKept = 256;

struct Evidence {
  std::array<std::shared_ptr<const Mapping>, kMappingsKept> mappings;       // a ring, guarded by the state's lock
  std::array<std::shared_ptr<const Memory>, kMappingsKept> mapped_objects;  // a mapping does not keep its own
  size_t mappings_seen = 0;
  std::array<Site, kThreadsKept> calls;  // the latest enqueue or wait of each thread, which writes it
  std::vector<std::string> hints;        // guarded by the reporter's lock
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
void remember_call(Event& /*event*/) {
  if (this_thread.number < kThreadsKept) evidence().calls[this_thread.number] = this_thread.frame->site();
}

void remember_hint(Published& event) {
  if (event.record.id == "svm-language-version" && evidence().hints.empty()) {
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

std::vector<CallInProgress> calls_with_sites() {
  std::vector<CallInProgress> calls;
  for (RecordedCall& call : recorder::calls_in_progress()) {
    const Site latest = call.thread < kThreadsKept ? evidence().calls[call.thread] : Site{};
    const bool is_that_call = latest.known() && name_of(latest.call) == call.name;
    calls.push_back({std::move(call), is_that_call ? latest : Site{}});
  }
  return calls;
}

/// The enqueue of the command that a driver's thread was running, where that is plain.
Site enqueue_behind(const Crash& crash) {
  std::vector<Site> candidates;
  for (const recorder::CommandInFlight& command : crash.commands) {
    // PoCL names a kernel's library after it.
    if (command.kernel != nullptr && base_name(crash.module) == *command.kernel + ".so") return command.site;
    candidates.push_back(command.site);
  }
  for (const auto& [call, site] : crash.calls_in_progress) {
    if (site.known() && call.name.starts_with("clEnqueue")) candidates.push_back(site);
  }
  const auto is_first = [&](const Site& site) { return site.stack == candidates.front().stack; };
  return !candidates.empty() && std::ranges::all_of(candidates, is_first) ? candidates.front() : Site{};
}

Site site_of(std::span<const uintptr_t> native, const Crash& crash) {
  std::vector<uintptr_t> frames(native.begin(), native.end());
  if (const Site enqueue = crash.on_thread_of_driver ? enqueue_behind(crash) : Site{}; enqueue.known()) {
    while (frames.size() > 1 && landmarks.libc.contains(frames.back())) frames.pop_back();
    std::ranges::copy(addresses_of(enqueue.stack), std::back_inserter(frames));
    return {intern_stack(frames), enqueue.region, enqueue.call};
  }
  const Site here = capture_site(this_thread.frame != nullptr ? this_thread.frame->id : CallId::none);
  std::ranges::copy_if(addresses_of(here.stack), std::back_inserter(frames), is_interned_frame);
  return {intern_stack(frames), here.region, here.call};
}

/// Such as "double free or corruption (out)", or a failed assertion.
std::string abort_message() {
  if (landmarks.abort_message == nullptr || *landmarks.abort_message == nullptr) return {};
  const std::string text = static_cast<const char*>(*landmarks.abort_message) + sizeof(unsigned);  // after its size
  return text.substr(0, text.find('\n'));
}

}  // namespace

void describe_crash(const Fault& fault, std::span<const uintptr_t> stack) {
  Crash crash{fault};
  if (const auto module = host::find_module(fault.instruction)) crash.module = module->path();
  crash.thread = this_thread.number;
  crash.on_thread_of_driver = is_thread_of_driver && !this_thread.in_event_callback;
  if (fault.signal == SIGABRT) crash.abort_message = abort_message();
  crash.calls_in_progress = calls_with_sites();
  crash.commands = recorder::commands_in_flight();
  crash.site = site_of(stack, crash);
  crash.mappings = latest_mappings();
  crash.hints = evidence().hints;

  Findings found;
  notify(LastFindings{state_without_lock(), found});
  inspect(crash, state_without_lock(), found);
  emit(found);
}

void collect_evidence() {
  evidence();
  observe(remember_mapping);
  observe(remember_call<Submitting>);
  observe(remember_call<Waiting>);
  observe(remember_hint);
}

}  // namespace clvet::crash
