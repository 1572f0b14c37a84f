#include "layer/launch/twin/written.hpp"

#include <algorithm>
#include <map>

#include "layer/launch/twin/workspace.hpp"

namespace clvet::twin {

struct WrittenShadows::Shadow {
  Buffer buffer;
  std::weak_ptr<const Storage> storage;
  uint64_t queue_serial = 0;
  uint32_t generation = 0;   // of the storage's UnwrittenBytes
  UnwrittenBytes unchanged;  // what nothing has written out of a twin's sight since the buffer was brought up to date
  Tick followed;             // the latest command whose writes reach the shadow by themselves
};

namespace {

using Shadow = WrittenShadows::Shadow;

/// This is attached to a context.
struct ContextShadows {
  std::map<const Storage*, std::shared_ptr<Shadow>> by_storage;
};

auto& shadows_of(const Command& command) { return command.queue->context->attached.get<ContextShadows>().by_storage; }

std::shared_ptr<Shadow> usable_shadow(const Command& command, const Memory& memory) {
  const auto found = shadows_of(command).find(memory.storage.get());
  if (found == shadows_of(command).end() || found->second->storage.lock() != memory.storage) return nullptr;
  if (found->second->generation != memory.storage->unwritten.generation()) return nullptr;
  const bool in_order = found->second->queue_serial == command.queue->serial && !command.queue->timeline.out_of_order;
  return in_order ? found->second : nullptr;
}

/// Behind a user event, the host can still write the memory before the command runs.
bool can_use_shadows(const Command& command, const State& state) {
  return !Order::is_gated(command.position) && !state.unmodelled.writes && command.queue->device->limits.version >= 120;
}

bool is_by_pointer(const Command& command, const Access& access) {
  return access.parameter >= 0 && twin_abi::has_written_shadow(command.launch->info().parameters[access.parameter]);
}

bool needs_shadow(const Command& command, const Access& access) {
  if (!is_by_pointer(command, access)) return false;
  if (access.writes && access.certainty == Certainty::all && access.region.width == access.storage().size) return false;
  if (usable_shadow(command, *access.memory)) return true;
  if (access.writes && access.certainty == Certainty::all) return false;
  return access.storage().unwritten.first_within(access.region.hull()).has_value();
}

/// Another command may have written part of an argument's storage out of the twin's sight, as an image does.
bool is_written_unseen(const Command& command, const Storage& storage) {
  return std::ranges::any_of(command.accesses, [&](const Access& access) {
    return access.writes && &access.storage() == &storage && !is_by_pointer(command, access);
  });
}

std::shared_ptr<Shadow> make_shadow(const Command& command, const Memory& memory, const UnwrittenBytes& unwritten) {
  const uint64_t size = memory.storage->size;
  if (size > command.queue->device->limits.max_allocation) return nullptr;
  std::vector<uint8_t> marks(size, 1);
  for (const ByteRange range : unwritten.all_within({0, size}))
    std::fill_n(marks.begin() + range.begin, range.size(), 0);
  auto shadow =
      std::make_shared<Shadow>(Shadow{.buffer = Workspace::make_buffer(*command.queue->context, size, marks.data()),
                                      .storage = memory.storage,
                                      .queue_serial = command.queue->serial,
                                      .generation = unwritten.generation(),
                                      .unchanged = UnwrittenBytes(size)});
  if (!shadow->buffer.memory) return nullptr;
  const LockedState state;
  std::erase_if(shadows_of(command), [](const auto& entry) { return entry.second->storage.expired(); });
  return shadows_of(command)[memory.storage.get()] = shadow;
}

/// Marks as written all that lies between the unchanged ranges. Returns false when the driver refuses.
bool mark_changes(const Command& command, const Buffer& shadow, const UnwrittenBytes& unchanged) {
  std::vector<ByteRange> kept = unchanged.all_within({0, shadow.size});
  kept.push_back({shadow.size, shadow.size});
  uint64_t begin = 0;
  for (const ByteRange range : kept) {
    const uint8_t written = 1;
    if (begin < range.begin &&
        driver().clEnqueueFillBuffer(command.queue->id(), shadow.memory.get(), &written, 1, begin, range.begin - begin,
                                     0, nullptr, nullptr) != CL_SUCCESS) {
      return false;
    }
    begin = range.end;
  }
  return true;
}

/// Returns a shadow that is right for the next command on the queue, or null when the driver refuses.
std::shared_ptr<Shadow> current_shadow(const Command& command, const Memory& memory) {
  std::shared_ptr<Shadow> shadow;
  UnwrittenBytes bytes;
  {
    const LockedState state;
    shadow = usable_shadow(command, memory);
    bytes = shadow ? std::exchange(shadow->unchanged, UnwrittenBytes(memory.storage->size)) : memory.storage->unwritten;
  }
  if (!shadow) return make_shadow(command, memory, bytes);
  if (mark_changes(command, shadow->buffer, bytes)) return shadow;
  const LockedState state;
  shadows_of(command).erase(memory.storage.get());
  return nullptr;
}

}  // namespace

bool needs_written_shadows(const Command& command) {
  const LockedState state;
  return can_use_shadows(command, *state) &&
         std::ranges::any_of(command.accesses, [&](const Access& access) { return needs_shadow(command, access); });
}

bool WrittenShadows::prepare(const Command& command, HiddenArguments& hidden) {
  std::map<const Storage*, const Memory*> needed;
  {
    const LockedState state;
    if (!can_use_shadows(command, *state)) return true;
    const bool may_move_padding = std::ranges::any_of(command.accesses, [&](const Access& access) {
      return !access.writes && needs_shadow(command, access) &&
             command.launch->verdict->uses[access.parameter].first_reads_copy;
    });
    for (const Access& access : command.accesses) {
      const bool takes_padding =
          may_move_padding && access.writes && is_by_pointer(command, access) && !access.memory->has_unseen_writers();
      if ((takes_padding || needs_shadow(command, access)) && !is_written_unseen(command, access.storage())) {
        needed[&access.storage()] = access.memory.get();
      }
    }
  }
  for (const auto& [storage, memory] : needed) {
    const std::shared_ptr<Shadow> shadow = current_shadow(command, *memory);
    if (!shadow) continue;
    shadows_.push_back(shadow);
    for (const Access& access : command.accesses) {
      if (&access.storage() != storage || !is_by_pointer(command, access)) continue;
      hidden.written[access.parameter] = shadow->buffer.memory.get();
      hidden.objects[access.parameter][twin_abi::kWritten] =
          access.memory->offset + command.launch->proof_arguments[access.parameter].excluded;
    }
  }
  return shadows_.size() == needed.size();
}

void WrittenShadows::note_enqueued(const Command& command) const {
  const LockedState state;
  for (const auto& shadow : shadows_) shadow->followed = command.position.tick;
}

void carry_shadow_through_copy(const Command& command) {
  if (command.call_stack.call != CallId::EnqueueCopyBuffer || command.accesses.size() != 2) return;
  const Access& source = command.accesses[0];
  const Access& target = command.accesses[1];
  if (target.memory->has_unseen_writers()) return;
  {
    const LockedState state;
    if (!can_use_shadows(command, *state) || !usable_shadow(command, *source.memory)) return;
  }
  const std::shared_ptr<Shadow> from = current_shadow(command, *source.memory);
  const std::shared_ptr<Shadow> to = from ? current_shadow(command, *target.memory) : nullptr;
  if (!to || driver().clEnqueueCopyBuffer(command.queue->id(), from->buffer.memory.get(), to->buffer.memory.get(),
                                          source.region.offset, target.region.offset, source.region.width, 0, nullptr,
                                          nullptr) != CL_SUCCESS) {
    return;
  }
  const LockedState state;
  to->followed = command.position.tick;
}

void note_writes(const Command& command) {
  auto& shadows = shadows_of(command);
  for (const Access& access : command.accesses) {
    const auto found = access.writes ? shadows.find(&access.storage()) : shadows.end();
    if (found == shadows.end() || found->second->followed == command.position.tick) continue;
    found->second->unchanged.note_written(access.region);
    if (found->second->unchanged.empty()) shadows.erase(found);
  }
}

void drop_written_shadows(const Object& object) {
  if (auto* shadows = object.attached.find<ContextShadows>()) *shadows = {};
  if (object.type != ObjectType::memory || object.parent || !object.context) return;
  if (auto* shadows = object.context->attached.find<ContextShadows>())
    shadows->by_storage.erase(static_cast<const Memory&>(object).storage.get());
}

}  // namespace clvet::twin
