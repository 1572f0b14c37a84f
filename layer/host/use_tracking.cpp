#include "layer/host/use_tracking.hpp"

#include <algorithm>
#include <atomic>

#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/address_space/memory_uses.hpp"

namespace clvet::host {
namespace {

constinit std::atomic<bool> uses_mapped_pages{false};

MemoryUses& writable_uses(const State& state) { return state.host_memory.attached.get<MemoryUses>(); }

/// Returns the frame when the memory lies among a function's local variables.
std::optional<FrameMark> add_use(HostMemoryUse use, const State& state) {
  const uintptr_t start = use.bytes.begin;
  writable_uses(state).add(std::move(use), state);
  if (own_stack().contains(start)) return find_stack_place(start).frame;
  const auto block = heap_map.find(start);
  if (!block) uses_mapped_pages = true;
  if (block && block->status == HeapMap::Status::live)
    heap_map.set_status(block->bytes.begin, HeapMap::Status::used_by_opencl);
  return std::nullopt;
}

void record_transfer(const HostAccess& host, const Command& command, const State& state) {
  const ByteRange bytes = host.region.shifted(to_word(host.pointer)).hull();
  if (const auto frame = add_use({bytes, command.call_stack, command.position, host.writes}, state)) {
    writable_uses(state).add({*frame, command.position.tick, command.call_stack, bytes}, command.position, state);
  }
}

void note_use_of_host_memory(const Access& access, const Command& command, const State& state) {
  const Memory& memory = *access.memory;
  const ByteRange bytes = access.region.hull().shifted(to_word(memory.host_pointer) - memory.offset);
  const bool only_unmaps_for_reading = command.unmaps && !access.writes;
  const auto* local = access.storage().attached.find<OnStack>();
  if (local != nullptr && !command.blocking && !only_unmaps_for_reading && !local->frame.has_returned()) {
    writable_uses(state).add({local->frame, command.position.tick, command.call_stack, bytes}, command.position, state);
  }
  auto* shared = access.storage().attached.find<SharesHostMemory>();
  // What the checks say of such memory depends on more than this storage, so a launch on it never stays prepared.
  if (local != nullptr || shared != nullptr) ++access.storage().changes;
  if (shared == nullptr || command.unmaps) return;
  shared->last_use = command.call_stack;
  shared->assumed |= command.has_assumed_accesses();
  shared->used = shared->used.hull(bytes);
  if (!access.writes || access.certainty == Certainty::possible) return;
  shared->last_write = command.call_stack;
  shared->written = shared->written.hull(bytes);
}

void add_sharer(const std::shared_ptr<const Memory>& memory, const std::shared_ptr<const Memory>& other) {
  auto& shared = memory->storage->attached.get<SharesHostMemory>();
  ++memory->storage->changes;
  std::erase_if(shared.others, [](const auto& known) { return known.expired() || known.lock()->destroyed; });
  if (shared.others.size() < MemoryUses::kMaxOverlapping) shared.others.push_back(other);
}

}  // namespace

void record_uses_of_command(Enqueued& event) {
  const Command& command = event.command;
  if (!command.blocking && command.host_source) record_transfer(*command.host_source, command, event.state);
  if (!command.blocking && command.host_target) record_transfer(*command.host_target, command, event.state);
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer != nullptr) note_use_of_host_memory(access, command, event.state);
  }
}

void record_use_of_object(ObjectCreated& event) {
  if (event.object.type != ObjectType::memory) return;
  const auto& created = static_cast<const Memory&>(event.object);
  if (created.host_pointer == nullptr || created.parent || created.kind == MemoryKind::svm) return;
  const std::shared_ptr<const Memory> memory = share(created);
  const ByteRange bytes = ByteRange::sized(to_word(created.host_pointer), created.size);
  for (const HostMemoryUse* other : memory_uses(event.state).open_over(bytes, event.state)) {
    if (!other->memory || other->memory->destroyed) continue;
    add_sharer(memory, other->memory);
    add_sharer(other->memory, memory);
  }
  if (const auto frame = add_use({bytes, created.made, {}, true, memory}, event.state)) {
    created.storage->attached.get<OnStack>().frame = *frame;
  }
}

void forget_memory_uses() { writable_uses(*LockedState()) = {}; }

bool has_uses_of_mapped_pages() { return uses_mapped_pages; }

}  // namespace clvet::host
