// Runs a captured launch through the loader, as any program would.
#pragma once

#include <string>
#include <vector>

#include "common/stored/capture.hpp"

namespace clvet::cli {

struct Replayed {
  std::string device;
  std::vector<std::string> outputs;  // one for each of the capture's output blocks
};

/// Takes the first device whose name or platform contains `device`. Without one it takes the capture's own device if
/// that is here, and otherwise the first. Throws Misuse.
Replayed run_on_device(const stored::Capture& capture, const std::vector<stored::CapturedUnit>& units,
                       const std::string& device);

}  // namespace clvet::cli
