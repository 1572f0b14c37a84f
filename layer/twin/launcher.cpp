#include "layer/twin/launcher.hpp"

namespace clvet::twin {

Attempt launch(const call::EnqueueNDRangeKernel& /*call*/, const Command& command) {
  if (!command.launch->verdict || command.launch->proven()) return {};
  return {std::nullopt, "not all of its accesses could be proven safe"};
}

}  // namespace clvet::twin
