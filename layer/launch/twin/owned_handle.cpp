#include "layer/launch/twin/owned_handle.hpp"

#include <mutex>
#include <vector>

#include "common/base/forever.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::twin {
namespace {

struct DeferredRelease {
  void* handle;
  void (*release)(void*);
  HolderCount count;
};

struct DeferredReleases {
  ForkSafeMutex mutex{LockRank::leaf};
  std::vector<DeferredRelease> list;
};

DeferredReleases& deferred_releases() {
  static Forever<DeferredReleases> instance;
  return *instance;
}

// This flag lets a proven launch avoid the lock.
constinit std::atomic<bool> any_deferred{false};

template <auto Release, class Handle>
void keep_for_release(Handle handle, HolderCount count) {
  const auto release = [](void* erased) { (driver().*Release)(static_cast<Handle>(erased)); };
  const std::lock_guard lock(deferred_releases().mutex);
  deferred_releases().list.push_back({handle, release, std::move(count)});
  any_deferred = true;
}

}  // namespace

void defer_release(cl_mem handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseMemObject>(handle, std::move(count));
}
void defer_release(cl_program handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseProgram>(handle, std::move(count));
}
void defer_release(cl_kernel handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseKernel>(handle, std::move(count));
}
void defer_release(cl_event handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseEvent>(handle, std::move(count));
}
void defer_release(cl_command_queue handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseCommandQueue>(handle, std::move(count));
}

void run_deferred_releases() {
  if (!any_deferred) return;
  std::vector<DeferredRelease> taken;
  {
    const std::lock_guard lock(deferred_releases().mutex);
    any_deferred = false;
    taken.swap(deferred_releases().list);
  }
  for (const DeferredRelease& deferred : taken) {
    deferred.release(deferred.handle);
    if (deferred.count) --*deferred.count;
  }
}

}  // namespace clvet::twin
