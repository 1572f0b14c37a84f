#pragma once

#include <span>

#include "layer/model/command.hpp"

namespace clvet {

/// Enqueues a launch that was stored earlier, with the arguments and the verdict that it had then. It goes through the
/// wrapper, so it is checked against the present state, planned, counted and recorded like a new launch.
cl_int submit_stored_launch(const Command& stored, std::span<const cl_event> wait_list, cl_event* event);

}  // namespace clvet
