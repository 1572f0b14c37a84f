#include <map>
#include <span>
#include <tuple>

#include "checks/check.hpp"
#include "common/base/text.hpp"
#include "common/formats/leak_list.hpp"

namespace clvet::checks::object_leak {
namespace {

// A place that has leaked this often is taken to leak whenever it runs.
constexpr uint64_t kRepeatedLeak = 3;

/// Sums up the objects that one place made in one region.
struct Leak {
  const Object* first;
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t retained = 0;  // those with more than one reference left
  uint64_t calls = 0;     // that made them, since one call can make several
};

bool is_from_another_call(const Object& object, const Object& first) {
  if (&object == &first) return true;
  if (object.made.call == CallId::CreateSubDevices) return false;
  if (object.made.call != CallId::CreateKernelsInProgram) return true;
  return static_cast<const Kernel&>(object).name == static_cast<const Kernel&>(first).name;
}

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
    if (is_from_another_call(*object, *leak.first)) ++leak.calls;
    if (object->references > 1) ++leak.retained;
    if (object->type == ObjectType::memory) leak.bytes += static_cast<const Memory*>(object)->size;
  }
  return leaks;
}

const char* releasing_call(const Object& object) {
  if (object.made.call == CallId::SVMAlloc) return "clSVMFree";
  if (object.type == ObjectType::memory && static_cast<const Memory&>(object).is_usm()) return "clMemBlockingFreeINTEL";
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

/// Stored baselines and suppressions hold this text.
std::string message_of(const Leak& leak) {
  return fmt::format("{} made by {} {} never released", counted(leak.count, leak.first->label.noun),
                     name_of(leak.first->made.call), leak.count == 1 ? "was" : "were");
}

std::string number_of(const Object& object) { return fmt::format("{} #{}", object.label.noun, object.label.number); }

void report_alone(const Leak& leak, Findings& out) {
  const Object& first = *leak.first;
  Finding& finding = out.add("{}", message_of(leak));
  finding.at(first.made).detail("{} {}", leak.count == 1 ? "it is" : "the first is", first.describe());
  finding.objects.push_back(number_of(first));
  if (leak.bytes != 0) finding.detail("{} in all", counted(leak.bytes, "byte"));
  if (leak.retained != 0) finding.detail("{} of them retained as well, and each retain needs a release", leak.retained);
  const bool is_command_event = first.type == ObjectType::event && first.parent != nullptr;
  finding.advise("call {} when it is no longer needed{}", releasing_call(first),
                 is_command_event ? ", or pass NULL for the event" : "");
}

/// common/formats/leak_list.hpp takes this finding apart again.
void report_list(std::span<const Leak> leaks, Findings& out) {
  Finding& finding = out.add("{}", message_of_leak_list(leaks.size()));
  CallStack place = leaks.front().first->made;
  place.region = 0;  // The list belongs to the whole process.
  finding.at(place).distinguish("list").advise("this is harmless if they are made only once; else release them");
  for (const Leak& leak : leaks) {
    const Object& first = *leak.first;
    std::string facts = first.describe() + (leak.count > 1 ? " and more" : "");
    if (leak.bytes != 0) facts += fmt::format(", {}", counted(leak.bytes, "byte"));
    if (leak.retained != 0) facts += ", retained as well";
    if (first.made.region != 0) facts += fmt::format(", in '{}'", region_name(first.made.region));
    finding.detail("{}: {}, for {}", message_of(leak), facts, releasing_call(first));
    finding.related.push_back({.label = number_of(first) + " made", .call_stack = first.made});
    finding.objects.push_back(number_of(first));
  }
}

void on_exit(const ProcessExit&, const State& state, Findings& out) {
  const std::vector<Leak> leaks = leaks_by_stack(state);
  std::map<std::pair<StackId, CallId>, uint64_t> calls_in_all_regions;
  for (const Leak& leak : leaks) calls_in_all_regions[{leak.first->made.id, leak.first->made.call}] += leak.calls;

  std::vector<Leak> long_lived;
  for (const Leak& leak : leaks) {
    if (calls_in_all_regions[{leak.first->made.id, leak.first->made.call}] >= kRepeatedLeak) {
      report_alone(leak, out);
    } else {
      long_lived.push_back(leak);
    }
  }
  if (long_lived.size() == 1) report_alone(long_lived.front(), out);
  if (long_lived.size() > 1) report_list(long_lived, out);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_exit); }

}  // namespace clvet::checks::object_leak
