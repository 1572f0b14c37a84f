#include "layer/track/extensions.hpp"

#include "layer/model/inferred_type.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/command_buffers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/named_objects.hpp"

namespace clvet::track {
namespace {

bool mentions(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

/// Whatever the call names may be written by it, or later through it.
void forget_contents(const NamedObjects& named, State& state) {
  for (const auto& memory : named.memory) {
    state.edit(*memory->storage).unwritten.note_written(Region::of(memory->bytes()));
    if (auto* type = memory->storage->attached.find<inferred_types::InferredType>()) *type = {.sampled = true};
  }
}

/// The command's event and whether it blocks are unknown, so its queue and the events that it names count as waited
/// for. It returns false when the call names no queue first, as every such function is meant to.
bool allow_for_command(const call::UnknownExtension& call) {
  {
    const WritableState state;
    Queue* queue = state->find<Queue>(reinterpret_cast<const void*>(call.arguments[0]));
    if (queue == nullptr) return false;
    const NamedObjects named(call.arguments, *state);
    forget_contents(named, *state);
    state->order.complete(state->order.end_of(queue->timeline));
    for (const Position& event : named.events) state->order.complete(event);
  }
  notify_observers(Completed{.in_callback = true});
  allow_for_unguarded_command(call.name);
  return true;
}

void allow_for(const call::UnknownExtension& call) {
  const std::string_view name = call.name;
  const bool sets_argument = name.starts_with("clSetKernelArg");
  if (sets_argument) {
    set_opaque_argument(reinterpret_cast<const void*>(call.arguments[0]), static_cast<uint32_t>(call.arguments[1]));
  }
  if (sets_argument || mentions(name, "ContentSize")) {
    // The first word is a kernel, whose other arguments this call does not touch, or a buffer.
    const WritableState state;
    forget_contents(NamedObjects(std::span(call.arguments).subspan(sets_argument ? 1 : 0, 3), *state), *state);
  }
  if (mentions(name, "Alloc") || mentions(name, "Pointer")) allow_for_unknown_pointers(name);
  if (mentions(name, "Blocking")) allow_for_unknown_wait(name);
  if (!name.starts_with("clEnqueue")) return;
  if (mentions(name, "Semaphore")) allow_for_unknown_ordering(name);
  if (allow_for_command(call)) return;
  allow_for_unknown_wait(name);
  allow_for_unknown_writes(name);
}

std::optional<ObjectType> type_created_by(std::string_view name) {
  if (name.starts_with("clCreateBuffer") || name.starts_with("clCreateImage")) return ObjectType::memory;
  if (name.starts_with("clCreateCommandQueue")) return ObjectType::queue;
  if (name.starts_with("clCreateProgramWith")) return ObjectType::program;
  return std::nullopt;
}

}  // namespace

uintptr_t forward(call::UnknownExtension call, const Dispatch& next) {
  catch_exceptions([&] { allow_for(call); });
  note_unmodelled_call(call.name);
  const uintptr_t result = call.forward(next);
  count_unmodelled_call();
  return result;
}

void record(const call::UnknownExtension& call, uintptr_t result) {
  note_command_buffer_call(call, static_cast<cl_int>(result));
  const std::optional<ObjectType> type = type_created_by(call.name);
  if (type && result != 0) discover_created(reinterpret_cast<void*>(result), *type);
}

void note_unwrapped_function(const char* name) {
  WritableState()->unmodelled.calls = UINT64_MAX / 2;
  allow_for_unknown_pointers(name);
  allow_for_unknown_ordering(name);
  allow_for_unknown_writes(name);
  check_and_report(Skipped{name, "the application looked up more extension functions than clvet can follow"});
}

}  // namespace clvet::track
