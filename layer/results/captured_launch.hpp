// Describes a launch in the terms of a capture, without the contents of its memory.
#pragma once

#include <string>
#include <vector>

#include "common/stored/capture.hpp"
#include "layer/model/command.hpp"

namespace clvet::results {

/// Returns why the launch cannot be captured, or an empty string. `objects` gets the memory objects in the capture's
/// order. The caller holds the state's lock.
std::string describe_for_capture(const Command& command, stored::Capture& capture, std::vector<const Memory*>& objects);

}  // namespace clvet::results
