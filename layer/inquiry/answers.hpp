// What checks need from the driver and may not ask for themselves, since they run under the state's lock.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layer/state/program.hpp"
#include "layer/support/call_frame.hpp"

namespace clvet::inquiry {

/// Attached to a context before its first image of each type is made.
struct ImageFormats {
  /// Those supported for any kind of kernel access. Empty when the driver would not tell.
  std::map<cl_mem_object_type, std::vector<cl_image_format>> by_type;
};

// ---- Events for checks. Each follows a failed call that nothing has explained yet.

/// The driver has refused to make kernels from a program.
struct KernelsRefused {
  const CallFrame& frame;
  const Program& program;
  std::optional<std::vector<std::string>> names;  // that the program has, if the driver tells
};

/// A query has failed only because its value is larger than the room given.
struct AnswerTooLarge {
  const CallFrame& frame;
  size_t room;
  size_t needed;
};

/// The last event of such a call: all other checks have had their turn.
struct FailureUnexplained {
  const CallFrame& frame;
};

}  // namespace clvet::inquiry
