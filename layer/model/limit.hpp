// A limit is the part of a buffer or an allocation that the program, through clvet_limit, lets its kernels touch.
#pragma once

#include <atomic>
#include <optional>

#include "layer/model/memory.hpp"

namespace clvet {

struct Limit {
  ByteRange bytes;  // from the start of the object
  CallStack call_stack;
};

/// This is set by the process's first limit, so that until then a launch does not look for any.
constinit inline std::atomic<bool> has_limits{false};

/// The caller holds the state's lock.
inline std::optional<Limit> limit_of(const Memory& memory) {
  const auto* limit = memory.attached.find<std::optional<Limit>>();
  return limit != nullptr ? *limit : std::nullopt;
}

/// Observers hear this when a limit has been set or lifted. The lock is held.
struct LimitChanged {
  const Memory& memory;
};

/// Checks hear this when clvet_limit gets what is no buffer or allocation, or bytes that lie outside it.
struct LimitRefused {
  const void* handle;
  uint64_t offset;
  uint64_t size;
  const Object* object;  // null when the handle stands for none
  uint64_t room;         // The object has this many bytes from the handle on.
};

}  // namespace clvet
