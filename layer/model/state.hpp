// The state is all that the layer knows about the application's objects. One lock guards it.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "common/base/hash.hpp"
#include "layer/model/kernel.hpp"
#include "layer/model/memory.hpp"
#include "layer/model/object.hpp"
#include "layer/model/order.hpp"
#include "layer/runtime/shared_mutex.hpp"

namespace clvet {

/// Holds what is kept of a destroyed object, until the driver reuses its address.
struct Tombstone {
  ObjectType type;
  Label label;
  CallStack made;
  CallStack released;
  uint64_t serial;           // its place among all deaths
  uint64_t extension_calls;  // State::unmodelled.calls when it died
};

/// Describes a create call that gave the application NULL.
struct FailedCreation {
  CallStack call_stack;
  cl_int status = CL_SUCCESS;
};

/// Records what extension functions may have done behind the layer's back.
struct Unmodelled {
  uint64_t calls = 0;
  bool pointers = false;  // allocated memory that kernels take by address
  bool ordering = false;  // ordered commands by means of their own
  bool writes = false;    // written to memory objects
};

/// Describes a non-blocking read or map, which the application has to wait for before it can use the data.
struct Download {
  Position position;
  CallStack call_stack;
};

using DestroyedObjects = std::vector<std::shared_ptr<const Object>>;

class State {
 public:
  /// Returns null unless the handle belongs to a T that the driver still has.
  template <class T>
  const T* find(const void* handle) const {
    const Object* object = find_object(handle);
    return object != nullptr && object->type == T::kType ? static_cast<const T*>(object) : nullptr;
  }
  template <class T>
  T* find(const void* handle) {
    return const_cast<T*>(std::as_const(*this).find<T>(handle));
  }
  template <class T>
  std::shared_ptr<const T> share(const void* handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end() || found->second->type != T::kType) return nullptr;
    return std::static_pointer_cast<const T>(found->second);
  }

  const Object* find_object(const void* handle) const {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second.get();
  }
  Object* find_object(const void* handle) { return const_cast<Object*>(std::as_const(*this).find_object(handle)); }
  const Tombstone* find_tombstone(const void* handle) const;

  /// Lets whoever may write the state change one of its records. No record is made constant, so the cast is safe.
  template <class Record>
  Record& edit(const Record& record) {
    return const_cast<Record&>(record);
  }

  /// The epoch grows whenever a handle dies or takes on another meaning.
  uint64_t handle_epoch() const { return handle_epoch_; }

  /// Counts the changes, to no object in particular, that can alter what the checks say of a launch.
  uint64_t changes() const { return changes_; }
  void note_change() { ++changes_; }

  /// Returns the serial of the latest object.
  uint64_t births() const { return births_; }

  /// Returns the live objects and SVM allocations, oldest first.
  std::vector<const Object*> live_objects() const;

  /// Numbers a new object and takes its holds on its context and parent.
  void add(const std::shared_ptr<Object>& object, const char* noun);

  /// Takes the application's reference. Objects that this destroys are appended to `destroyed`.
  void release(Object& object, CallStack call_stack, DestroyedObjects& destroyed);

  /// Drops a hold that was taken by raising `holders`.
  void drop_hold(const Object& object, DestroyedObjects& destroyed);

  /// The driver has handed this address out, so what died there no longer matters.
  void forget_tombstone(const void* handle) { tombstones_.erase(handle); }

  /// Returns the live SVM allocation that holds this byte.
  const std::shared_ptr<const Memory>& find_svm(const void* address) const;
  /// A pointer just past an allocation belongs to it too, as in C.
  const Memory* find_svm_or_its_end(const void* address) const;
  /// Returns the latest freed allocation that held this byte.
  const Memory* find_freed_svm(const void* address) const;
  const std::map<uintptr_t, std::shared_ptr<const Memory>>& svm_allocations() const { return svm_; }
  /// Returns the latest few, the newest first.
  const std::deque<std::shared_ptr<const Memory>>& freed_svm() const { return freed_svm_; }
  uint64_t free_count() const { return freed_svm_.empty() ? 0 : freed_svm_.front()->free_number; }
  void free_svm(const Memory& allocation, CallStack call_stack);

  /// Returns the live buffer that holds this device address.
  const Memory* find_addressed_buffer(const void* address) const;
  const std::map<uintptr_t, std::shared_ptr<const Memory>>& addressed_buffers() const { return addressed_buffers_; }

