#include "layer/launch/twin/handles.hpp"

#include <mutex>
#include <vector>

#include "common/base/forever.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::twin {
namespace {

struct Leftover {
  void* handle;
  void (*release)(void*);
  HolderCount count;
};

struct Leftovers {
  ForkSafeMutex mutex{LockRank::leaf};
  std::vector<Leftover> list;
};

Leftovers& leftovers() {
  static Forever<Leftovers> instance;
  return *instance;
}

template <auto Release, class Handle>
void keep_for_release(Handle handle, HolderCount count) {
  const auto release = [](void* erased) { (driver().*Release)(static_cast<Handle>(erased)); };
  const std::lock_guard lock(leftovers().mutex);
  leftovers().list.push_back({handle, release, std::move(count)});
}

}  // namespace

void put_aside(cl_mem handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseMemObject>(handle, std::move(count));
}
void put_aside(cl_program handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseProgram>(handle, std::move(count));
}
void put_aside(cl_kernel handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseKernel>(handle, std::move(count));
}
void put_aside(cl_event handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseEvent>(handle, std::move(count));
}
void put_aside(cl_command_queue handle, HolderCount count) {
  keep_for_release<&Dispatch::clReleaseCommandQueue>(handle, std::move(count));
}

void release_what_was_put_aside() {
  std::vector<Leftover> taken;
  {
    const std::lock_guard lock(leftovers().mutex);
    taken.swap(leftovers().list);
  }
  for (const Leftover& leftover : taken) {
    leftover.release(leftover.handle);
    if (leftover.count) --*leftover.count;
  }
}

}  // namespace clvet::twin
