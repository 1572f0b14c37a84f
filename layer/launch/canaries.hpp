// A kernel with no source can have no twin. In deep mode it runs on copies of its buffers that are padded with a
// pattern, and a pattern that has changed afterwards shows a write near the buffer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "layer/model/events.hpp"

namespace clvet::twin {

struct PaddedLaunch {
  struct Argument {
    size_t index = 0;
    KernelArgument given;
  };

  CallStack call_stack;
  std::shared_ptr<Kernel> kernel;
  std::vector<Argument> padded;
};

/// For the checks: the kernel changed the bytes [begin, end), counted from the start of the buffer.
struct CanaryChanged {
  const PaddedLaunch& launch;
  const PaddedLaunch::Argument& argument;
  int64_t begin = 0;
  int64_t end = 0;
  bool may_reach_further = false;  // the change goes on to the edge of the padding
};

/// Gives the launch's status, or nothing when the original has to run on its own buffers. No lock may be held.
std::optional<cl_int> launch_padded(const call::EnqueueNDRangeKernel& call, const Command& command);

/// Takes the padding as the launch left it: for each argument, that before the buffer and that after it.
void announce_canaries(const PaddedLaunch& launch, std::span<const std::byte> padding);

/// Results are copied back behind the kernel's event, which only the same in-order queue cannot see. So a context with
/// a second queue gets no more canaries. True when some of its launches may still have to be waited for.
bool count_queue(cl_context context);

}  // namespace clvet::twin
