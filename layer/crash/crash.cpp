#include "layer/crash/crash.hpp"

#include <algorithm>

#include "layer/crash/landmarks.hpp"
#include "layer/crash/threads.hpp"
#include "layer/host/modules.hpp"
#include "layer/log/emit.hpp"
#include "layer/support/forever.hpp"
#include "layer/support/observers.hpp"

namespace clvet::crash {
namespace {

constexpr size_t kMappingsKept = 128;

struct Evidence {
  std::array<std::shared_ptr<const Mapping>, kMappingsKept> mappings;       // a ring, guarded by the state's lock
  std::array<std::shared_ptr<const Memory>, kMappingsKept> mapped_objects;  // a mapping does not keep its own
  size_t mappings_seen = 0;
  std::vector<std::string> hints;  // guarded by the reporter's lock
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

Site site_of(std::span<const uintptr_t> native) {
  std::vector<uintptr_t> frames(native.begin(), native.end());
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
  Crash crash{fault, site_of(stack)};
  if (const auto module = host::find_module(fault.instruction)) crash.module = module->path();
  crash.thread = this_thread.number;
  crash.on_thread_of_driver = is_thread_of_driver && !this_thread.in_event_callback;
  if (fault.signal == SIGABRT) crash.abort_message = abort_message();
  crash.calls_in_progress = recorder::calls_in_progress();
  crash.commands = recorder::commands_in_flight();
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
  observe(remember_hint);
}

}  // namespace clvet::crash
