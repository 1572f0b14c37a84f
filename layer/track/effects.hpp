// Describes what each enqueue reads, writes, maps and frees. Its handles are sound, but nothing else need be valid.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void describe(const call::EnqueueReadBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueWriteBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueCopyBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueFillBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueReadBufferRect& call, const State& state, Command& command);
void describe(const call::EnqueueWriteBufferRect& call, const State& state, Command& command);
void describe(const call::EnqueueCopyBufferRect& call, const State& state, Command& command);
void describe(const call::EnqueueReadImage& call, const State& state, Command& command);
void describe(const call::EnqueueWriteImage& call, const State& state, Command& command);
void describe(const call::EnqueueCopyImage& call, const State& state, Command& command);
void describe(const call::EnqueueFillImage& call, const State& state, Command& command);
void describe(const call::EnqueueCopyImageToBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueCopyBufferToImage& call, const State& state, Command& command);
void describe(const call::EnqueueMapBuffer& call, const State& state, Command& command);
void describe(const call::EnqueueMapImage& call, const State& state, Command& command);
void describe(const call::EnqueueUnmapMemObject& call, const State& state, Command& command);
void describe(const call::EnqueueNativeKernel& call, const State& state, Command& command);
void describe(const call::EnqueueSVMMemcpy& call, const State& state, Command& command);
void describe(const call::EnqueueSVMMemFill& call, const State& state, Command& command);
void describe(const call::EnqueueSVMMap& call, const State& state, Command& command);
void describe(const call::EnqueueSVMUnmap& call, const State& state, Command& command);
void describe(const call::EnqueueSVMFree& call, const State& state, Command& command);
void describe(const call::EnqueueSVMMigrateMem& call, const State& state, Command& command);
void describe(const call::EnqueueMemcpyINTEL& call, const State& state, Command& command);
void describe(const call::EnqueueMemFillINTEL& call, const State& state, Command& command);
void describe(const call::EnqueueMemsetINTEL& call, const State& state, Command& command);
void describe(const call::EnqueueMigrateMemINTEL& call, const State& state, Command& command);
void describe(const call::EnqueueMemAdviseINTEL& call, const State& state, Command& command);
void describe(const call::EnqueueWaitForEvents& call, const State& state, Command& command);

inline void describe(const call::EnqueueMarker&, const State&, Command& command) { command.fence = Fence::marker; }
inline void describe(const call::EnqueueBarrier&, const State&, Command& command) { command.fence = Fence::barrier; }
inline void describe(const call::EnqueueMarkerWithWaitList&, const State&, Command& command) {
  command.fence = Fence::marker;
}
inline void describe(const call::EnqueueBarrierWithWaitList&, const State&, Command& command) {
  command.fence = Fence::barrier;
}

/// This is for a command that takes its place in a queue's order, and does nothing else that the layer models.
template <class Call>
void no_effects(const Call& /*call*/, const State& /*state*/, Command& /*command*/) {}

}  // namespace clvet::track
