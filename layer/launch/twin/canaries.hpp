// A kernel with no source can have no twin. In deep mode it runs on copies of its buffers that are padded with a
// pattern, and a pattern that has changed afterwards shows a write near the buffer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "layer/model/events.hpp"

namespace clvet::twin {

struct PaddedLaunch {
  Launch launch;
  std::vector<size_t> padded;  // the indices of the arguments
};

/// Returns the arguments that can be replaced by a padded copy without the application being able to tell.
std::vector<size_t> arguments_to_pad(const Command& command);

/// Gives the launch's status, or nothing when the kernel has to run on its own buffers. No lock may be held.
std::optional<cl_int> enqueue_with_canaries(const call::EnqueueNDRangeKernel& call, const Command& command,
                                            const std::vector<size_t>& padded);

/// `padding` is as the launch left it. For each argument it holds the bytes before the buffer, then those after it.
void check_canaries(const PaddedLaunch& run, std::span<const std::byte> padding);

/// Results are copied back after the kernel's event, and only the same in-order queue cannot notice that. So a context
/// with a second queue gets no more canaries. Returns true when some of its launches may still have to be waited for.
bool count_queue(cl_context context);

}  // namespace clvet::twin
