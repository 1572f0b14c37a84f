// Models which commands wait for an event of another queue that has not been flushed since the event was made.
#pragma once

#include <memory>
#include <vector>

#include "layer/model/object.hpp"

namespace clvet {

/// This is attached to a queue.
struct LastFlush {
  uint64_t serial = 0;  // It came after the events up to this one.
};

struct UnflushedWait {
  std::shared_ptr<const Event> event;
  Position position;  // of the command that waits, like the next two
  CallStack call_stack;
  Label queue;
  CallStack blocked;            // where the host has blocked on that command
  uint32_t blocked_thread = 0;  // 0 until it has
};

/// This is attached to a context.
using UnflushedWaits = std::vector<UnflushedWait>;

}  // namespace clvet