  /// Returns the allocation or buffer that a kernel reaches at this address.
  const Memory* find_by_address(const void* address) const;
  const Memory* find_by_address_or_its_end(const void* address) const;

  /// A launch may write any device USM that exists, so clvet can no longer tell which of its bytes are unwritten.
  void forget_unwritten_usm();

  /// Marks all that exists after a fork as the parent's to release.
  void mark_all_inherited();

  Order order;
  Storage host_memory;                         // as transfers use it, with addresses for offsets
  mutable bool has_used_stack_memory = false;  // From then on, any call may show that such memory is gone.
  Unmodelled unmodelled;
  std::array<std::optional<FailedCreation>, 9> failed_creations;  // the latest, by ObjectType
  std::optional<FailedCreation> failed_svm_allocation;
  std::vector<Download> downloads;           // the latest per call stack; some may be complete
  std::list<Position> awaited_by_callbacks;  // one for each event callback that has not returned yet

 private:
  void destroy_if_unheld(Object& object, DestroyedObjects& destroyed);
  void add_tombstone(const Object& object);

  struct HandleHash {
    size_t operator()(const void* handle) const { return hash_word(reinterpret_cast<uintptr_t>(handle)); }
  };

  tsl::robin_map<const void*, std::shared_ptr<Object>, HandleHash> objects_;
  tsl::robin_map<const void*, Tombstone, HandleHash> tombstones_;
  uint64_t births_ = 0;
  uint64_t deaths_ = 0;
  uint64_t handle_epoch_ = 0;
  uint64_t changes_ = 0;
  std::map<uintptr_t, std::shared_ptr<const Memory>> svm_;
  std::map<uintptr_t, std::shared_ptr<const Memory>> addressed_buffers_;
  std::set<const Memory*> tracked_usm_;  // the live USM that tracks its unwritten bytes
  std::deque<std::shared_ptr<const Memory>> freed_svm_;
  std::vector<std::pair<std::string_view, uint32_t>> last_numbers_;
};

struct GuardedState {
  ForkSafeSharedMutex mutex{LockRank::state};
  State state;
};

namespace track {
class WritableState;
}

/// Holds the state's lock and shows the state as a constant; only the trackers can get a writable one. Never keep one
/// across a driver call, a callback or the helper.
class LockedState {
 public:
  /// Only a repeated call may share the lock. It then changes nothing but a kernel of which its thread is the last
  /// user, and the queue and storages whose own locks it holds.
  enum class Hold : uint8_t { exclusive, shared };

  LockedState() { guarded_.mutex.lock(); }
  explicit LockedState(Hold hold) : hold_(hold) { is_shared() ? guarded_.mutex.lock_shared() : guarded_.mutex.lock(); }
  ~LockedState() { is_shared() ? guarded_.mutex.unlock_shared() : guarded_.mutex.unlock(); }
  LockedState(const LockedState&) = delete;
  LockedState& operator=(const LockedState&) = delete;

  const State& operator*() const { return guarded_.state; }
  const State* operator->() const { return &guarded_.state; }

  bool is_shared() const { return hold_ == Hold::shared; }

  bool may_have_company() const { return is_shared() && guarded_.mutex.has_several_readers(); }

  /// Adds 1 to a count that this lock guards, and returns the sum. Only among several threads does that need an atomic.
  template <class Count>
  Count increment(std::atomic<Count>& count) const {
    if (may_have_company()) return ++count;
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return count.load(std::memory_order_relaxed);
  }

  /// Returns true if the lock was shared. It then lets go of that first, so the state may change meanwhile.
  bool make_exclusive() {
    if (!is_shared()) return false;
    guarded_.mutex.unlock_shared();
    hold_ = Hold::exclusive;
    guarded_.mutex.lock();
    return true;
  }

 private:
  friend class track::WritableState;
  friend const State& state_without_lock();
  static GuardedState& make_instance();
  static GuardedState& instance() {
    static GuardedState& guarded = make_instance();
    return guarded;
  }

  GuardedState& guarded_ = instance();
  Hold hold_ = Hold::exclusive;
};

/// Only a dying process may use this, since another thread, or this one, may be changing the state.
const State& state_without_lock();

/// Returns another owner of a record that the state has handed out.
template <class T>
std::shared_ptr<const T> share(const T& object) {
  return std::static_pointer_cast<const T>(object.shared_from_this());
}

}  // namespace clvet
