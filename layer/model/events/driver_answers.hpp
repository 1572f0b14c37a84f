// Checks need these answers from the driver, but may not ask for them, since they run under the state's lock.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layer/model/program.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::driver_queries {

/// This is attached to a context before its first image of each type is made.
struct ImageFormats {
  /// Lists the formats supported for any kind of kernel access. A list is empty when the driver would not tell.
  std::map<cl_mem_object_type, std::vector<cl_image_format>> by_type;
};

// ---- Checks hear of these events. Each follows a call that nothing has explained yet.

/// The driver has refused to make kernels from a program.
struct KernelsRefused {
  const CallFrame& frame;
  const Program& program;
  std::optional<std::vector<std::string>> names;  // that the program has, if the driver tells
};

/// The driver gives a query's value another size than the room given for it. With too little room, the query fails.
struct SizeDiffers {
  const CallFrame& frame;
  cl_uint name;
  const void* destination;
  size_t room;
  size_t needed;
};

/// This is the last event of a failed call: all other checks have had their turn.
struct FailureUnexplained {
  const CallFrame& frame;
};

}  // namespace clvet::driver_queries
