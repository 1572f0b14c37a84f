#include <cstddef>
#include <cstring>
#include <utility>

#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/calls.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::recorder {
namespace {

constexpr size_t kSlotsTried = 8;
constexpr uint64_t kMappingKey = uint64_t{1} << 63;

/// This holds the key of a mapping's entry, or 0 when it has none.
struct ListedMapping {
  uint64_t key = 0;
};

/// Finds the first of the slots for `key` that holds `wanted`.
ObjectEntry* find_slot(uint64_t key, uint64_t wanted) {
  // Keys rise, so this touches few pages of the file at a time. The gaps are for keys that come round to these slots.
  const size_t home = 2 * key;
  for (size_t step = 0; step < kSlotsTried; ++step) {
    ObjectEntry& entry = file->objects[(home + step) % file->objects.size()];
    if (std::atomic_ref(entry.key).load(std::memory_order_acquire) == wanted) return &entry;
  }
  return nullptr;
}

/// The state's lock keeps two threads from taking one slot.
void list_entry(uint64_t key, const ObjectEntry& entry) {
  ObjectEntry* slot = find_slot(key, 0);
  if (slot == nullptr) {
    ++std::atomic_ref(file->header.objects_left_out);
    return;
  }
  // The key is left out, because other threads may be reading it.
  std::memcpy(&slot->object, &entry.object, sizeof entry - offsetof(ObjectEntry, object));
  store_ordered(slot->key, key);
}

void unlist_entry(uint64_t key) {
  if (ObjectEntry* slot = find_slot(key, key)) {
    store_ordered(slot->key, 0);
  } else if (std::atomic_ref left_out(file->header.objects_left_out); left_out > 0) {
    --left_out;
  }
}

void on_object_created(ObjectCreated& event) {
  const Object& object = event.object;
  if (object.permanent) return;
  ObjectEntry entry{.object = word_of(object.label),
                    .stack = note_of_stack(object.made.id),
                    .call = static_cast<uint16_t>(object.made.call)};
  if (object.type == ObjectType::memory) entry.size = static_cast<const Memory&>(object).size;
  if (object.type == ObjectType::kernel) entry.kernel = note_of_name(static_cast<const Kernel&>(object));
  list_entry(object.serial, entry);
  if (this_thread.frame == nullptr || object.adopted) return;
  CallEntry& call = entry_of(*this_thread.frame);
  call.made = entry.object;
  if (entry.kernel != 0) call.name = entry.kernel;
}

void unlist_mapping(const Mapping& mapping) {
  auto* listed = mapping.attached.find<ListedMapping>();
  if (listed != nullptr && listed->key != 0) unlist_entry(std::exchange(listed->key, 0));
}

void on_object_destroyed(ObjectDestroyed& event) {
  if (!event.object.inherited) unlist_entry(event.object.serial);
}

void unlist_svm(const Memory& allocation) {
  if (!allocation.inherited) unlist_entry(allocation.serial);
  for (const auto& mapping : allocation.storage->mappings) unlist_mapping(*mapping);
}

/// Every function that frees takes the context and then the pointer.
template <class Call>
void on_svm_free(Entering<Call>& event) {
  const auto* pointer = reinterpret_cast<const void*>(event.frame.words[1]);
  const LockedState state;
  const auto& allocation = state->find_svm(pointer);
  if (!allocation || allocation->handle != pointer) return;
  unlist_svm(*allocation);
  CallEntry& call = entry_of(event.frame);
  call.words[1] = word_of(allocation->label);
  call.object_arguments |= 1U << 1;
}

void list_mapping(const Mapping& mapping) {
  const uint64_t key = kMappingKey | this_thread.frame->ticket.sequence;
  mapping.attached.get<ListedMapping>().key = key;
  list_entry(key, {.object = word_of(mapping.memory_label),
                   .size = mapping.host_region.hull().size(),
                   .address = to_word(mapping.pointer),
                   .stack = note_of_stack(mapping.mapped.id),
                   .call = static_cast<uint16_t>(mapping.mapped.call),
                   .map_flags = static_cast<uint32_t>(mapping.flags)});
}

void on_memory_command(Enqueued& event) {
  const Command& command = event.command;
  if (command.maps) list_mapping(*command.maps);
  if (command.unmaps) unlist_mapping(*command.unmaps);
  for (const auto& allocation : command.frees) unlist_svm(*allocation);
}

}  // namespace

void observe_objects() {
  observe(on_object_created);
  observe(on_object_destroyed);
  observe(on_svm_free<call::SVMFree>);
  observe(on_svm_free<call::MemFreeINTEL>);
  observe(on_svm_free<call::MemBlockingFreeINTEL>);
  observe(on_memory_command);
}

}  // namespace clvet::recorder
