// Gives new memory known contents, so that bytes which nothing writes are the same in every run. They are zeros, except
// in the second run of `clvet diff -- PROGRAM`.
#pragma once

#include <span>

#include "common/stored/contents.hpp"

namespace clvet::results {

// These two run before the guards' observers and after them, so that the guards see the application's own call.
void observe_new_svm();
void observe_new_memory_objects();

/// In both runs of `clvet diff -- PROGRAM`, turns each lane that holds the second one's pattern into zero. So moving
/// unwritten bytes about makes no difference, and computing with them does.
void clear_unwritten_lanes(std::span<char> values, const stored::ElementType& type);

}  // namespace clvet::results
