// Tracks which user events still hold a command back.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "layer/runtime/call_stack.hpp"

namespace clvet {

/// A latch is either a gate, or opens when its two inputs have. So a command behind many gates needs only one latch of
/// its own. A closed latch and its inputs own each other, and let go when they open.
struct Latch {
  bool open = false;
  bool failed = false;  // A gate before it was set to an error, which ends the commands behind it.
  std::vector<std::shared_ptr<Latch>> inputs;
  std::vector<std::shared_ptr<Latch>> dependents;
};

/// A gate is a user event, which holds commands back until the application sets it.
struct Gate : Latch {
  uint32_t event_number = 0;
  CallStack made;
};

/// Returns a latch that opens when both have, or null if they are open. Either may be null.
std::shared_ptr<Latch> latch_behind(const std::shared_ptr<Latch>& first, const std::shared_ptr<Latch>& second);

/// Opens the gate, and each latch that waited for nothing else.
void open_gate(Gate& gate);

/// Marks the gate and all that lies behind it as failed. Call it before the gate opens.
void fail_gate(Gate& gate);

/// Returns the gates that keep the latch closed, oldest first.
std::vector<std::shared_ptr<const Gate>> closed_gates_before(const std::shared_ptr<Latch>& latch);

}  // namespace clvet
