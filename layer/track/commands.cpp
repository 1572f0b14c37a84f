#include "layer/track/commands.hpp"

#include <algorithm>

#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/downloads.hpp"
#include "layer/track/flushes.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

/// Says whether the command copies one run of bytes to another, at once and where clvet sees all later writes.
bool is_plain_copy(const Command& command) {
  if (command.launch || command.accesses.size() != 2 || Order::is_gated(command.position)) return false;
  const Access& source = command.accesses[0];
  const Access& target = command.accesses[1];
  if (source.writes || !target.writes || target.memory->has_unseen_writers()) return false;
  return source.region.contiguous() && target.region.contiguous() && source.region.width == target.region.width;
}

Use use_by(const Command& command, const Region& region, bool writes) {
  Use use{command.position, region, writes};
  use.by_mapping = command.maps || command.unmaps;
  use.queue_number = command.queue->label.number;
  use.call_stack = command.call_stack;
  if (command.launch) use.kernel = command.launch->kernel->name;
  use.assumed = command.has_assumed_accesses();
  return use;
}

/// A kernel that updates memory in place reads and writes the same bytes, and the write covers the read.
bool covers_read(const Access& write, const Access& read) {
  return write.writes && !read.writes && write.memory == read.memory && write.region == read.region &&
         write.certainty >= read.certainty && (read.atomic || !write.atomic);
}

void record_uses(const Command& command, State& state) {
  for (const Access& access : command.accesses) {
    if (&access != &command.accesses.back() && covers_read(*std::next(&access), access)) continue;
    Use use = use_by(command, access.region, access.writes);
    use.certainty = access.certainty;
    use.memory_serial = access.memory->serial;
    use.atomic = access.atomic;
    use.core = access.core;
    state.edit(access.storage()).remember(std::move(use), state.order);
  }
  for (const auto* host : {&command.host_source, &command.host_target}) {
    if (!*host) continue;
    const Region addresses = (*host)->region.shifted(to_word((*host)->pointer));
    state.host_memory.remember(use_by(command, addresses, (*host)->writes), state.order);
  }
}

void record_writes(const Command& command, State& state) {
  for (const Access& access : command.accesses) {
    if (!access.writes || command.maps) continue;
    Write write{access.region.hull(), command.call_stack,
                access.certainty == Certainty::all && access.region.contiguous()};
    if (command.launch) {
      write.kernel = command.launch->kernel->name;
      write.launch = command.launch->number;
    }
    state.edit(access.storage()).writes.add(write);
  }
  if (is_plain_copy(command)) {
    const Access& source = command.accesses[0];
    const Access& target = command.accesses[1];
    UnwrittenBytes& unwritten = state.edit(target.storage()).unwritten;
    unwritten.note_copied(source.storage().unwritten, source.region.hull(), target.region.offset);
    if (!unwritten.empty()) ++target.storage().changes;
    return;
  }
  for (const Access& access : command.accesses) {
    if (access.writes) state.edit(access.storage()).unwritten.note_written(access.region);
  }
}

void record_mapping(const Command& command, State& state) {
  state.edit(*command.maps).map_position = command.position;
  const Storage& storage = *command.maps->memory.lock()->storage;
  state.edit(storage).mappings.add(std::const_pointer_cast<Mapping>(command.maps));
}

MappingTable& table_of_unmap(const Command& command, const LockedState& lock) {
  return WritableState::of(lock).edit(command.accesses.front().storage()).mappings;
}

void record_launch(Kernel& kernel) {
  kernel.note_thread();
  const uint32_t thread = thread_number();
  for (ArgumentHistory& argument : kernel.history) {
    if (argument.thread == thread) argument.launched = true;
    if (argument.displaced.empty()) continue;
    std::erase_if(argument.displaced, [&](const auto& earlier) { return earlier.thread == thread; });
  }
}

[[gnu::noinline]] void add_event(const Command& command, State& state, cl_event handle) {
  auto event = std::make_shared<Event>();
  event->handle = handle;
  event->made = command.call_stack;
  event->parent = command.queue;
  event->context = command.queue->context;
  event->position = command.position;
  add_to(state, event, "event");
}

/// A mapping that broke a rule, and that the driver granted all the same, still has to be unmapped.
void map_unknown_region(Command& command, const State& state, cl_mem handle, cl_map_flags flags) {
  auto memory = state.share<Memory>(handle);
  if (command.maps || !memory) return;
  command.maps = std::make_shared<Mapping>(Mapping{.memory = memory,
                                                   .memory_serial = memory->serial,
                                                   .memory_label = memory->label,
                                                   .memory_bytes = memory->bytes(),
                                                   .flags = flags,
                                                   .mapped = command.call_stack});
}

}  // namespace

