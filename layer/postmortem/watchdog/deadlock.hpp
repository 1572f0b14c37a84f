#pragma once

#include <memory>
#include <vector>

#include "layer/model/order.hpp"

namespace clvet::watchdog {

/// For checks: a blocking call depends on user events that nothing can set any more.
struct Deadlock {
  CallStack call_stack;
  std::vector<std::shared_ptr<const Gate>> gates;
  bool released = false;  // one of the events, by the application
};

}  // namespace clvet::watchdog
