#include "layer/model/state.hpp"

#include <algorithm>

#include "common/base/forever.hpp"

namespace clvet {
namespace {

// A handle that died longer ago is still reported, as garbage.
constexpr size_t kMaxTombstones = 16384;
constexpr size_t kMaxFreedSvm = 256;

bool is_svm(const Object& object) {
  return object.type == ObjectType::memory && static_cast<const Memory&>(object).kind == MemoryKind::svm;
}

bool holds_address(const Memory& allocation, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - allocation.address() < allocation.size;
}

/// Returns 0 for all but a buffer that has a device address.
uint64_t device_address_of(const Object& object) {
  return object.type == ObjectType::memory ? static_cast<const Memory&>(object).device_address : 0;
}

}  // namespace

GuardedState& LockedState::make_instance() {
  static Forever<GuardedState> guarded;
  return *guarded;
}

const State& state_without_lock() { return LockedState::instance().state; }

const Tombstone* State::find_tombstone(const void* handle) const {
  const auto found = tombstones_.find(handle);
  return found == tombstones_.end() ? nullptr : &found->second;
}

std::vector<const Object*> State::live_objects() const {
  std::vector<const Object*> live;
  live.reserve(objects_.size() + svm_.size());
  for (const auto& [handle, object] : objects_) live.push_back(object.get());
  for (const auto& [address, allocation] : svm_) live.push_back(allocation.get());
  std::ranges::sort(live, {}, &Object::serial);
  return live;
}

void State::add(const std::shared_ptr<Object>& object, const char* noun) {
  auto counter = std::ranges::find(last_numbers_, noun, &std::pair<std::string_view, uint32_t>::first);
  if (counter == last_numbers_.end()) counter = last_numbers_.emplace(counter, noun, 0);
  object->label.noun = noun;
  object->label.number = ++counter->second;
  object->serial = ++births_;

  // Whether an SVM allocation keeps its context alive differs by driver.
  if (object->context && !is_svm(*object)) ++edit(*object->context).holders;
  if (object->parent) ++edit(*object->parent).holders;
  if (object->type == ObjectType::context) {
    for (const auto& device : static_cast<Context&>(*object).devices) ++edit(*device).holders;
  }
  if (is_svm(*object) || device_address_of(*object) != 0) note_change();
  if (is_svm(*object)) {
    const auto allocation = std::static_pointer_cast<const Memory>(object);
    std::shared_ptr<const Memory>& entry = svm_[allocation->address()];
    // A driver may have freed the earlier allocation with its context.
    tracked_usm_.erase(entry.get());
    entry = allocation;
    if (allocation->is_usm() && allocation->tracks_unwritten()) tracked_usm_.insert(allocation.get());
    return;
  }
  if (const uint64_t address = device_address_of(*object))
    addressed_buffers_[address] = std::static_pointer_cast<Memory>(object);
  tombstones_.erase(object->handle);
  const bool is_new_address = objects_.insert_or_assign(object->handle, object).second;
  if (!is_new_address) ++handle_epoch_;
}

void State::release(Object& object, CallStack call_stack, DestroyedObjects& destroyed) {
  if (object.permanent || object.references == 0 || --object.references > 0) return;
  object.released = call_stack;
  destroy_if_unheld(object, destroyed);
}

void State::destroy_if_unheld(Object& dead, DestroyedObjects& destroyed) {
  if (dead.permanent || dead.references > 0 || dead.holders > 0 || dead.destroyed) return;
  destroyed.push_back(dead.shared_from_this());
  dead.destroyed = true;
  dead.lent = false;
  ++handle_epoch_;
  if (find_object(dead.handle) == &dead) {
    objects_.erase(dead.handle);
    if (!dead.adopted) add_tombstone(dead);
  }
  if (const auto entry = addressed_buffers_.find(device_address_of(dead)); entry != addressed_buffers_.end()) {
    note_change();
    if (entry->second.get() == &dead) addressed_buffers_.erase(entry);
  }
  if (dead.type == ObjectType::queue) order.retire(static_cast<Queue&>(dead).timeline);

  if (dead.parent) drop_hold(*dead.parent, destroyed);
  if (dead.context) drop_hold(*dead.context, destroyed);
  if (dead.type == ObjectType::context) {
    for (const auto& device : static_cast<const Context&>(dead).devices) drop_hold(*device, destroyed);
  }
}

void State::drop_hold(const Object& held, DestroyedObjects& destroyed) {
  Object& object = edit(held);
  if (--object.holders == 0 && object.references == 0) destroy_if_unheld(object, destroyed);
}

void State::add_tombstone(const Object& object) {
  if (tombstones_.size() >= kMaxTombstones) {
    for (auto each = tombstones_.begin(); each != tombstones_.end();) {
      each = each->second.serial + kMaxTombstones / 2 <= deaths_ ? tombstones_.erase(each) : std::next(each);
    }
  }
  tombstones_.insert_or_assign(
      object.handle, Tombstone{object.type, object.label, object.made, object.released, ++deaths_, unmodelled.calls});
}

const std::shared_ptr<const Memory>& State::find_svm(const void* address) const {
  static Forever<std::shared_ptr<const Memory>> none;
  const auto next = svm_.upper_bound(reinterpret_cast<uintptr_t>(address));
  if (next == svm_.begin()) return *none;
  const auto& allocation = std::prev(next)->second;
  return holds_address(*allocation, address) ? allocation : *none;
}

const Memory* State::find_svm_or_its_end(const void* address) const {
  if (const auto& allocation = find_svm(address)) return allocation.get();
  if (address == nullptr || find_freed_svm(address) != nullptr) return nullptr;
  return find_svm(static_cast<const char*>(address) - 1).get();
}

const Memory* State::find_freed_svm(const void* address) const {
  const auto found = std::ranges::find_if(freed_svm_, [&](const auto& each) { return holds_address(*each, address); });
  return found == freed_svm_.end() ? nullptr : found->get();
}

void State::free_svm(const Memory& freed, CallStack call_stack) {
  Memory& allocation = edit(freed);
  note_change();
  allocation.free_number = free_count() + 1;
  freed_svm_.push_front(clvet::share(allocation));
  if (freed_svm_.size() > kMaxFreedSvm) freed_svm_.pop_back();
  tracked_usm_.erase(&allocation);
  allocation.references = 0;
  allocation.released = call_stack;
  allocation.destroyed = true;
  if (find_svm(allocation.handle).get() == &allocation) svm_.erase(reinterpret_cast<uintptr_t>(allocation.handle));
}

const Memory* State::find_addressed_buffer(const void* address) const {
  const auto next = addressed_buffers_.upper_bound(reinterpret_cast<uintptr_t>(address));
  if (next == addressed_buffers_.begin()) return nullptr;
  const Memory& buffer = *std::prev(next)->second;
  return holds_address(buffer, address) ? &buffer : nullptr;
}

const Memory* State::find_by_address(const void* address) const {
  const Memory* allocation = find_svm(address).get();
  return allocation != nullptr ? allocation : find_addressed_buffer(address);
}

const Memory* State::find_by_address_or_its_end(const void* address) const {
  if (const Memory* memory = find_by_address(address)) return memory;
  if (address == nullptr || find_freed_svm(address) != nullptr) return nullptr;
  return find_by_address(static_cast<const char*>(address) - 1);
}

void State::forget_unwritten_usm() {
  for (const Memory* allocation : tracked_usm_) {
    edit(*allocation).shared_outside = true;
    edit(*allocation->storage).unwritten.forget();
  }
  tracked_usm_.clear();
}

void State::mark_all_inherited() {
  note_change();
  for (const Object* object : live_objects()) edit(*object).inherited = true;
}

}  // namespace clvet
