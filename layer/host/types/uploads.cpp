#include "layer/host/types/uploads.hpp"

#include <atomic>

#include "layer/host/types/structs.hpp"
#include "layer/model/events.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::host {
namespace {

constexpr size_t kMostScenes = 256;
constinit std::array<std::atomic<bool>, 1 << 14> stacks_seen{};
constinit std::atomic<size_t> scenes_taken{0};

bool is_first_from(CallStack call_stack) {
  if (call_stack.id >= stacks_seen.size() || stacks_seen[call_stack.id].load(std::memory_order_relaxed)) return false;
  return !stacks_seen[call_stack.id].exchange(true) && ++scenes_taken <= kMostScenes;
}

void keep_scene(const Memory& memory, const void* source, CallStack call_stack) {
  if (!memory.is_buffer() || memory.offset != 0) return;
  auto scene = std::make_shared<const Scene>(source);
  const LockedState state;
  memory.storage->attached.get<Upload>() = {std::move(scene), call_stack};
  ++memory.storage->changes;
}

template <class Call>
void on_made_from_host(Returned<Call>& made) {
  if (made.result == nullptr || made.call.host_ptr == nullptr || !is_first_from(made.frame.call_stack())) return;
  const std::shared_ptr<const Memory> buffer = LockedState()->share<Memory>(made.result);
  if (buffer) keep_scene(*buffer, made.call.host_ptr, made.frame.call_stack());
}

void on_upload(Submitting& submitting) {
  const Command& command = submitting.command;
  const bool unmaps_writes = command.unmaps && command.unmaps->writes();
  if ((!command.host_source && !unmaps_writes) || command.accesses.size() != 1) return;
  const Access& access = command.accesses.front();
  if (access.region.offset != 0 || !access.region.contiguous() || !is_first_from(command.call_stack)) return;
  if (!unmaps_writes && command.host_source->region.offset != 0) return;
  keep_scene(*access.memory, unmaps_writes ? command.unmaps->pointer : command.host_source->pointer,
             command.call_stack);
}

}  // namespace

void install_uploads() {
  prepare_structs();
  // An interpreter's data has no types in debug information.
  if (has_frame_provider()) return;
  if (!is_enabled(CheckId::struct_layout_mismatch) && !is_enabled(CheckId::buffer_type_mismatch)) return;
  observe(on_made_from_host<call::CreateBuffer>);
  observe(on_made_from_host<call::CreateBufferWithProperties>);
  observe(on_made_from_host<call::CreateBufferWithPropertiesINTEL>);
  observe(on_upload);
}

}  // namespace clvet::host
