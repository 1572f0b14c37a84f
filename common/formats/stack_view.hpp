// Decides which frames of a stack a person is shown, and under which names. The log keeps them all.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

/// Says whether the frame belongs to a library that wraps OpenCL, or to the C++ library.
bool is_wrapper(const Frame& frame);

/// Starts at the user's own frame. It leaves out wrappers, unless there is nothing else, and the C library's start-up.
std::vector<Frame> frames_to_show(std::span<const Frame> stack);

/// Leaves out template arguments, result types and other parts of a C++ name that no person would write.
std::string short_name(std::string_view function);

}  // namespace clvet
