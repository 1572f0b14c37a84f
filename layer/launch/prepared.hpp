// A launch in which no check found anything stays with its kernel. While its place in the application, its queue,
// range, objects and the scalars that matter are the same, and nothing has happened to those objects, it can be
// enqueued again with no snapshot, no proof and only the checks of ordering.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "layer/model/command.hpp"
#include "layer/model/events.hpp"
#include "layer/model/state.hpp"

namespace clvet::launch {

struct PreparedLaunch {
  explicit PreparedLaunch(const Command& checked);

  /// Says whether the two are the same in all that the checks of a launch look at.
  bool is_like(const call::EnqueueNDRangeKernel& call, CallStack place, const Kernel& kernel) const;

  /// The command has its own copy of the bindings, in which the values that do not matter are old. It has its kernel
  /// only while it is in use, since the kernel owns it.
  Command command;
  std::vector<uint32_t> fixed_values;    // the parameters whose bytes must be the same
  std::vector<const Storage*> storages;  // in the order of their addresses, each once
  bool may_share_state;
  bool was_repeated = false;
  std::atomic<bool> is_in_use{false};
  uint64_t accesses_after_last_run = kDisturbed;

  /// Says that some other command may have come between the checks of its last run and the recording of it.
  static constexpr uint64_t kDisturbed = UINT64_MAX;
};

/// This is attached to a kernel. Preparing costs a fifth of a launch, so it pauses where it has been in vain. It starts
/// with a pause too, since many libraries make a kernel object for each launch.
struct PreparedLaunches {
  /// Returns the one that is like this launch and not in use, whatever has happened to its objects, or null.
  std::unique_ptr<PreparedLaunch>* find(const call::EnqueueNDRangeKernel& call, CallStack place, const Kernel& kernel);

  std::vector<std::unique_ptr<PreparedLaunch>> list;
  size_t replaced = 0;
  uint32_t pause = 0;
  uint32_t launches_to_skip = 1;
};

/// Keeps a launch that has passed every check and is in the state, if its own kernel ran. The caller holds the state's
/// lock alone.
void prepare(const call::EnqueueNDRangeKernel& call, const Command& command);

}  // namespace clvet::launch
