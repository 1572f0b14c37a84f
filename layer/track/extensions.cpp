#include "layer/track/extensions.hpp"

#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/kernel_arguments.hpp"

namespace clvet::track {
namespace {

bool mentions(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

void assume_the_worst(const call::UnknownExtension& call) {
  const std::string_view name = call.name;
  if (name.starts_with("clSetKernelArg")) {
    set_opaque_argument(reinterpret_cast<const void*>(call.arguments[0]), static_cast<uint32_t>(call.arguments[1]));
  }
  const bool submits = name.starts_with("clEnqueue") || mentions(name, "Blocking");
  {
    const WritableState state;
    state->unmodelled.pointers |= mentions(name, "Alloc") || mentions(name, "Pointer");
    state->unmodelled.ordering |= submits && mentions(name, "Semaphore");
    state->unmodelled.writes |= submits || mentions(name, "ContentSize");
    // Its wait list, its event and whether it blocks are all unknown.
    if (submits) state->order.complete_everything();
  }
  if (submits) notify_observers(Completed{.in_callback = true});
}

std::optional<ObjectType> type_created_by(std::string_view name) {
  if (name.starts_with("clCreateBuffer") || name.starts_with("clCreateImage")) return ObjectType::memory;
  if (name.starts_with("clCreateCommandQueue")) return ObjectType::queue;
  if (name.starts_with("clCreateProgramWith")) return ObjectType::program;
  return std::nullopt;
}

}  // namespace

void count_unmodelled_call() { ++WritableState()->unmodelled.calls; }

void note_unmodelled_call(std::string_view name) {
  count_unmodelled_call();
  catch_exceptions(
      [&] { check_and_report(Skipped{std::string(name), "clvet does not model this extension function"}); });
}

uintptr_t forward(call::UnknownExtension call, const Dispatch& next) {
  catch_exceptions([&] { assume_the_worst(call); });
  note_unmodelled_call(call.name);
  const uintptr_t result = call.forward(next);
  count_unmodelled_call();
  return result;
}

void record(const call::UnknownExtension& call, uintptr_t result) {
  const std::optional<ObjectType> type = type_created_by(call.name);
  if (type && result != 0) discover_created(reinterpret_cast<void*>(result), *type);
}

void note_unwrapped_function(const char* name) {
  WritableState()->unmodelled = {.calls = UINT64_MAX / 2, .pointers = true, .ordering = true, .writes = true};
  check_and_report(Skipped{name, "the application looked up more extension functions than clvet can follow"});
}

}  // namespace clvet::track
