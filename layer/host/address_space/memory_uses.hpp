// This table lists the host memory that OpenCL may still use. The state's lock guards it.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "layer/host/address_space/stack.hpp"
#include "layer/model/events/host_memory.hpp"

namespace clvet::host {

/// A command uses the local variables of a function.
struct StackMemoryUse {
  FrameMark frame;
  Tick tick;
  CallStack call_stack;
  ByteRange bytes;
};

/// This is attached to the storage of a CL_MEM_USE_HOST_PTR object that lies over local variables.
struct OnStack {
  FrameMark frame;
};

/// This is attached to State::host_memory. It drops closed uses lazily, so that a wait costs nothing here.
class MemoryUses {
 public:
  /// A query returns no more uses than this, unless it asks for more.
  static constexpr size_t kMaxOverlapping = 16;

  std::vector<const HostMemoryUse*> open_over(ByteRange bytes, const State& state, size_t most = kMaxOverlapping) const;

  /// Gives the latest uses of stacks, of which some may be complete.
  std::span<const StackMemoryUse> on_stacks() const { return on_stacks_; }

  void add(HostMemoryUse use, const State& state);
  void add(const StackMemoryUse& use, const Position& position, const State& state);

 private:
  static constexpr size_t kMinSweepSize = 64;

  std::multimap<uintptr_t, HostMemoryUse> by_start_;
  size_t sweep_at_ = kMinSweepSize;
  std::vector<StackMemoryUse> on_stacks_;
};

inline const MemoryUses& memory_uses(const State& state) { return state.host_memory.attached.get<MemoryUses>(); }

}  // namespace clvet::host
