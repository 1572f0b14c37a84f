#include "layer/track/lifetimes.hpp"

#include <cstring>

#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/track/downloads.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

bool returns_handles(cl_uint name) {
  switch (name) {
    case CL_DEVICE_PARENT_DEVICE:
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_CONTEXT:
    case CL_QUEUE_DEVICE:
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_MEM_CONTEXT:
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_PROGRAM_DEVICES:
    case CL_KERNEL_CONTEXT:
    case CL_KERNEL_PROGRAM:
    case CL_EVENT_COMMAND_QUEUE:
    case CL_EVENT_CONTEXT:
      return true;
    default:
      return false;
  }
}

std::optional<ObjectType> type_returned_by(CallId call) {
  const std::string_view result = info_of(call).result_type;
  if (result == "cl_context") return ObjectType::context;
  if (result == "cl_command_queue") return ObjectType::queue;
  if (result == "cl_mem") return ObjectType::memory;
  if (result == "cl_sampler") return ObjectType::sampler;
  if (result == "cl_program") return ObjectType::program;
  if (result == "cl_kernel" || call == CallId::CreateKernelsInProgram) return ObjectType::kernel;
  if (result == "cl_event") return ObjectType::event;
  if (call == CallId::GetDeviceIDs || call == CallId::CreateSubDevices) return ObjectType::device;
  if (call == CallId::GetPlatformIDs) return ObjectType::platform;
  // A failed enqueue leaves its event unwritten.
  const auto arguments = info_of(call).arguments;
  if (std::ranges::find(arguments, "cl_event*", &ArgumentInfo::type) != arguments.end()) return ObjectType::event;
  return std::nullopt;
}

}  // namespace

void add_reference(uint64_t handle, const LockedState& lock) {
  Object* object = WritableState::of(lock).find_object(reinterpret_cast<const void*>(handle));
  if (object != nullptr && !object->permanent) ++object->references;
}

void drop_reference(uint64_t handle, const LockedState& lock, Aftermath& aftermath) {
  State& state = WritableState::of(lock);
  Object* object = state.find_object(reinterpret_cast<const void*>(handle));
  if (object == nullptr || object->permanent) return;
  if (object->references != 1) return state.release(*object, {}, aftermath.destroyed);

  if (!object->adopted) run_checks(LastRelease{*object}, state, aftermath.found);
  state.release(*object, this_thread.frame->call_stack(), aftermath.destroyed);
  for (const auto& dead : aftermath.destroyed) {
    if (dead->type == ObjectType::queue) abandon_downloads(static_cast<const Queue&>(*dead), state, aftermath.found);
  }
}

void lend_handles(cl_uint name, const void* value, size_t size) {
  if (!returns_handles(name)) return;
  const WritableState state;
  for (size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
    const void* handle = nullptr;
    std::memcpy(&handle, static_cast<const char*>(value) + at, sizeof handle);
    Object* object = state->find_object(handle);
    if (object != nullptr && object->holders > 0) object->lent = true;
    state->forget_tombstone(handle);
  }
}

void note_failed_creation(const CallFrame& frame) {
  const FailedCreation failure{frame.call_stack(), frame.status};
  if (frame.id == CallId::SVMAlloc || name_of(frame.id).ends_with("MemAllocINTEL"))
    WritableState()->failed_svm_allocation = failure;
  if (const auto type = type_returned_by(frame.id)) {
    const WritableState state;
    state->failed_creations[static_cast<size_t>(*type)] = failure;
    if (quirks::kReturnsPlaceholderOnFailure) state->forget_tombstone(reinterpret_cast<const void*>(frame.result));
  }
}

void inherit_objects() {
  const WritableState state;
  state->mark_all_inherited();
  state->downloads.clear();
}

}  // namespace clvet::track
