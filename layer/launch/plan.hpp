// Decides what a launch touches and what is proven about it, and then which kernel runs.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void describe(const call::EnqueueNDRangeKernel& call, const State& state, Command& command);
void describe(const call::EnqueueTask& call, const State& state, Command& command);

cl_int submit(const call::EnqueueNDRangeKernel& call, const Dispatch& next, Command& command);
cl_int submit(const call::EnqueueTask& call, const Dispatch& next, Command& command);

/// Counts a launch that clvet kept from the driver, or whose handles were not sound.
void count_refused_launch(const Command& command);

}  // namespace clvet::track
