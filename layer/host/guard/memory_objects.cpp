#include "layer/host/guard/memory_objects.hpp"

#include "layer/host/guard/host_copies.hpp"
#include "layer/host/guard/mappings.hpp"
#include "layer/host/guard/poisoning.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/transfers.hpp"
#include "layer/model/memory_flags.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {

void before_creation(ByteRange host_bytes, cl_mem_flags flags) {
  if (!is_plain_host_pointer(flags)) host_bytes.end = host_bytes.begin + 1;
  {
    const LockedState lock;
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) check_given_memory(Region::of(host_bytes), CpuAccess::read, true);
    // The use has no command, so the next refresh ends it.
    add_driver_use({.bytes = host_bytes, .is_forwarded = true});
  }
  report_violations();
}

void after_creation(cl_mem handle, const void* host_pointer, cl_mem_flags flags) {
  const LockedState state;
  if (const Memory* memory = state->find<Memory>(handle)) {
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0 && memory->is_buffer() && is_plain_host_pointer(flags))
      record_unwritten_of_copy(*memory, host_pointer, state);
    if (is_enabled(CheckId::host_access_in_flight)) note_host_copy(*memory, *state);
  }
  refresh_ranges(state->order);
}

void on_destroyed(ObjectDestroyed& event) {
  if (event.object.type != ObjectType::memory) return;
  const auto& memory = static_cast<const Memory&>(event.object);
  const LockedState state;
  forget_host_copy(memory);
  retire_mappings_of(memory);
  // The driver may bring the host's copy up to date before it lets go.
  if (memory.host_pointer != nullptr) add_driver_use({.bytes = addresses_of_storage(memory), .is_forwarded = true});
  if (memory.host_pointer == nullptr) refresh_ranges(state->order);
}

}  // namespace clvet::guard
