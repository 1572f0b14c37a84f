#include <map>
#include <tuple>

#include "checks/check.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::object_leak {
namespace {

struct Leak {
  const Object* first;
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t retained = 0;  // those with more than one reference left
};

std::vector<Leak> leaks_by_stack(const State& state) {
  std::vector<Leak> leaks;
  std::map<std::tuple<StackId, RegionId, CallId>, size_t> by_stack;
  for (const Object* object : state.live_objects()) {
    if (object->references == 0 || object->permanent || object->adopted || object->inherited) continue;
    const CallStack made = object->made;
    const auto [entry, is_new] = by_stack.try_emplace({made.id, made.region, made.call}, leaks.size());
    if (is_new) leaks.push_back({object});
    Leak& leak = leaks[entry->second];
    ++leak.count;
    if (object->references > 1) ++leak.retained;
    if (object->type == ObjectType::memory) leak.bytes += static_cast<const Memory*>(object)->size;
  }
  return leaks;
}

const char* releasing_call(const Object& object) {
  if (object.made.call == CallId::SVMAlloc) return "clSVMFree";
  constexpr const char* kCalls[] = {"",
                                    "clReleaseDevice",
                                    "clReleaseContext",
                                    "clReleaseCommandQueue",
                                    "clReleaseMemObject",
                                    "clReleaseSampler",
                                    "clReleaseProgram",
                                    "clReleaseKernel",
                                    "clReleaseEvent"};
  return kCalls[static_cast<size_t>(object.type)];
}

void on_exit(const ProcessExit&, const State& state, Findings& out) {
  for (const Leak& leak : leaks_by_stack(state)) {
    const Object& first = *leak.first;
    Finding& finding = out.add("{} made by {} {} never released", counted(leak.count, first.label.noun),
                               name_of(first.made.call), leak.count == 1 ? "was" : "were");
    finding.at(first.made).detail("{} {}", leak.count == 1 ? "it is" : "the first is", first.describe());
    finding.objects.push_back(fmt::format("{} #{}", first.label.noun, first.label.number));
    if (leak.bytes != 0) finding.detail("{} bytes in all", leak.bytes);
    if (leak.retained != 0)
      finding.detail("{} of them retained as well, and each retain needs a release", leak.retained);
    const bool is_command_event = first.type == ObjectType::event && first.parent != nullptr;
    finding.advise("call {} when it is no longer needed{}", releasing_call(first),
                   is_command_event ? ", or pass NULL for the event" : "");
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_exit); }

}  // namespace clvet::checks::object_leak
