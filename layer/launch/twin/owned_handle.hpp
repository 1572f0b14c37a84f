// Owns the driver's objects that clvet makes for itself in the application's context.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "common/api/opencl.hpp"

namespace clvet::twin {

/// Counts the objects of clvet's that hold one context.
using HolderCount = std::shared_ptr<std::atomic<int32_t>>;

// An owner may die under the state's lock, where the driver must not be called. So its release is deferred.
void defer_release(cl_mem handle, HolderCount count);
void defer_release(cl_program handle, HolderCount count);
void defer_release(cl_kernel handle, HolderCount count);
void defer_release(cl_event handle, HolderCount count);
void defer_release(cl_command_queue handle, HolderCount count);

/// Call it with no lock held.
void run_deferred_releases();

template <class Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle, HolderCount count = nullptr) : handle_(handle), count_(std::move(count)) {
    if (handle_ != nullptr && count_) ++*count_;
  }
  Owned(Owned&& other) noexcept { swap(other); }
  Owned& operator=(Owned&& other) noexcept {
    Owned(std::move(other)).swap(*this);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) defer_release(handle_, std::move(count_));
  }

  Handle get() const { return handle_; }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  void swap(Owned& other) noexcept {
    std::swap(handle_, other.handle_);
    count_.swap(other.count_);
  }

  Handle handle_ = nullptr;
  HolderCount count_;
};

struct Buffer {
  Owned<cl_mem> memory;
  uint64_t size = 0;
};

}  // namespace clvet::twin