void place(Command& command, const LockedState& lock, cl_command_queue queue, std::span<const cl_event> wait_list) {
  command.queue = lock->share<Queue>(queue);
  command.blocking |= command.queue->synchronous;
  for (cl_event event : wait_list) command.waits.push_back(lock->find<Event>(event)->position);
  append(command, lock);
  if (!wait_list.empty()) note_unflushed_waits(command, *lock, wait_list);
}

void append(Command& command, const LockedState& lock) {
  State& state = WritableState::of(lock);
  if (lock.is_shared()) {
    command.position = state.order.append_in_order(state.edit(*command.queue).timeline);
    return;
  }
  // The launch may read what it has written itself, so this cannot wait until the checks have run.
  if (command.writes_usm_indirectly) state.forget_unwritten_usm();
  command.position = state.order.append(state.edit(*command.queue).timeline, command.waits, command.fence);
}

void claim_unmap(const Command& command, const LockedState& lock) {
  if (!command.unmaps) return;
  table_of_unmap(command, lock).change(command.unmaps, [&](Mapping& mapping) {
    mapping.open = false;
    mapping.unmapped = command.call_stack;
    mapping.unmap_position = command.position;
  });
}

void abandon(const Command& command, const LockedState& lock) {
  if (!command.unmaps) return;
  table_of_unmap(command, lock).change(command.unmaps, [](Mapping& mapping) { mapping.open = true; });
}

void commit(const Command& command, const LockedState& lock, cl_event event) {
  State& state = WritableState::of(lock);
  record_writes(command, state);
  if (!command.blocking) record_uses(command, state);
  if (command.maps) record_mapping(command, state);
  for (const Access& access : command.accesses) {
    Storage& storage = state.edit(access.storage());
    storage.mappings.note_command(command.position, state.order);
    ++storage.accesses_recorded;
  }
  if (command.unmaps) {
    Storage& storage = state.edit(command.accesses.front().storage());
    storage.last_unmap = command.call_stack;
    storage.last_unmapped_pointer = command.unmaps->pointer;
  }
  const bool maps_contents = command.maps && command.maps->flags != CL_MAP_WRITE_INVALIDATE_REGION;
  if (!command.blocking && (command.host_target || maps_contents)) record_download(command, state);
  if (command.launch && !command.is_recorded) record_launch(state.edit(*command.launch->kernel));
  for (const auto& allocation : command.frees) state.free_svm(*allocation, command.call_stack);
  if (event != nullptr) add_event(command, state, event);
  notify_observers(Enqueued{command, state});
}

void commit_again(const Command& command, std::span<const Storage* const> storages, EarlierRun previous,
                  const LockedState& lock, cl_event event) {
  State& state = WritableState::of(lock);
  const Launch& launch = *command.launch;
  for (const Storage* each : storages) {
    Storage& storage = state.edit(*each);
    storage.writes.renew(launch.kernel->name, previous.number, launch.number);
    for (auto use = storage.uses.rbegin(); use != storage.uses.rend() && use->position.tick == previous.tick; ++use) {
      use->position = command.position;
    }
  }
  for (const ArgumentHistory& argument : launch.kernel->history)
    argument.launched |= argument.thread == this_thread.number;
  if (event != nullptr) add_event(command, state, event);
  notify_observers(EnqueuedAgain{{command, state}});
}

void locate_mapping(const call::EnqueueMapBuffer& call, void* pointer, Command& command, const LockedState& lock) {
  const bool is_empty = quirks::kGrantsEmptyMaps && pointer == nullptr;
  if (!is_empty) map_unknown_region(command, *lock, call.buffer, call.map_flags);
  if (command.maps) WritableState::of(lock).edit(*command.maps).pointer = pointer;
}

void locate_mapping(const call::EnqueueMapImage& call, void* pointer, Command& command, const LockedState& lock) {
  map_unknown_region(command, *lock, call.image, call.map_flags);
  if (!command.maps) return;
  const auto pitch = [](const size_t* given) { return given != nullptr ? *given : 0; };
  Mapping& mapping = WritableState::of(lock).edit(*command.maps);
  mapping.pointer = pointer;
  mapping.host_region =
      mapping.memory.lock()->image.host_region(call.region, pitch(call.image_row_pitch), pitch(call.image_slice_pitch));
}

void locate_mapping(const call::EnqueueSVMMap& call, cl_int, Command& command, const LockedState& lock) {
  if (command.maps) WritableState::of(lock).edit(*command.maps).pointer = call.svm_ptr;
}

}  // namespace clvet::track
